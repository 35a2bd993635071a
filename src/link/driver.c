#include "link/driver.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "link/words.h"
#include "support/text.h"

int driver_run(const struct driver *driver, const string_vec *defaults, const string_vec *overrides,
               struct process *process)
{
    struct context *ctx = driver->ctx;
    const struct link_command *command = driver->command;
    const char *const *options = command->words.at + command->first_option;
    size_t option_count = command->words.count - command->first_option;
    words_append(ctx, &process->words, command->words.at, command->first_option);
    words_append(ctx, &process->words, defaults->at, defaults->count);
    if (command->has_response_file) {
        const char *path;
        TRY(temp_dir_write(ctx, driver->temp_dir, "options", words_join(ctx, options, option_count),
                           &path));
        PUSH(ctx, &process->words, context_format(ctx, "@%s", path));
    } else {
        words_append(ctx, &process->words, options, option_count);
    }
    words_append(ctx, &process->words, overrides->at, overrides->count);
    process->temp_dir = driver->temp_dir;
    return process_run(ctx, process);
}

static int ask(const struct driver *driver, const char *question, char **answer)
{
    struct process process = {.is_query = true};
    TRY(driver_run(driver, &(string_vec){&question, 1, 1}, &(string_vec){0}, &process));
    *answer = context_format(driver->ctx, "%s", process.answer);
    return 0;
}

static bool is_compile(const string_vec *job)
{
    const char *name = basename(job->at[0]);
    return text_starts(name, "cc1") || text_equal(name, "as") || text_ends(name, "-as") ||
           (job->count > 1 && text_starts(job->at[1], "-cc1"));
}

static void read_link_job(struct driver *driver, const string_vec *job)
{
    static const char *const independent[] = {"-pie", "--pie", "-shared", "--shared"};
    driver->linker = job->at[0];
    const char *flavour = basename(driver->linker);
    EACH(const char *const, word, job) {
        if (text_starts(*word, "-fuse-ld=")) /* To gcc's collect2. */
            flavour = *word;
        driver->uses_llvm |= text_ends(*word, "LLVMgold.so");
        driver->is_position_independent |= TEXT_AMONG(*word, independent);
        driver->splits_addresses |=
            text_starts(*word, "aarch64linux") || text_starts(*word, "-maarch64");
    }
    driver->is_fragile = strstr(flavour, "gold") || strstr(flavour, "mold");
    driver->uses_llvm |= strstr(flavour, "lld") != NULL;
}

/* With -###, gcc and clang print each program that they would run on an indented line. */
int driver_probe(struct driver *driver)
{
    const struct link_command *command = driver->command;
    if (command->is_direct) {
        size_t count = command->words.count - command->program;
        read_link_job(driver, &(string_vec){command->words.at + command->program, count, count});
        return 0;
    }
    char *answer;
    TRY(ask(driver, "-###", &answer));
    driver->kind = driver_answering(answer);
    if (driver->kind == DRIVER_NONE)
        return fail(driver->ctx, ERR_UNSUPPORTED,
                    "%s: not gcc, clang or a linker, to judge by running it once with -###; run it "
                    "alone, and then 'postsan rewrite --in-place' on its output",
                    command->words.at[command->program]);
    string_vec last = {0};
    for (char *line; (line = strsep(&answer, "\n")) != NULL;) {
        string_vec job = {0};
        if (*line == ' ' && !text_equal(line, " (in-process)"))
            words_split(driver->ctx, line, &job);
        if (job.count) {
            driver->compiles |= is_compile(&job);
            last = job;
        }
    }
    if (last.count && !is_compile(&last))
        read_link_job(driver, &last);
    return 0;
}

int driver_find_program(const struct driver *driver, const char *name, const char **path)
{
    struct context *ctx = driver->ctx;
    if (driver->kind == DRIVER_NONE) {
        const char *target_end = strstr(driver->linker, "-ld");
        *path = target_end && !strchr(target_end, '/')
                    ? context_format(ctx, "%.*s-%s", (int)(target_end - driver->linker),
                                     driver->linker, name)
                    : name;
        if (!can_be_run(ctx, *path)) /* The prefix of app-ld names no target. */
            *path = name;
        return 0;
    }
    char *answer;
    TRY(ask(driver, context_format(ctx, "-print-prog-name=%s", name), &answer));
    size_t length = strlen(answer); /* Warnings, and what -v prints, come first. */
    if (length && answer[length - 1] == '\n')
        answer[length - 1] = '\0';
    const char *last_line = strrchr(answer, '\n');
    *path = last_line ? last_line + 1 : answer;
    return 0;
}

/* Writes a script that runs `program`, then gives each temporary object a second name. `path` is
 * NULL where the file system runs no programs. */
static int write_keeper(const struct driver *driver, const char *name, const char *program,
                        const char **path)
{
    struct context *ctx = driver->ctx;
    const char *script = context_format(ctx,
                                        "#!/bin/sh\n"
                                        "%s \"$@\" || exit\n"
                                        "ln -f \"$TMPDIR\"/*.o \"$TMPDIR\"/%s 2>/dev/null\n"
                                        "exit 0\n",
                                        text_shell_word(ctx, program), KEPT_FOLDER);
    TRY(temp_dir_write(ctx, driver->temp_dir, name, script, path));
    *path = access(*path, X_OK) ? NULL : *path;
    return 0;
}

int driver_keep_objects(const struct driver *driver, string_vec *defaults, string_vec *overrides)
{
    struct context *ctx = driver->ctx;
    const char *folder = driver->temp_dir->folder, *program, *keeper;
    const char *kept = context_format(ctx, "%s/" KEPT_FOLDER, folder);
    if (mkdir(kept, 0700))
        return fail(ctx, ERR_IO, "%s: cannot create: %s; set TMPDIR", kept, strerror(errno));
    if (driver->uses_llvm)
        link_command_tell_linker(ctx, driver->command, overrides,
                                 context_format(ctx, "-plugin-opt=obj-path=%s/lto.o", kept));
    /* All of gcc's objects, those of link-time optimization too, come from the assembler. */
    if (driver->kind == DRIVER_GCC) {
        TRY(driver_find_program(driver, "as", &program));
        TRY(write_keeper(driver, "as", program, &keeper));
        if (keeper)
            PUSH(ctx, defaults, context_format(ctx, "-B%s/", folder));
    } else if (driver->kind == DRIVER_CLANG && driver->compiles && is_linker_name(driver->linker)) {
        /* clang tells lld by its file name. An offloading link runs a wrapper, and is left alone.
         */
        TRY(write_keeper(driver, basename(driver->linker), driver->linker, &keeper));
        if (keeper)
            PUSH(ctx, overrides, context_format(ctx, "--ld-path=%s", keeper));
    }
    return 0;
}
