#include <stdio.h>
#include <string.h>

#include "cli/cli.h"
#include "commands.h" /* Made by the Makefile: COMMANDS(X) has one X(NAME) for each cmd_NAME.c. */

#define DECLARE(name) extern const struct command command_##name;
#define ADDRESS(name) &command_##name,
#define NAME(name) #name,

COMMANDS(DECLARE)
static const struct command *const commands[] = {COMMANDS(ADDRESS) NULL};
static const char *const names[] = {COMMANDS(NAME) NULL};

static void print_help(FILE *to)
{
    fputs("Usage: postsan COMMAND [OPTIONS] ...\n\n"
          "Finds overflows of globals and heap errors in a linked binary, as ASan would.\n\n"
          "Commands:\n",
          to);
    for (size_t i = 0; commands[i]; i++)
        fprintf(to, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExit status: 0 fine, 1 a finding, 2 the work could not be done.\n"
          "'postsan COMMAND --help' lists a command's options; 'postsan --version' the version.\n\n"
          "Example:\n  postsan rewrite app -o app.san && ./app.san\n",
          to);
}

static const struct command *find_command(const struct invocation *call, const char *typed)
{
    for (size_t i = 0; commands[i]; i++)
        if (strcmp(typed, commands[i]->name) == 0)
            return commands[i];
    const char *nearest = cli_nearest(typed + strspn(typed, "-"), names);
    if (!nearest && *typed == '-')
        cli_usage_error(call, "the command comes before '%s'", typed);
    if (nearest)
        cli_usage_error(call, "unknown command '%s' (did you mean %s?)", typed, nearest);
    cli_usage_error(call, "unknown command '%s'", typed);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_TROUBLE;
    }
    struct invocation call = {.argc = argc - 1, .argv = argv + 1};
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0) {
        if (argc > 2)
            fputs(find_command(&call, argv[2])->help, stdout);
        else
            print_help(stdout);
        return cli_flush();
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("postsan %s\n", postsan_version());
        return cli_flush();
    }
    call.command = find_command(&call, argv[1]);
    call.job = postsan_job_new();
    if (!call.job) {
        fputs("postsan: out of memory\n", stderr);
        return EXIT_TROUBLE;
    }
    cli_progress_start(&call);
    int status = call.command->run(&call);
    postsan_job_free(call.job);
    return status;
}
