#include <unistd.h>

#include "cli/rewriting.h"
#include "postsan/link.h"

enum {
    OPTION_EXPLAIN = REWRITING_FIRST_OWN_OPTION,
};

static int run(struct invocation *call)
{
    static const struct option table[] = {
        {"explain", optional_argument, NULL, OPTION_EXPLAIN},
        {"quiet", no_argument, NULL, 'q'},
        REWRITING_OPTIONS,
    };
    struct postsan_rewrite_options options = rewriting_defaults(call);
    struct postsan_link_options link = {.size = sizeof link};
    bool is_quiet = false;
    for (int option; (option = rewriting_next_option(call, "+q", table, &options)) != -1;) {
        if (option == 'q') {
            is_quiet = true;
        } else {
            link.explain = 1;
            link.name = optarg;
        }
    }
    if (optind == call->argc)
        cli_usage_error(call, "give a link command after --");

    postsan_report *report = NULL;
    int command_status = 0;
    int status = postsan_link(call->job, (const char *const *)call->argv + optind, &options, &link,
                              &command_status, &report);
    if (!status && !report)
        return command_status;
    /* Builds read the command's output, and some probes take any message for a failure. */
    call->reports_to_stderr = !link.explain && call->format == POSTSAN_FORMAT_TEXT;
    is_quiet |= call->reports_to_stderr && !isatty(STDERR_FILENO);
    if (!status && is_quiet && !postsan_report_findings(report))
        report = NULL;
    return cli_finish(call, status, report);
}

const struct command command_link = {
    .name = "link",
    .summary = "Run a link command, and rewrite its output with exact evidence",
    .help =
        "Usage: postsan link [OPTIONS] -- COMMAND...\n"
        "\n"
        "Runs a compiler's or a linker's command, learns from its objects which global each\n"
        "reference means, and rewrites the output in place. Compile with -fdata-sections to\n"
        "protect the most. A command that links no program or shared library runs unchanged.\n"
        "The summary goes to standard error, if that is a terminal. Only --explain and\n"
        "--format json print to standard output.\n"
        "\n"
        "Options:\n"
        "  --explain[=GLOB]       Report on each global and function, as explain does\n"
        "  -q, --quiet            Print a report only if --require is not met\n" REWRITING_HELP "\n"
        "Example:\n"
        "  postsan link -- cc main.o table.o -o app\n",
    .run = run,
};
