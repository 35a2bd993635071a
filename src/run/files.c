#include "run/files.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/mman.h>

#include "rewrite/input.h"
#include "rewrite/runtime/choose.h"
#include "run/cache.h"
#include "runtime/loader/protocol.h"
#include "support/text.h"

void leave_unchecked(struct context *ctx, struct run_file *file, const char *message)
{
    const char *prefix = context_format(ctx, "%s: ", file->path);
    file->is_ready = true;
    file->runtime = file->runtime_why = file->result.copy = NULL;
    if (file->result.state == RUN_LEFT_OUT)
        return;
    file->result.state = RUN_UNCHECKED;
    file->result.why =
        context_format(ctx, "%s", message + (text_starts(message, prefix) ? strlen(prefix) : 0));
}

static bool has_dynamic_string(const struct image *image, const char *text)
{
    const struct section *symbols = image_section_typed(image, SHT_DYNSYM);
    const struct section *strings = symbols ? &image->sections.at[symbols->link] : NULL;
    return strings && strings->bytes &&
           memmem(strings->bytes, strings->size, text, strlen(text) + 1);
}

static const char *soname(const struct image *image)
{
    const GElf_Dyn *entry = image_dynamic(image, DT_SONAME);
    const char *name = entry ? image_dynamic_string(image, entry->d_un.d_val) : NULL;
    return name ? name : "";
}

/* ASan runs on the C library and the unwinder, so checks in them would run before it has started,
 * and while it reports. It also wraps them, and checks their arguments. */
static const char *why_left_alone(struct image *image)
{
    static const char *const parts_of_glibc[] = {"libdl.so.2", "libpthread.so.0", "librt.so.1",
                                                 "libutil.so.1", "libanl.so.1"};
    if (has_dynamic_string(image, "GLIBC_PRIVATE") || TEXT_AMONG(soname(image), parts_of_glibc))
        return "part of the C library";
    if (text_starts(soname(image), "libgcc_s.so"))
        return "the unwinder, which ASan itself uses";
    if (image_read_symbols(image))
        return NULL;
    if (symbols_find(&image->dynamic_symbols, "__sanitizer_set_report_path"))
        return "a sanitizer's library";
    if (symbols_find(&image->dynamic_symbols, "malloc"))
        return "an allocator";
    return NULL;
}

/* A glob with a slash is for the whole path. Either name of a file that is reached by a link will
 * do.
 */
static bool matches(const char *const *globs, const struct run_file *file)
{
    char real[PATH_MAX];
    const char *paths[] = {file->result.name, realpath(file->path, real) ? real : file->path};
    for (; globs && *globs; globs++)
        for (size_t i = 0; i < COUNT_OF(paths); i++)
            if (!fnmatch(*globs, strchr(*globs, '/') ? paths[i] : basename(paths[i]), 0))
                return true;
    return false;
}

/* One --debug-file serves all files, and each takes it only if it fits. */
static int read_file(struct context *scratch, struct run_file *file, struct input *input)
{
    if (file->options.debug_file &&
        !read_input(scratch, file->path, file->options.debug_file, NULL, input))
        return 0;
    file->options.debug_file = NULL;
    return read_input(scratch, file->path, NULL, NULL, input);
}

static uint64_t whole_hash(const struct file *file)
{
    return file ? file_hash(file, 0, file->size) : 0;
}

static int describe_options(struct context *ctx, const struct run_file *file, struct buffer *key)
{
    struct rewrite_options options = file->options;
    options.ignorelists = NULL;
    buffer_printf(key, "%s --runtime %s", rewrite_options_text(ctx, &options),
                  options.runtime ? options.runtime : "");
    for (const char *const *path = file->options.ignorelists; path && *path; path++) {
        const struct file *list;
        TRY(file_open(ctx, *path, &list));
        buffer_printf(key, " %" PRIx64, whole_hash(list));
    }
    return 0;
}

static const char *entry_for(struct context *ctx, const char *cache, const struct run_file *file,
                             const struct image *image)
{
    return cache_entry(
        ctx, cache, whole_hash(image->file),
        context_format(ctx, "%" PRIx64 " %s", whole_hash(image->debug_file), file->rest_of_key));
}

bool file_is_unchanged(const struct run_file *file, const struct input *input)
{
    return text_ends(file->entry, entry_for(input->ctx, "", file, input->image));
}

/* ASan's reports show this name, and its suppressions match it. */
static const char *copy_name(struct context *ctx, const struct run_file *file)
{
    const char *twin = file->twin ? context_format(ctx, "%u-", file->twin + 1) : "";
    char *name = context_format(ctx, "%s%.*s", twin, LONGEST_COPY_NAME - (int)strlen(twin),
                                basename(file->result.name));
    for (char *letter = name; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && (letter == name || !strchr(".+-", *letter)))
            *letter = '_';
    return name;
}

/* ASan reserves an eighth of the address space, which `ulimit -v` or strict overcommit forbids. The
 * program inherits this process's limits, and the stack lies at the top. */
static bool has_room_for_asan(void)
{
    const size_t size = (uintptr_t)__builtin_frame_address(0) >> SHADOW_SCALE;
    void *shadow = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return shadow != MAP_FAILED && !munmap(shadow, size);
}

