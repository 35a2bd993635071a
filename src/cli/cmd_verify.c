#include "cli/cli.h"
#include "postsan/verify.h"

enum {
    OPTION_RECORD = CLI_FIRST_OPTION,
    OPTION_AGAINST,
};

static int run(struct invocation *call)
{
    static const struct option table[] = {
        {"record", required_argument, NULL, OPTION_RECORD},
        {"against", required_argument, NULL, OPTION_AGAINST},
        CLI_COMMON_OPTIONS,
    };
    const char **records = cli_list_new(call);
    struct postsan_verify_options options = {.size = sizeof options, .records = records};
    for (int option; (option = cli_next_option(call, "", table)) != -1;)
        if (option == OPTION_RECORD)
            cli_list_add(records, optarg);
        else
            options.against = optarg;
    if (optind == call->argc)
        cli_usage_error(call, "name a file or a directory to verify");

    postsan_report *report = NULL;
    int status =
        postsan_verify(call->job, (const char *const *)call->argv + optind, &options, &report);
    return cli_finish(call, status, report);
}

const struct command command_verify = {
    .name = "verify",
    .summary = "Check that record sections are packed and rewritten files are sound",
    .help = "Usage: postsan verify [OPTIONS] PATH...\n"
            "\n"
            "Checks the fatbin wrappers, offload entries and init arrays of ELF, PE and Mach-O\n"
            "files, and the redzones of files that postsan rewrote. Directories and packages\n"
            "(wheel, zip, tarball, .deb, .rpm, .conda, static archive) are searched for binaries.\n"
            "Exits 1 on a finding, and 2 if a file could not be judged or no binary was found.\n"
            "\n"
            "Options:\n"
            "  --record SECTION=SIZE  Also check SECTION as an array of SIZE-byte records\n"
            "  --against ORIGINAL     Compare a rewritten file with the file it was made from\n"
            "  --format text|json     The form of the report\n"
            "\n"
            "Examples:\n"
            "  postsan verify /opt/rocm/lib\n"
            "  postsan verify dist/*.whl\n",
    .run = run,
};
