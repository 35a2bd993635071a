#include "cli/cli.h"
#include "postsan/repair.h"

enum {
    OPTION_IN_PLACE = CLI_FIRST_OPTION,
    OPTION_BACKUP,
    OPTION_DRY_RUN,
    OPTION_RECORD,
    OPTION_REMOVE_SIGNATURE,
};

static int run(struct invocation *call)
{
    static const struct option table[] = {
        {"output", required_argument, NULL, 'o'},
        {"in-place", no_argument, NULL, OPTION_IN_PLACE},
        {"backup", no_argument, NULL, OPTION_BACKUP},
        {"dry-run", no_argument, NULL, OPTION_DRY_RUN},
        {"record", required_argument, NULL, OPTION_RECORD},
        {"remove-signature", no_argument, NULL, OPTION_REMOVE_SIGNATURE},
        CLI_COMMON_OPTIONS,
    };
    const char **records = cli_list_new(call), *output = NULL;
    struct postsan_repair_options options = {.size = sizeof options, .records = records};
    bool in_place = false;
    for (int option; (option = cli_next_option(call, "o:", table)) != -1;) {
        if (option == 'o')
            output = optarg;
        else if (option == OPTION_IN_PLACE)
            in_place = true;
        else if (option == OPTION_BACKUP)
            options.backup_suffix = ".orig";
        else if (option == OPTION_DRY_RUN)
            options.dry_run = 1;
        else if (option == OPTION_REMOVE_SIGNATURE)
            options.remove_signature = 1;
        else
            cli_list_add(records, optarg);
    }
    if (optind == call->argc)
        cli_usage_error(call, "name a file or a folder to repair");
    if (output && call->argc - optind > 1)
        cli_usage_error(call, "-o takes one file; repair several with --in-place");
    if (output ? in_place : !in_place && !options.dry_run)
        cli_usage_error(call, "give either -o OUT or --in-place");

    postsan_report *report = NULL;
    const char *const *paths = (const char *const *)call->argv + optind;
    int status = output ? postsan_repair(call->job, *paths, output, &options, &report)
                        : postsan_repair_in_place(call->job, paths, &options, &report);
    return cli_finish(call, status, report);
}

const struct command command_repair = {
    .name = "repair",
    .summary = "Pack the fatbin wrappers that a compiler's ASan padded",
    .help =
        "Usage: postsan repair [OPTIONS] IN -o OUT\n"
        "       postsan repair [OPTIONS] (--in-place | --dry-run) PATH...\n"
        "\n"
        "Packs the padded records of ELF, PE and Mach-O executables and libraries, stripped or\n"
        "not, and updates everything that refers to them. ASan still guards all other globals.\n"
        "A folder is searched for binaries. Exits 2 if any file was refused.\n"
        "\n"
        "Options:\n"
        "  -o, --output OUT       Write the result to OUT\n"
        "  --in-place             Replace each file that needs a repair\n"
        "  --backup               With --in-place, keep each original as FILE.orig\n"
        "  --dry-run              List every change, and write nothing\n"
        "  --record SECTION=SIZE  Also pack SECTION as an array of SIZE-byte records\n"
        "  --remove-signature     Repair a signed file, which must then be signed again\n"
        "  --format text|json     The form of the report\n"
        "\n"
        "Example:\n"
        "  postsan repair --in-place librocrand.so dist/\n",
    .run = run,
};
