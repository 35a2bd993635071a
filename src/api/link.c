#include "postsan/link.h"

#include "api/rewrite.h"
#include "link/link.h"
#include "report/explain.h"
#include "report/summary.h"
#include "rewrite/describe.h"

struct link_call {
    const char *const *command;
    const struct postsan_rewrite_options *rewrite_options;
    const struct postsan_link_options *link_options;
    int *command_status;
    postsan_report **report;
};

static int run_link(struct context *ctx, void *argument)
{
    const struct link_call *call = argument;
    struct postsan_link_options options;
    struct rewrite *rewrite;
    TRY(api_read_options(ctx, call->link_options, &options, sizeof options));
    TRY(api_new_rewrite(ctx, call->rewrite_options, &rewrite));
    TRY(link_and_rewrite(call->command, rewrite, call->command_status));
    if (!rewrite->output)
        return 0;
    if (options.explain) {
        struct explanation *explanation = NEW(ctx, struct explanation, 1);
        /* One launcher serves every link of a build, and most will lack the name. */
        if (rewrite_explain(rewrite, options.name, explanation))
            context_warn(ctx, "%s", context_error(ctx));
        *call->report = api_report(ctx, &explain_view, explanation);
    } else {
        *call->report = api_report(ctx, &summary_view, rewrite_summarize(rewrite));
    }
    (*call->report)->findings = rewrite->unmet.count;
    return 0;
}

int postsan_link(postsan_job *job, const char *const *command,
                 const struct postsan_rewrite_options *rewrite_options,
                 const struct postsan_link_options *link_options, int *command_status,
                 postsan_report **report)
{
    *command_status = 0;
    *report = NULL;
    return context_run(
        job->ctx, run_link,
        &(struct link_call){command, rewrite_options, link_options, command_status, report});
}
