/* Finding a shared AddressSanitizer library for a file's architecture. */
#include <glob.h>
#include <libgen.h>

#include "rewrite/elf/search_path.h"
#include "rewrite/runtime/choose.h"
#include "support/text.h"

/* `@` stands for the architecture. The loader searches the first list by itself. */
static const char *const system_folders[] = {"/usr/lib/@-linux-gnu", "/usr/lib64", "/usr/lib",
                                             "/usr/@-linux-gnu/lib"};
static const char *const clang_libraries[] = {
    "/usr/lib/llvm-*/lib/clang/*/lib/linux/libclang_rt.asan-@.so",
    "/usr/lib*/clang/*/lib/linux/libclang_rt.asan-@.so",
    "/usr/lib*/clang/*/lib/@-*/libclang_rt.asan.so",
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

static const char *for_arch(const struct input *input, const char *pattern)
{
    const char *mark = strchr(pattern, '@');
    return mark ? context_format(input->ctx, "%.*s%s%s", (int)(mark - pattern), pattern,
                                 input->arch->name, mark + 1)
                : pattern;
}

static string_vec candidates_in(const struct input *input, const char *pattern)
{
    glob_t found = {0};
    string_vec paths = {0};
    // NOLINTNEXTLINE(concurrency-mt-unsafe): only ~ is unsafe.
    if (glob(for_arch(input, pattern), 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            PUSH(input->ctx, &paths, context_format(input->ctx, "%s", found.gl_pathv[i]));
    globfree(&found);
    SORT(&paths, by_version_descending);
    return paths;
}

static bool holds(const struct input *input, const char *folder, const char *soname,
                  const char *library)
{
    struct stat named, wanted;
    return !stat(context_format(input->ctx, "%s/%s", folder, soname), &named) &&
           !stat(library, &wanted) && named.st_dev == wanted.st_dev &&
           named.st_ino == wanted.st_ino;
}

/* The output needs the library by its soname, so that it loads on any machine that has one. That
 * takes its folder in the search path, unless the folder would hide other libraries of the system.
 */
static void name_library(const struct input *input, const char *path, const char *soname,
                         struct runtime_choice *choice)
{
    struct context *ctx = input->ctx;
    const char *folder = dirname(context_format(ctx, "%s", path));
    bool is_searchable = soname && holds(input, folder, soname, path) && !strpbrk(folder, ":$");
    choice->library = path;
    choice->needed = soname;
    for (size_t i = 0; soname && i < COUNT_OF(system_folders); i++)
        if (holds(input, for_arch(input, system_folders[i]), soname, path))
            return;
    for (size_t i = 0; is_searchable && i < COUNT_OF(system_folders); i++)
        is_searchable = !compare_folders(ctx, folder, for_arch(input, system_folders[i]),
                                         "lib@(*san.so|clang_rt.)*")
                             .has_foreign;
    if (is_searchable) {
        choice->folder = folder;
        return;
    }
    choice->needed = path;
    context_warn(ctx,
                 "%s: the output will load it from this path alone; to have it found by name "
                 "elsewhere, copy it under its soname to a folder of its own",
                 path);
}

static bool search(const struct input *input, const char *pattern, struct runtime_choice *choice)
{
    string_vec paths = candidates_in(input, pattern);
    EACH(const char *const, path, &paths) {
        const char *soname = NULL;
        if (inspect(input, *path, &soname) || !soname || !text_ends(*path, soname))
            continue;
        name_library(input, *path, soname, choice);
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
        name_library(input, path_resolved(ctx, given), soname, choice);
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(system_folders); i++)
        if (search(input, context_format(ctx, "%s/libasan.so.[0-9]*", system_folders[i]), choice))
            return 0;
    for (size_t i = 0; i < COUNT_OF(clang_libraries); i++)
        if (search(input, clang_libraries[i], choice))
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
