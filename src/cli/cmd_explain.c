#include "cli/rewriting.h"

static int run(struct invocation *call)
{
    static const struct option table[] = {REWRITING_OPTIONS};
    struct postsan_rewrite_options options = rewriting_defaults(call);
    rewriting_next_option(call, "", table, &options);
    if (call->argc - optind != 1 && call->argc - optind != 2)
        cli_usage_error(call, "name one file to explain, and at most one global or function");

    postsan_report *report = NULL;
    int status =
        postsan_explain(call->job, call->argv[optind], call->argv[optind + 1], &options, &report);
    return cli_finish(call, status, report);
}

const struct command command_explain = {
    .name = "explain",
    .summary = "Say what rewrite would do with each global and function, and why",
    .help = "Usage: postsan explain [OPTIONS] IN [NAME]\n"
            "\n"
            "Lists each global as protected, grouped or pinned, with whether it moves, what is\n"
            "caught, the cause of any doubt and what would remove it; and each function that\n"
            "would stay unchecked. NAME is a glob that selects some. Nothing is written.\n"
            "\n"
            "Options:\n" REWRITING_HELP "\n"
            "Example:\n"
            "  postsan explain app 'table*'\n",
    .run = run,
};
