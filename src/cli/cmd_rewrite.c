#include "cli/rewriting.h"

enum {
    OPTION_IN_PLACE = REWRITING_FIRST_OWN_OPTION,
    OPTION_BACKUP,
};

static int run(struct invocation *call)
{
    static const struct option table[] = {
        {"output", required_argument, NULL, 'o'},
        {"in-place", no_argument, NULL, OPTION_IN_PLACE},
        {"backup", no_argument, NULL, OPTION_BACKUP},
        REWRITING_OPTIONS,
    };
    struct postsan_rewrite_options options = rewriting_defaults(call);
    const char *output = NULL;
    bool in_place = false;
    for (int option; (option = rewriting_next_option(call, "o:", table, &options)) != -1;)
        if (option == 'o')
            output = optarg;
        else if (option == OPTION_BACKUP)
            options.backup_suffix = ".orig";
        else
            in_place = true;
    if (call->argc == optind || (!in_place && call->argc - optind != 1))
        cli_usage_error(call, "name one file to rewrite, or several with --in-place");
    if (in_place == (output != NULL))
        cli_usage_error(call, "give either -o OUT or --in-place");

    postsan_report *report = NULL;
    int status = in_place
                     ? postsan_rewrite_in_place(call->job, (const char *const *)call->argv + optind,
                                                &options, &report)
                     : postsan_rewrite(call->job, call->argv[optind], output, &options, &report);
    return cli_finish(call, status, report);
}

const struct command command_rewrite = {
    .name = "rewrite",
    .summary = "Give a linked file's globals redzones, and check its loads and stores",
    .help =
        "Usage: postsan rewrite [OPTIONS] IN -o OUT\n"
        "       postsan rewrite [OPTIONS] --in-place PATH...\n"
        "\n"
        "Gives the globals of an ELF executable or shared library redzones or bounds, registers\n"
        "them, inserts checks, and verifies the result. A global moves only if the linker's\n"
        "records prove that safe. A stripped file gets all its checks, but names only the\n"
        "globals that it exports.\n"
        "\n"
        "Options:\n"
        "  -o, --output OUT       Write the result to OUT\n"
        "  --in-place             Replace each file, and the binaries under each folder\n"
        "  --backup               With --in-place, keep each original as FILE.orig\n" REWRITING_HELP
        "\n"
        "Example:\n"
        "  postsan rewrite app -o app.san\n",
    .run = run,
};
