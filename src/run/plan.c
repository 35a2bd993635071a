#include "run/plan.h"

#include <inttypes.h>
#include <limits.h>

#include "run/cache.h"
#include "run/workers.h"
#include "support/process.h"
#include "support/text.h"

#if defined __x86_64__
#define HOST_MACHINE EM_X86_64
#elif defined __aarch64__
#define HOST_MACHINE EM_AARCH64
#else
#define HOST_MACHINE EM_NONE
#endif

static const char *interpreter_of(const struct image *image)
{
    const GElf_Phdr *segment = image_segment_typed(image, PT_INTERP);
    if (!segment || !range_fits(segment->p_offset, segment->p_filesz, image->file->size))
        return NULL;
    return context_format(image->ctx, "%.*s", (int)MIN(segment->p_filesz, PATH_MAX),
                          (const char *)image->file->bytes + segment->p_offset);
}

const char *why_not_auditable(struct context *ctx, const char *path)
{
    struct image *image;
    if (image_open(ctx, path, &image))
        return context_format(ctx, "%s", context_error(ctx));
    if (image->header.e_machine != HOST_MACHINE || image->header.e_ident[EI_CLASS] != ELFCLASS64)
        return "it is built for another architecture than postsan";
    const char *interpreter = interpreter_of(image);
    if (!interpreter)
        return "it is linked statically, and run needs a loader; use 'postsan rewrite'";
    if (image_libc(image) == LIBC_MUSL)
        return "musl's loader takes no audit library; use 'postsan rewrite'";
    return NULL;
}

/* The program's own loader knows best what it will load, and lists it without running any of it.
 * The list only lets the rewrites run at once: the audit library asks about whatever else is
 * loaded. */
static const char *list_libraries(struct context *ctx, const struct run_file *program,
                                  const struct loader_paths *paths)
{
    struct image *image;
    char real[PATH_MAX];
    const char *interpreter = image_open(ctx, program->path, &image) ? NULL : interpreter_of(image);
    if (!interpreter || !text_starts(basename(interpreter), "ld") || !realpath(program->path, real))
        return "";
    const char *preload = context_format(ctx, "%s:%s", paths->preload ? paths->preload : "",
                                         program->added_library ? program->added_library : "");
    const char *words[] = {
        interpreter, "--library-path", paths->library_path ? paths->library_path : "",
        "--preload", preload,          "--list",
        real};
    struct process process = {.words = {words, COUNT_OF(words), 0}, .is_query = true, .answer = ""};
    (void)process_run(ctx, &process); /* A caller that ignores SIGCHLD gets no status. */
    return process.answer;
}

/* A line reads "\tNAME => PATH (0xADDRESS)", or "\tPATH (0xADDRESS)". */
static void add_libraries(struct context *ctx, const char *list, run_file_vec *files)
{
    for (char *rest = context_format(ctx, "%s", list), *line; (line = strsep(&rest, "\n"));) {
        char *end = strrchr(line, '('), *arrow = strstr(line, " => ");
        const char *path = arrow ? arrow + strlen(" => ") : line + 1;
        if (*line != '\t' || !end || end <= path || !strchr(path, '/'))
            continue;
        end[-1] = 0;
        PUSH(ctx, files, (struct run_file){.path = path});
    }
}

static bool brings_asan(const struct run_file *program)
{
    return program->result.copy && text_equal(program->runtime, "asan");
}

static void describe(struct context *ctx, const run_file_vec *files, struct run_plan *plan)
{
    const struct run_file *first = files->at;
    struct buffer text = {.ctx = ctx};
    uint64_t tls_size = 0;
    EACH(const struct run_file, file, files)
        tls_size += file->tls_size;
    buffer_printf(&text, "%" PRIx64 " %d\n", tls_size,
                  first->is_program ? brings_asan(first) : first->host_has_asan);
    *plan = (struct run_plan){.result = {.runtime = first->runtime}};
    EACH(const struct run_file, file, files) {
        const struct run_file_result *result = &file->result;
        buffer_printf(&text, "%" PRIx64 " %s\n", file->stamp, result->copy ? result->copy : "");
        PUSH(ctx, &plan->result.files, *result);
        if (result->state == RUN_UNCHECKED)
            context_warn(ctx, "%s: runs as it is: %s", result->name, result->why);
        else if (file->runtime_why)
            context_warn(ctx, "%s: only globals are checked, by the %s runtime (%s)", result->name,
                         file->runtime, file->runtime_why);
    }
    plan->text = buffer_text(&text);
}

/* A preloaded library may stand in for a function that ASan calls before it has its shadow. */
static void examine_libraries(struct context *ctx, const struct run_settings *settings,
                              const char *preload, run_file_vec *files)
{
    for (struct run_file *file = files->at + 1; file < files->at + files->count; file++) {
        const bool is_preloaded = preload && strstr(preload, basename(file->path));
        *file = (struct run_file){.path = file->path,
                                  .host_has_asan = brings_asan(files->at) && !is_preloaded,
                                  .result.name = file->path};
        examine_file(ctx, settings, file);
    }
}

void plan_program(struct context *ctx, const struct run_settings *settings,
                  const struct run_file *program, const struct loader_paths *paths,
                  struct run_plan *plan)
{
    run_file_vec files = {0};
    PUSH(ctx, &files, *program);
    add_libraries(ctx, list_libraries(ctx, program, paths), &files);
    examine_libraries(ctx, settings, paths->preload, &files);
    const bool has_grown = make_copies(ctx, &files);
    if (brings_asan(program) && !brings_asan(files.at)) { /* Its rewrite has failed. */
        examine_libraries(ctx, settings, paths->preload, &files);
        make_copies(ctx, &files);
    }
    /* A limit that the user has just lowered must hold, even if nothing is added. */
    if (has_grown || settings->cache_limit)
        cache_trim(ctx, settings->cache, settings->cache_limit);
    describe(ctx, &files, plan);
}

void plan_library(struct context *ctx, const struct run_settings *settings, struct run_file library,
                  bool is_missed, struct run_plan *plan)
{
    examine_file(ctx, settings, &library);
    if (is_missed && library.result.state == RUN_CHECKED)
        leave_unchecked(ctx, &library,
                        "the loader did not ask postsan about it, as with a path for dlmopen, or "
                        "one with $LIB or $PLATFORM");
    run_file_vec files = {&library, 1, 1};
    if (make_copies(ctx, &files))
        cache_trim(ctx, settings->cache, settings->cache_limit);
    describe(ctx, &files, plan);
    if (is_missed)
        plan->text = "";
}
