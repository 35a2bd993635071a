#include "rewrite/runtime/choose.h"

#include "support/text.h"

static const struct runtime_kind kinds[] = {
    {"asan", SHADOW_FIXED, ASAN_NEEDED, .workspace_per_entry = ASAN_WORKSPACE_PER_ENTRY},
    {"trap", .shadow = SHADOW_WINDOW},
    {"auto", SHADOW_WINDOW, ASAN_IF_PRESENT, .workspace_per_entry = ASAN_WORKSPACE_PER_ENTRY},
    {"guard", .has_guards = true, .workspace = GUARD_WORKSPACE},
    {"valgrind", .workspace_per_entry = VALGRIND_WORKSPACE_PER_ENTRY},
};

/* It tests ASan's shadow inline, and still needs no library, so it can join any namespace. */
static const struct runtime_kind guest_of_asan = {"auto", SHADOW_FIXED, ASAN_IF_PRESENT,
                                                  .workspace_per_entry = ASAN_WORKSPACE_PER_ENTRY};

const char *const allocator_names[4] = {"malloc", "calloc", "realloc", "free"};

/* Sanitizers that wrap the C library and claim address space as ASan does. gcc's UBSan does
 * neither; clang's is linked in, and wraps the signal functions. That one also comes with
 * libFuzzer, which needs to be told of ASan's reports, and then does no harm. */
static bool has_rival_sanitizer(const struct image *image)
{
    static const char *const starters[] = {"__tsan_init", "__msan_init", "__lsan_init",
                                           "__hwasan_init"};
    if (symbols_find(&image->symbols, "__asan_init"))
        return false;
    EACH(const struct symbol, symbol, &image->dynamic_symbols)
        if (TEXT_AMONG(symbol->name, starters))
            return true;
    return symbols_find(&image->symbols, "__interceptor_sigaction") &&
           !symbols_find(&image->symbols, FUZZER_DEATH_HOOK);
}

static bool defines_allocator(const struct image *image)
{
    for (size_t i = 0; i < COUNT_OF(allocator_names); i++)
        if (symbols_find(&image->dynamic_symbols, allocator_names[i]))
            return true;
    return false;
}

/* The runtime leaves the heap to any such library that it meets, so ASan would add only its cost.
 */
static const char *needed_allocator(const struct image *image)
{
    static const char *const libraries[] = {"libjemalloc", "libtcmalloc", "libmimalloc",
                                            "libtbbmalloc_proxy"};
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(libraries) && !found; i++)
        found = image_needed(image, libraries[i]);
    return found;
}

/* Why ASan's library cannot serve a file, or NULL. */
static const char *asan_obstacle(const struct input *input)
{
    const struct image *image = input->image;
    if (input->is_static)
        return "it is linked statically";
    if (has_rival_sanitizer(image))
        return "it uses another sanitizer";
    if (input->is_library || asan_is_built_in(image))
        return NULL;
    if (defines_allocator(image))
        return "it has its own malloc";
    const char *allocator = needed_allocator(image);
    return allocator ? context_format(input->ctx, "it allocates with %s", allocator) : NULL;
}

static int try_asan(const struct input *input, const struct rewrite_options *options,
                    struct runtime_choice *choice)
{
    const char *obstacle = asan_obstacle(input);
    choice->why = obstacle ? context_format(input->ctx, "ASan cannot serve it: %s", obstacle)
                  : input->libc == LIBC_MUSL ? "no shared ASan library for musl is installed"
                                             : "no shared ASan library is installed";
    if (obstacle)
        return fail(input->ctx, ERR_UNSUPPORTED,
                    "%s: ASan's library cannot serve it, as %s; use --runtime trap",
                    input->image->path, obstacle);
    TRY(asan_library_find(input, options->runtime_path, choice));
    choice->why = NULL;
    /* ASan's wrapper for a throw works only if the C++ library is there from the start. */
    const char *cxx = image_needed(input->image, "libstdc++.so");
    cxx = cxx ? cxx : image_needed(input->image, "libc++abi.so");
    if (input->is_library && choice->library)
        choice->preload =
            cxx ? context_format(input->ctx, "%s:%s", choice->library, cxx) : choice->library;
    return 0;
}

static int find_kind(struct context *ctx, const char *name, const struct runtime_kind **found)
{
    struct buffer names = {.ctx = ctx};
    for (*found = kinds; *found < kinds + COUNT_OF(kinds); ++*found) {
        if (text_equal((*found)->name, name))
            return 0;
        buffer_printf(&names, "%s%s", names.size ? ", " : "", (*found)->name);
    }
    return fail(ctx, ERR_USAGE, "no runtime is named '%s'; use one of %s", name,
                buffer_text(&names));
}

static bool names_runtime(const struct rewrite_options *options)
{
    return options->runtime && !text_equal(options->runtime, "auto");
}

int runtime_check_options(struct context *ctx, const struct rewrite_options *options)
{
    const struct runtime_kind *kind;
    TRY(find_kind(ctx, names_runtime(options) ? options->runtime : "asan", &kind));
    if (options->runtime_path && kind->asan != ASAN_NEEDED)
        return fail(ctx, ERR_USAGE, "the %s runtime loads no library; drop --runtime-path",
                    kind->name);
    if (options->guards_before && !kind->has_guards)
        return fail(ctx, ERR_USAGE, "--guard-side is for guard pages; add --runtime guard");
    return 0;
}

/* An executable decides for its process. A library cannot know its host, unless it is tied to ASan
 * already. */
static const char *preferred_kind(const struct input *input)
{
    return input->is_library && !asan_is_built_in(input->image) && !asan_obstacle(input) ? "auto"
                                                                                         : "asan";
}

int runtime_choose(const struct input *input, const struct rewrite_options *options,
                   struct runtime_choice *choice)
{
    struct context *ctx = input->ctx;
    const char *path = input->image->path;
    *choice = (struct runtime_choice){0};
    const bool is_open = !names_runtime(options) && !options->runtime_path;
    const char *named = names_runtime(options) ? options->runtime : "asan";
    TRY(find_kind(ctx, is_open ? preferred_kind(input) : named, &choice->kind));
    if (choice->kind->asan == ASAN_IF_PRESENT && options->host_has_asan)
        choice->kind = &guest_of_asan;
    if (choice->kind->asan == ASAN_IF_PRESENT)
        choice->why = "ASan if the host has it, and otherwise as trap";
    if (choice->kind->has_guards)
        choice->guards = options->guards_before ? GUARDS_BEFORE : GUARDS_AFTER;
    int status = choice->kind->asan == ASAN_NEEDED ? try_asan(input, options, choice) : 0;
    if (status && !is_open)
        return status;
    if (status)
        TRY(find_kind(ctx, "trap", &choice->kind));

    choice->image = runtime_image(input->arch->name, choice->kind->name);
    if (!choice->image)
        return fail(
            ctx, ERR_UNSUPPORTED,
            "%s: this postsan has no runtime for %s; build it with %s-linux-gnu-gcc installed",
            path, input->arch->name, input->arch->name);
    if (choice->kind->shadow == SHADOW_WINDOW && !choice->kind->asan &&
        options->checks == CHECKS_NONE)
        context_warn(ctx, "%s: without checks the %s runtime finds nothing; try --runtime guard",
                     path, choice->kind->name);
    return 0;
}
