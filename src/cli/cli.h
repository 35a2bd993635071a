/* What the commands share. The command line uses nothing but the public API. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <getopt.h>
#include <stdbool.h>

#include "postsan/job.h"

/* Exit statuses, as diff(1) has them. */
enum {
    EXIT_FINE = 0,
    EXIT_FINDING = 1,
    EXIT_TROUBLE = 2,
};

struct invocation;

/* Each src/cli/cmd_NAME.c defines `const struct command command_NAME`. */
struct command {
    const char *name;
    const char *summary; /* One line for `postsan --help`. */
    const char *help;    /* Usage, options and an example. */
    bool has_html;
    int (*run)(struct invocation *call);
};

struct invocation {
    const struct command *command;
    int argc; /* argv[0] is the command's name. */
    char **argv;
    postsan_job *job;
    enum postsan_format format;
    bool reports_to_stderr; /* The standard output is another program's. */
    int64_t progress_due;   /* When the progress line is next drawn, in milliseconds. */
    bool shows_progress;
};

/* Long options with no short form take their codes from CLI_FIRST_OPTION on. */
enum {
    CLI_OPTION_FORMAT = 256,
    CLI_FIRST_OPTION,
};

/* Ends every option table. */
#define CLI_COMMON_OPTIONS                                                                    \
    {"format", required_argument, NULL, CLI_OPTION_FORMAT}, {"help", no_argument, NULL, 'h'}, \
    {                                                                                         \
        NULL, 0, NULL, 0                                                                      \
    }

/* getopt_long() that serves --help and --format itself, and exits on a bad option. Returns -1
 * after the last one; the operands then start at argv[optind]. `letters` is like "o:". */
int cli_next_option(struct invocation *call, const char *letters, const struct option *options);

/* Prints the complaint and where to find help, and exits. */
_Noreturn void cli_usage_error(const struct invocation *call, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The index of `value` in a NULL-terminated list; anything else is a usage error. */
unsigned cli_choice(const struct invocation *call, const char *option, const char *value,
                    const char *const *choices);
uint64_t cli_number(const struct invocation *call, const char *option, const char *value,
                    uint64_t maximum);

/* Room for every value of a repeatable option and a closing NULL. It lasts until exit. */
const char **cli_list_new(const struct invocation *call);
void cli_list_add(const char **list, const char *value);

/* Shows progress on a terminal once the work has taken a second, and erases it. */
void cli_progress_start(struct invocation *call);
void cli_progress_end(struct invocation *call);

/* Returns EXIT_FINE, or says why the standard output could not be written. */
int cli_flush(void);

/* Prints the warnings, then the error or the report, if any, and returns the exit status. */
int cli_finish(struct invocation *call, int status, const postsan_report *report);

/* The entry of a NULL-terminated list that `typed` is a slip for, or NULL. */
const char *cli_nearest(const char *typed, const char *const *names);

#endif