/* The program chooses the runtime of its process. A library takes the default, which joins ASan if
 * that is there. */
static int choose_runtime(struct context *ctx, const struct input *input, struct run_file *file,
                          struct buffer *key)
{
    struct rewrite_options *options = &file->options;
    if (!file->is_program) {
        options->runtime_path = NULL;
        options->host_has_asan = file->host_has_asan;
        buffer_printf(key, "%s ", file->host_has_asan ? KIND_GUEST : KIND_LIBRARY);
        if (options->runtime && text_equal(options->runtime, "asan"))
            options->runtime = NULL;
        return 0;
    }
    struct runtime_choice choice;
    struct stat library;
    TRY(runtime_choose(input, options, &choice));
    if (choice.needed && !options->runtime && !options->runtime_path && !has_room_for_asan()) {
        options->runtime = "trap";
        TRY(runtime_choose(input, options, &choice));
        choice.why = "ASan cannot start under this limit on memory";
    }
    file->runtime = choice.kind->name;
    file->added_library = choice.needed ? context_format(ctx, "%s", choice.library) : NULL;
    file->runtime_why = choice.why ? context_format(ctx, "%s", choice.why) : NULL;
    buffer_printf(key, "%s %s %" PRIx64 " ", file->runtime,
                  file->added_library ? file->added_library : "",
                  choice.library && !stat(choice.library, &library) ? file_stamp(&library) : 0);
    return 0;
}

/* A program that is left out still brings ASan in for its libraries. */
static void keep_only_the_runtime(struct rewrite_options *options)
{
    static const char *const every_section[] = {"*", NULL};
    *options = (struct rewrite_options){.runtime = options->runtime,
                                        .runtime_path = options->runtime_path,
                                        .debug_file = options->debug_file,
                                        .keep_sections = every_section,
                                        .checks = CHECKS_NONE,
                                        .exact = true};
}

struct examination {
    struct context *ctx; /* The caller's. */
    const struct run_settings *settings;
    struct run_file *file;
    bool is_fatal;
};

static int look_at_headers(struct context *scratch, const struct examination *examination)
{
    const struct run_settings *settings = examination->settings;
    struct run_file *file = examination->file;
    struct image *image;
    TRY(image_open(scratch, file->path, &image));
    const GElf_Phdr *tls = image_segment_typed(image, PT_TLS);
    if (tls && !file->is_program)
        file->tls_size = MIN(tls->p_memsz, UINT32_MAX) + MIN(tls->p_align, UINT32_MAX);
    file->result.why = file->is_program ? NULL : why_left_alone(image);
    if (file->result.why) {
        file->result.state = RUN_LEFT_ALONE;
    } else if (matches(settings->skip, file) ||
               (settings->only && *settings->only && !matches(settings->only, file))) {
        file->result.state = RUN_LEFT_OUT;
        file->result.why =
            matches(settings->skip, file) ? "--skip names it" : "--only does not name it";
        keep_only_the_runtime(&file->options);
    }
    return 0;
}

static int examine(struct context *scratch, void *argument)
{
    struct examination *examination = argument;
    struct context *ctx = examination->ctx;
    struct run_file *file = examination->file;
    TRY(look_at_headers(scratch, examination));
    if (file->result.state != RUN_CHECKED && !file->is_program)
        return 0;
    struct input input;
    struct buffer key = {.ctx = scratch};
    TRY(read_file(scratch, file, &input));
    if (!file->is_program && !input.is_library)
        return fail(scratch, ERR_UNSUPPORTED, "it is loaded as a library, but is a program");
    int status = choose_runtime(ctx, &input, file, &key);
    examination->is_fatal = status && (file->options.runtime || file->options.runtime_path);
    TRY(status);
    if (file->result.state == RUN_LEFT_OUT && !text_equal(file->runtime, "asan"))
        return 0;
    TRY(describe_options(scratch, file, &key));
    file->rest_of_key = context_format(ctx, "%s", buffer_text(&key));
    file->entry = entry_for(ctx, examination->settings->cache, file, input.image);
    file->result.copy = context_format(ctx, "%s/%s", file->entry, copy_name(scratch, file));
    if (input.image->debug_file)
        file->result.debug_file = context_format(ctx, "%s", input.image->debug_file->path);
    return 0;
}

static void free_context(void *ctx)
{
    context_free(ctx);
}

int examine_file(struct context *ctx, const struct run_settings *settings, struct run_file *file)
{
    struct stat status;
    if (!stat(file->path, &status)) {
        file->stamp = file_stamp(&status);
        file->size = (uint64_t)status.st_size;
    }
    file->options = settings->rewrite;
    /* A context of its own keeps a rewrite's warnings out of the program's standard error. */
    struct context *holder = context_child(ctx), *scratch = context_new();
    if (!scratch)
        context_out_of_memory(ctx);
    context_defer(holder, free_context, scratch);
    struct examination examination = {ctx, settings, file, false};
    int result = context_run(scratch, examine, &examination);
    file->is_ready = !file->entry;
    if (result) {
        leave_unchecked(ctx, file, context_error(scratch));
        context_set_error(ctx, "%s", context_error(scratch));
    }
    context_free(holder);
    return examination.is_fatal ? result : 0;
}
