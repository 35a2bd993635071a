/* Finding a shared AddressSanitizer library for a file's architecture. */
#include <glob.h>

#include "rewrite/runtime/choose.h"
#include "support/text.h"

/* `@` stands for the architecture. The loader finds gcc's by name, but not clang's. */
static const struct place {
    const char *pattern;
    bool is_on_loader_path;
} places[] = {
    {"/usr/lib/@-linux-gnu/libasan.so.[0-9]*", true},
    {"/usr/lib64/libasan.so.[0-9]*", true},
    {"/usr/lib/libasan.so.[0-9]*", true},
    {"/usr/@-linux-gnu/lib/libasan.so.[0-9]*", true},
    {"/usr/lib/llvm-*/lib/clang/*/lib/linux/libclang_rt.asan-@.so", false},
    {"/usr/lib*/clang/*/lib/linux/libclang_rt.asan-@.so", false},
    {"/usr/lib*/clang/*/lib/@-*/libclang_rt.asan.so", false},
};

/* Gives the library's own name, which may be NULL. */
static int inspect(const struct program *program, const char *path, const char **soname)
{
    struct context *scratch = context_child(program->ctx);
    struct image *library;
    TRY(image_open(scratch, path, &library));
    TRY(image_read_symbols(library));
    if (library->header.e_machine != program->arch->machine ||
        !symbols_find(&library->dynamic_symbols, "__asan_register_globals"))
        return fail(
            program->ctx, ERR_USAGE,
            "%s: not a shared ASan library for %s; name libasan.so or libclang_rt.asan-%s.so", path,
            program->arch->name, program->arch->name);
    const GElf_Dyn *entry = image_dynamic(library, DT_SONAME);
    const char *name = entry ? image_dynamic_string(library, entry->d_un.d_val) : NULL;
    *soname = name ? context_format(program->ctx, "%s", name) : NULL;
    context_free(scratch);
    return 0;
}

static int by_version_descending(const void *left, const void *right)
{
    return strverscmp(*(const char *const *)right, *(const char *const *)left);
}

static string_vec candidates_in(const struct program *program, const char *pattern)
{
    const char *mark = strchr(pattern, '@');
    if (mark)
        pattern = context_format(program->ctx, "%.*s%s%s", (int)(mark - pattern), pattern,
                                 program->arch->name, mark + 1);
    glob_t found = {0};
    string_vec paths = {0};
    if (glob(pattern, 0, NULL, &found) == 0) // NOLINT(concurrency-mt-unsafe): only ~ is unsafe.
        for (size_t i = 0; i < found.gl_pathc; i++)
            PUSH(program->ctx, &paths, context_format(program->ctx, "%s", found.gl_pathv[i]));
    globfree(&found);
    SORT(&paths, by_version_descending);
    return paths;
}

static bool search(const struct program *program, const struct place *place,
                   struct runtime_choice *choice)
{
    string_vec paths = candidates_in(program, place->pattern);
    EACH(const char *const, path, &paths) {
        const char *soname = NULL;
        if (inspect(program, *path, &soname) || !soname || !text_ends(*path, soname))
            continue;
        choice->library = *path;
        choice->needed = place->is_on_loader_path ? soname : *path;
        return true;
    }
    return false;
}

static const char *needed_asan_library(const struct image *image)
{
    const char *name = image_needed(image, "libasan.so");
    return name ? name : image_needed(image, "libclang_rt.asan");
}

bool asan_is_built_in(const struct image *image)
{
    EACH(const struct symbol, symbol, &image->symbols)
        if (text_equal(symbol->name, "__asan_init"))
            return true;
    return needed_asan_library(image) != NULL;
}

int asan_library_find(const struct program *program, const char *given,
                      struct runtime_choice *choice)
{
    struct context *ctx = program->ctx;
    if (asan_is_built_in(program->image)) { /* A process can have only one runtime. */
        choice->library = needed_asan_library(program->image);
        if (given)
            context_warn(ctx, "%s: it already uses an ASan runtime, so --runtime-path is ignored",
                         program->image->path);
        return 0;
    }
    if (given) {
        const char *soname;
        TRY(inspect(program, given, &soname));
        char *absolute = realpath(given, NULL);
        context_defer(ctx, free, absolute);
        choice->library = choice->needed = absolute ? absolute : given;
        return 0;
    }
    for (const struct place *place = places; place < places + COUNT_OF(places); place++)
        if (search(program, place, choice))
            return 0;
    return fail(ctx, ERR_UNSUPPORTED,
                "%s: no shared ASan library for %s is installed; install libasan8, or name one "
                "with --runtime-path",
                program->image->path, program->arch->name);
}
