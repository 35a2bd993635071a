#include "cli/rewriting.h"

struct postsan_rewrite_options rewriting_defaults(const struct invocation *call)
{
    return (struct postsan_rewrite_options){
        .size = sizeof(struct postsan_rewrite_options),
        .keep_sections = cli_list_new(call),
        .required = cli_list_new(call),
        .ignorelists = cli_list_new(call),
    };
}

int rewriting_next_option(struct invocation *call, const char *letters, const struct option *table,
                          struct postsan_rewrite_options *options)
{
    static const char *const levels[] = {"all", "writes", "none", NULL};
    static const char *const sides[] = {"after", "before", NULL};
    for (;;) {
        int option = cli_next_option(call, letters, table);
        switch (option) {
        case OPTION_RUNTIME:
            options->runtime = optarg;
            break;
        case OPTION_RUNTIME_PATH:
            options->runtime_path = optarg;
            break;
        case OPTION_GUARD_SIDE:
            options->guards_before = cli_choice(call, "--guard-side", optarg, sides);
            break;
        case OPTION_CHECKS:
            options->checks = cli_choice(call, "--checks", optarg, levels);
            break;
        case OPTION_EXACT:
            options->exact = 1;
            break;
        case OPTION_STRICT_LOADS:
            options->strict_loads = 1;
            break;
        case OPTION_REDZONE:
            options->redzone = cli_number(call, "--redzone", optarg, POSTSAN_MAX_REDZONE);
            break;
        case OPTION_KEEP_SECTION:
            cli_list_add((const char **)options->keep_sections, optarg);
            break;
        case OPTION_IGNORELIST:
            cli_list_add((const char **)options->ignorelists, optarg);
            break;
        case OPTION_REQUIRE:
            cli_list_add((const char **)options->required, optarg);
            break;
        case OPTION_JOBS:
            postsan_job_set_threads(
                call->job, (unsigned)cli_number(call, "--jobs", optarg, POSTSAN_MAX_THREADS));
            break;
        case OPTION_NO_OPTIMIZE:
            options->unoptimized = 1;
            break;
        case OPTION_DEBUG_FILE:
            options->debug_file = optarg;
            break;
        default:
            return option;
        }
    }
}
