#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cli/rewriting.h"
#include "postsan/run.h"

enum {
    OPTION_ONLY = REWRITING_FIRST_OWN_OPTION,
    OPTION_SKIP,
    OPTION_TRACE_CHILDREN,
    OPTION_CACHE_SIZE,
    OPTION_CLEAR_CACHE,
    OPTION_SERVE,
    MEBIBYTE_BITS = 20,
};

static int serve(struct invocation *call)
{
    const char *answer = "", *remarks = "";
    int status =
        postsan_run_serve(call->job, (const char *const *)call->argv + optind, &answer, &remarks);
    if (cli_finish(call, status, NULL))
        return EXIT_TROUBLE;
    fputs(remarks, stderr);
    fputs(answer, stdout);
    status = cli_flush();
    /* The job keeps its copies from eviction until the program has taken hold of them. */
    for (char byte; !shutdown(STDOUT_FILENO, SHUT_WR) && read(STDOUT_FILENO, &byte, 1) > 0;)
        continue;
    return status;
}

/* The standard output is the program's. */
static int launch(struct invocation *call, const struct postsan_rewrite_options *rewrite,
                  struct postsan_run_options options)
{
    char self[PATH_MAX] = "";
    const struct postsan_launch *launch = NULL;
    postsan_report *report = NULL;
    const char *text = "";
    options.helper = readlink("/proc/self/exe", self, sizeof self - 1) > 0 ? self : NULL;
    options.format = call->format;
    int status = postsan_run(call->job, (const char *const *)call->argv + optind, rewrite, &options,
                             &launch, &report);
    const struct postsan_render_options render = {sizeof render, .format = call->format};
    if (!status && options.verbose)
        status = postsan_report_render(call->job, report, &render, &text);
    if (cli_finish(call, status, NULL) || !launch)
        return EXIT_TROUBLE;
    fputs(text, stderr);
    execve(launch->path, launch->arguments, launch->environment);
    fprintf(stderr, "postsan: cannot start the program: %s\n",
            errno == ENOENT ? "its loader is missing" : strerror(errno));
    return EXIT_TROUBLE;
}

static int run(struct invocation *call)
{
    static const struct option table[] = {
        {"verbose", no_argument, NULL, 'v'},
        {"only", required_argument, NULL, OPTION_ONLY},
        {"skip", required_argument, NULL, OPTION_SKIP},
        {"trace-children", no_argument, NULL, OPTION_TRACE_CHILDREN},
        {"cache-size", required_argument, NULL, OPTION_CACHE_SIZE},
        {"clear-cache", no_argument, NULL, OPTION_CLEAR_CACHE},
        {"serve", no_argument, NULL, OPTION_SERVE},
        {"runtime", required_argument, NULL, OPTION_RUNTIME},
        {"runtime-path", required_argument, NULL, OPTION_RUNTIME_PATH},
        {"checks", required_argument, NULL, OPTION_CHECKS},
        {"exact", no_argument, NULL, OPTION_EXACT},
        {"strict-loads", no_argument, NULL, OPTION_STRICT_LOADS},
        {"redzone", required_argument, NULL, OPTION_REDZONE},
        {"keep-section", required_argument, NULL, OPTION_KEEP_SECTION},
        {"jobs", required_argument, NULL, OPTION_JOBS},
        {"debug-file", required_argument, NULL, OPTION_DEBUG_FILE},
        {"ignorelist", required_argument, NULL, OPTION_IGNORELIST},
        CLI_COMMON_OPTIONS,
    };
    struct postsan_rewrite_options rewrite = rewriting_defaults(call);
    const char **only = cli_list_new(call), **skip = cli_list_new(call);
    struct postsan_run_options options = {.size = sizeof options, .only = only, .skip = skip};
    bool clears = false, serves = false;
    for (int option; (option = rewriting_next_option(call, "+v", table, &rewrite)) != -1;) {
        if (option == OPTION_ONLY || option == OPTION_SKIP)
            cli_list_add(option == OPTION_ONLY ? only : skip, optarg);
        else if (option == OPTION_CACHE_SIZE)
            options.cache_size = cli_number(call, "--cache-size", optarg, INT_MAX) << MEBIBYTE_BITS;
        options.verbose |= option == 'v';
        options.trace_children |= option == OPTION_TRACE_CHILDREN;
        clears |= option == OPTION_CLEAR_CACHE;
        serves |= option == OPTION_SERVE;
    }
    if (serves)
        return serve(call);
    if (!clears && optind == call->argc)
        cli_usage_error(call, "give a program to run after --");
    int status = clears ? postsan_run_clear_cache(call->job) : 0;
    if (status || optind == call->argc)
        return cli_finish(call, status, NULL);
    return launch(call, &rewrite, options);
}

const struct command command_run = {
    .name = "run",
    .summary = "Run a program with checks in it and in every library that it loads",
    .help =
        "Usage: postsan run [OPTIONS] -- PROGRAM [ARGUMENT...]\n"
        "\n"
        "Runs PROGRAM with checks in it, in its libraries and in those that it opens later. No\n"
        "installed file changes: the rewritten copies stay in a cache, so only the first run "
        "waits\n"
        "for them. Input, output, signals and the exit status are the program's.\n"
        "\n"
        "Options:\n"
        "  -v, --verbose          List each file and what is checked in it, on standard error\n"
        "  --only GLOB            Check only the files with such a name, or path\n"
        "  --skip GLOB            Leave out the files with such a name, or path\n"
        "  --trace-children       Also check the programs that it starts\n"
        "  --cache-size MIB       Keep the cache within this many mebibytes; by default 4096\n"
        "  --clear-cache          Empty the cache first; PROGRAM may then be left out\n"
        "  --runtime auto|asan|trap\n"
        "                         What reports an error; auto takes ASan where it can serve\n"
        "  --runtime-path LIB     Load this shared ASan library\n"
        "  --checks all|writes|none\n"
        "                         Which accesses are checked; all by default\n"
        "  --exact                Leave out bounds and redzones that rest on inference\n"
        "  --strict-loads         Report an aligned load too if only a part of it is valid\n"
        "  --redzone BYTES        Make every redzone at least this wide\n"
        "  --ignorelist FILE      Leave alone what this sanitizer ignore list names\n"
        "  --keep-section GLOB    Leave the globals of these sections in place\n"
        "  --debug-file PATH      The debug file of one of the files, or a directory to search\n"
        "  --jobs COUNT           Rewrite this many files at once\n"
        "  --format text|json     The form of the list\n"
        "  --serve                For postsan's own use, when the program opens a library\n"
        "\n"
        "Example:\n"
        "  postsan run -- sqlite3 orders.db 'select count(*) from orders'\n",
    .run = run,
};
