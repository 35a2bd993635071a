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
static int inspect(const struct input *input, const char *path, const char **soname)
{
    struct context *scratch = context_child(input->ctx);
    struct image *library;
    TRY(image_open(scratch, path, &library));
    TRY(image_read_symbols(library));
    if (library->header.e_machine != input->arch->machine ||
        !symbols_find(&library->dynamic_symbols, "__asan_register_globals"))
        return fail(
            input->ctx, ERR_USAGE,
            "%s: not a shared ASan library for %s; name libasan.so or libclang_rt.asan-%s.so", path,
            input->arch->name, input->arch->name);
    enum libc libc = image_libc(library);
    if (libc && input->libc && libc != input->libc)
        return fail(input->ctx, ERR_USAGE,
                    "%s: built for another C library than %s; use --runtime trap", path,
                    input->image->path);
    const GElf_Dyn *entry = image_dynamic(library, DT_SONAME);
    const char *name = entry ? image_dynamic_string(library, entry->d_un.d_val) : NULL;
    *soname = name ? context_format(input->ctx, "%s", name) : NULL;
    context_free(scratch);
    return 0;
}

static int by_version_descending(const void *left, const void *right)
{
    return strverscmp(*(const char *const *)right, *(const char *const *)left);
}

static string_vec candidates_in(const struct input *input, const char *pattern)
{
    const char *mark = strchr(pattern, '@');
    if (mark)
        pattern = context_format(input->ctx, "%.*s%s%s", (int)(mark - pattern), pattern,
                                 input->arch->name, mark + 1);
    glob_t found = {0};
    string_vec paths = {0};
    if (glob(pattern, 0, NULL, &found) == 0) // NOLINT(concurrency-mt-unsafe): only ~ is unsafe.
        for (size_t i = 0; i < found.gl_pathc; i++)
            PUSH(input->ctx, &paths, context_format(input->ctx, "%s", found.gl_pathv[i]));
    globfree(&found);
    SORT(&paths, by_version_descending);
    return paths;
}

static bool search(const struct input *input, const struct place *place,
                   struct runtime_choice *choice)
{
    string_vec paths = candidates_in(input, place->pattern);
    EACH(const char *const, path, &paths) {
        const char *soname = NULL;
        if (inspect(input, *path, &soname) || !soname || !text_ends(*path, soname))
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

int asan_library_find(const struct input *input, const char *given, struct runtime_choice *choice)
{
    struct context *ctx = input->ctx;
    if (asan_is_built_in(input->image)) { /* A process can have only one runtime. */
        choice->library = needed_asan_library(input->image);
        if (given)
            context_warn(ctx, "%s: it already uses an ASan runtime, so --runtime-path is ignored",
                         input->image->path);
        return 0;
    }
    if (given) {
        const char *soname;
        TRY(inspect(input, given, &soname));
        char *absolute = realpath(given, NULL);
        context_defer(ctx, free, absolute);
        choice->library = choice->needed = absolute ? absolute : given;
        return 0;
    }
    for (const struct place *place = places; place < places + COUNT_OF(places); place++)
        if (search(input, place, choice))
            return 0;
    if (input->libc == LIBC_MUSL)
        return fail(ctx, ERR_UNSUPPORTED,
                    "%s: no shared ASan library for musl is installed; use --runtime trap",
                    input->image->path);
    return fail(ctx, ERR_UNSUPPORTED,
                "%s: no shared ASan library for %s is installed; install libasan8, or name one "
                "with --runtime-path",
                input->image->path, input->arch->name);
}
