#include "postsan/layout.h"

#include "api/api.h"
#include "inspect/open.h"
#include "report/layouts.h"

struct layout_call {
    const char *path;
    const struct postsan_layout_options *options;
    postsan_report **report;
};

static int run_layout(struct context *ctx, void *argument)
{
    const struct layout_call *call = argument;
    struct postsan_layout_options options;
    struct layout *layout;
    TRY(api_read_options(ctx, call->options, &options, sizeof options));
    struct layout_request request = {.globals = options.globals != 0};
    TRY(record_specs_parse(ctx, options.records, &request.records));
    TRY(layout_open(ctx, call->path, &request, &layout));
    *call->report = api_report(ctx, &layout_view, layout);
    return 0;
}

int postsan_layout(postsan_job *job, const char *path, const struct postsan_layout_options *options,
                   postsan_report **report)
{
    return context_run(job->ctx, run_layout, &(struct layout_call){path, options, report});
}

struct diff_call {
    const char *old_path, *new_path;
    const struct postsan_diff_options *options;
    postsan_report **report;
};

static int run_diff(struct context *ctx, void *argument)
{
    const struct diff_call *call = argument;
    struct postsan_diff_options options;
    struct layout *old, *new;
    TRY(api_read_options(ctx, call->options, &options, sizeof options));
    if (options.fail_on > POSTSAN_DIFF_ABI)
        return fail(ctx, ERR_USAGE, "fail_on must be POSTSAN_DIFF_ANY or POSTSAN_DIFF_ABI");
    if (options.reserved)
        return fail(ctx, ERR_USAGE, "an option is newer than libpostsan " POSTSAN_VERSION);
    struct layout_request request = {.globals = true};
    TRY(record_specs_parse(ctx, options.records, &request.records));
    TRY(layout_open_both(ctx, call->old_path, call->new_path, request, &old, &new));

    if (options.fail_on == POSTSAN_DIFF_ABI && old->has_exports != new->has_exports)
        context_warn(ctx,
                     "%s: its exported variables are unknown, so only strides are judged; if it "
                     "is a saved layout, save it again",
                     old->has_exports ? call->new_path : call->old_path);

    struct diff_report *result = NEW(ctx, struct diff_report, 1);
    *result = (struct diff_report){diff_layouts(ctx, old, new), options.list_all != 0};
    *call->report = api_report(ctx, &diff_view, result);
    (*call->report)->findings =
        options.fail_on == POSTSAN_DIFF_ABI ? result->diff->abi_breaks : result->diff->differences;
    return 0;
}

int postsan_diff(postsan_job *job, const char *old_path, const char *new_path,
                 const struct postsan_diff_options *options, postsan_report **report)
{
    return context_run(job->ctx, run_diff,
                       &(struct diff_call){old_path, new_path, options, report});
}
