#include "postsan/repair.h"

#include "api/api.h"
#include "report/repair.h"

struct repair_call {
    const char *const *paths;
    const char *output;
    const struct postsan_repair_options *options;
    postsan_report **report;
};

static int repair(struct context *ctx, void *argument)
{
    const struct repair_call *call = argument;
    struct postsan_repair_options options;
    TRY(api_read_options(ctx, call->options, &options, sizeof options));
    if (options.reserved)
        return fail(ctx, ERR_USAGE, "an option is newer than libpostsan " POSTSAN_VERSION);
    struct repair_request request = {.output = {call->output, options.backup_suffix},
                                     .dry_run = options.dry_run != 0,
                                     .remove_signature = options.remove_signature != 0};
    TRY(record_specs_parse(ctx, options.records, &request.specs));

    struct repairs *result = NEW(ctx, struct repairs, 1);
    TRY(repair_paths(ctx, call->paths, &request, result));
    *call->report = api_report(ctx, &repair_view, result);
    (*call->report)->failures = result->failures.count;
    return 0;
}

int postsan_repair(postsan_job *job, const char *input, const char *output,
                   const struct postsan_repair_options *options, postsan_report **report)
{
    const char *const paths[] = {input, NULL};
    return context_run(job->ctx, repair, &(struct repair_call){paths, output, options, report});
}

int postsan_repair_in_place(postsan_job *job, const char *const *paths,
                            const struct postsan_repair_options *options, postsan_report **report)
{
    return context_run(job->ctx, repair, &(struct repair_call){paths, NULL, options, report});
}
