#include "cli/cli.h"
#include "postsan/layout.h"

enum {
    OPTION_FAIL_ON = CLI_FIRST_OPTION,
    OPTION_ALL,
    OPTION_RECORD,
};

static int run(struct invocation *call)
{
    static const struct option table[] = {
        {"fail-on", required_argument, NULL, OPTION_FAIL_ON},
        {"all", no_argument, NULL, OPTION_ALL},
        {"record", required_argument, NULL, OPTION_RECORD},
        CLI_COMMON_OPTIONS,
    };
    static const char *const findings[] = {
        [POSTSAN_DIFF_ANY] = "any", [POSTSAN_DIFF_ABI] = "abi", NULL};
    const char **records = cli_list_new(call);
    struct postsan_diff_options options = {.size = sizeof options, .records = records};
    for (int option; (option = cli_next_option(call, "", table)) != -1;) {
        if (option == OPTION_FAIL_ON)
            options.fail_on = cli_choice(call, "--fail-on", optarg, findings);
        else if (option == OPTION_RECORD)
            cli_list_add(records, optarg);
        else
            options.list_all = 1;
    }
    if (call->argc - optind != 2)
        cli_usage_error(call, "diff takes two files, the old and the new");
    postsan_report *report = NULL;
    int status =
        postsan_diff(call->job, call->argv[optind], call->argv[optind + 1], &options, &report);
    return cli_finish(call, status, report);
}

const struct command command_diff = {
    .name = "diff",
    .summary = "Show how the layouts of two binaries differ",
    .help = "Usage: postsan diff [OPTIONS] OLD NEW\n\n"
            "Shows ABI breaks (a changed record stride, an exported variable that changed size\n"
            "or vanished), then the sections, segments, globals and device images that differ,\n"
            "then the changes in size. OLD and NEW are binaries, or layouts\n"
            "saved with 'postsan layout --globals --format json'.\n\n"
            "Options:\n"
            "  --fail-on any|abi        Exit 1 on any difference (default), or an ABI break\n"
            "  --record SECTION=SIZE    Also read SECTION as an array of SIZE-byte records\n"
            "  --all                    List every change, not the first 50 of each kind\n"
            "  --format text|json|html  The form of the report\n\n"
            "Examples:\n"
            "  postsan diff --fail-on abi baseline.json libapp.so\n"
            "  postsan diff --format html app app.san > diff.html\n",
    .has_html = true,
    .run = run,
};
