#include "postsan/run.h"

#include "api/rewrite.h"
#include "report/run.h"
#include "run/cache.h"
#include "run/run.h"

struct run_call {
    const char *const *command;
    const struct postsan_rewrite_options *rewrite_options;
    const struct postsan_run_options *run_options;
    const struct postsan_launch **launch;
    postsan_report **report;
};

static int prepare(struct context *ctx, void *argument)
{
    const struct run_call *call = argument;
    struct postsan_run_options options;
    struct rewrite *rewrite;
    TRY(api_read_options(ctx, call->run_options, &options, sizeof options));
    TRY(api_new_rewrite(ctx, call->rewrite_options, &rewrite));
    const struct run_settings settings = {
        .rewrite = rewrite->options,
        .only = options.only,
        .skip = options.skip,
        .helper = options.helper,
        .cache_limit = options.cache_size,
        .format = options.format,
        .traces_children = options.trace_children != 0,
        .is_verbose = options.verbose != 0,
    };
    struct run_launch *launch = NEW(ctx, struct run_launch, 1);
    TRY(run_prepare(ctx, settings, call->command, launch));
    const struct postsan_launch given = {launch->path, (char *const *)launch->arguments,
                                         (char *const *)launch->environment};
    *call->launch = context_copy(ctx, &given, sizeof given);
    *call->report = api_report(ctx, &run_view, &launch->result);
    return 0;
}

int postsan_run(postsan_job *job, const char *const *command,
                const struct postsan_rewrite_options *rewrite_options,
                const struct postsan_run_options *run_options, const struct postsan_launch **launch,
                postsan_report **report)
{
    return context_run(job->ctx, prepare,
                       &(struct run_call){command, rewrite_options, run_options, launch, report});
}

static int clear_cache(struct context *ctx, void *argument)
{
    (void)argument;
    const char *folder;
    TRY(cache_default_folder(ctx, &folder));
    TRY(cache_open(ctx, folder));
    cache_clear(ctx, folder);
    return 0;
}

int postsan_run_clear_cache(postsan_job *job)
{
    return context_run(job->ctx, clear_cache, NULL);
}

struct serve_call {
    const char *const *words;
    struct run_settings settings;
    struct run_plan plan;
};

static int serve(struct context *ctx, void *argument)
{
    struct serve_call *call = argument;
    return run_serve(ctx, call->words, &call->settings, &call->plan);
}

int postsan_run_serve(postsan_job *job, const char *const *words, const char **answer,
                      const char **remarks)
{
    struct serve_call call = {.words = words};
    TRY(context_run(job->ctx, serve, &call));
    *answer = call.plan.text;
    *remarks = "";
    if (!call.settings.is_verbose)
        return 0;
    const struct postsan_report report = {.view = &run_view, .result = &call.plan.result};
    const struct postsan_render_options options = {sizeof options, .format = call.settings.format};
    return postsan_report_render(job, &report, &options, remarks);
}
