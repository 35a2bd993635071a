#include "api/rewrite.h"

#include "report/explain.h"
#include "report/summary.h"
#include "rewrite/batch.h"
#include "rewrite/describe.h"

int api_new_rewrite(struct context *ctx, const struct postsan_rewrite_options *given,
                    struct rewrite **rewrite)
{
    struct postsan_rewrite_options options;
    TRY(api_read_options(ctx, given, &options, sizeof options));
    if (options.checks > POSTSAN_CHECKS_NONE)
        return fail(ctx, ERR_USAGE, "no level of checks has the number %u", options.checks);
    if (options.redzone > POSTSAN_MAX_REDZONE)
        return fail(ctx, ERR_LIMIT, "a redzone may have at most %u bytes", POSTSAN_MAX_REDZONE);
    *rewrite = NEW(ctx, struct rewrite, 1);
    (*rewrite)->ctx = ctx;
    (*rewrite)->options = (struct rewrite_options){
        .runtime = options.runtime,
        .runtime_path = options.runtime_path,
        .debug_file = options.debug_file,
        .backup_suffix = options.backup_suffix,
        .keep_sections = options.keep_sections,
        .required = options.required,
        .ignorelists = options.ignorelists,
        .redzone = options.redzone,
        .checks = (enum check_level)options.checks,
        .guards_before = options.guards_before != 0,
        .exact = options.exact != 0,
        .strict_loads = options.strict_loads != 0,
        .unoptimized = options.unoptimized != 0,
    };
    TRY(runtime_check_options(ctx, &(*rewrite)->options));
    for (const char *const *path = options.ignorelists; path && *path; path++)
        TRY(ignorelist_read(ctx, *path, &(*rewrite)->options.ignored));
    return 0;
}

struct rewrite_call {
    const char *input, *output, *name;
    const struct postsan_rewrite_options *options;
    postsan_report **report;
};

/* A report outlives the caller's strings. */
static int prepare(struct context *ctx, const struct rewrite_call *call, struct rewrite **rewrite)
{
    TRY(api_new_rewrite(ctx, call->options, rewrite));
    (*rewrite)->input = context_format(ctx, "%s", call->input);
    return rewrite_prepare(*rewrite);
}

static int run_rewrite(struct context *ctx, void *argument)
{
    const struct rewrite_call *call = argument;
    struct rewrite *rewrite;
    TRY(prepare(ctx, call, &rewrite));
    rewrite->runs_from_output = true;
    TRY(rewrite_emit(rewrite, call->output));
    struct rewrite_result *summary = rewrite_summarize(rewrite);
    summary->is_in_place = !call->output;
    if (summary->is_in_place)
        list_unchecked_libraries(ctx, rewrite->input, &summary->unchecked_libraries);
    *call->report = api_report(ctx, &summary_view, summary);
    (*call->report)->findings = rewrite->unmet.count;
    return 0;
}

static int run_explain(struct context *ctx, void *argument)
{
    const struct rewrite_call *call = argument;
    struct rewrite *rewrite;
    TRY(prepare(ctx, call, &rewrite));
    struct explanation *explanation = NEW(ctx, struct explanation, 1);
    TRY(rewrite_explain(rewrite, call->name, explanation));
    *call->report = api_report(ctx, &explain_view, explanation);
    (*call->report)->findings = rewrite->unmet.count;
    return 0;
}

int postsan_rewrite(postsan_job *job, const char *input, const char *output,
                    const struct postsan_rewrite_options *options, postsan_report **report)
{
    return context_run(job->ctx, run_rewrite,
                       &(struct rewrite_call){input, output, NULL, options, report});
}

int postsan_explain(postsan_job *job, const char *input, const char *name,
                    const struct postsan_rewrite_options *options, postsan_report **report)
{
    return context_run(job->ctx, run_explain,
                       &(struct rewrite_call){input, NULL, name, options, report});
}

struct batch_call {
    const char *const *paths;
    const struct postsan_rewrite_options *options;
    postsan_report **report;
};

static int run_batch(struct context *ctx, void *argument)
{
    const struct batch_call *call = argument;
    if (!*call->paths)
        return fail(ctx, ERR_USAGE, "name a file or a folder to rewrite");
    if (tree_is_one_file(call->paths))
        return run_rewrite(
            ctx, &(struct rewrite_call){*call->paths, NULL, NULL, call->options, call->report});
    struct rewrite *model;
    struct batch_result *result = NEW(ctx, struct batch_result, 1);
    TRY(api_new_rewrite(ctx, call->options, &model));
    TRY(rewrite_batch(ctx, call->paths, &model->options, result));
    *call->report = api_report(ctx, &batch_view, result);
    (*call->report)->findings = result->unmet.count;
    (*call->report)->failures = result->failures.count;
    return 0;
}

int postsan_rewrite_in_place(postsan_job *job, const char *const *paths,
                             const struct postsan_rewrite_options *options, postsan_report **report)
{
    return context_run(job->ctx, run_batch, &(struct batch_call){paths, options, report});
}
