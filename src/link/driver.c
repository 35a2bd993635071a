#include "link/driver.h"

#include <unistd.h>

#include "link/words.h"
#include "support/text.h"

static int run(const struct driver *driver, const struct link_command *command,
               const string_vec *defaults, const string_vec *overrides, struct process *process)
{
    struct context *ctx = driver->ctx;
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

int driver_run(const struct driver *driver, const string_vec *defaults, const string_vec *overrides,
               struct process *process)
{
    return run(driver, driver->command, defaults, overrides, process);
}

static int ask(const struct driver *driver, const struct link_command *command,
               const char *question, char **answer)
{
    struct process process = {.is_query = true};
    TRY(run(driver, command, &(string_vec){&question, 1, 1}, &(string_vec){0}, &process));
    *answer = context_format(driver->ctx, "%s", process.answer);
    return 0;
}

/* A driver's last job may also compile, make an archive, or finish code for a GPU. */
static bool links_for_host(const string_vec *job)
{
    if (MATCHES(basename(job->at[0]), "cc1*", "as", "*-as", "ar", "*-ar", "*-ar-[0-9]*",
                "*offload-bundler*", "ptxas", "fatbinary"))
        return false;
    EACH(const char *const, word, job)
        if (MATCHES(*word, "-cc1*", "elf64_amdgpu", "-plugin-opt=-amdgpu-*"))
            return false;
    return true;
}

static int read_link_job(struct driver *driver, const string_vec *job)
{
    static const char *const independent[] = {"-pie", "--pie", "-shared", "--shared"};
    string_vec words = {0};
    EACH(const char *const, word, job)
        TRY(words_expand(driver->ctx, *word, &words));
    /* Given a response file, gcc hides options in one of its own, which is gone by now. */
    driver->options = driver->host->linker;
    if (driver->host == driver->command)
        driver->options.strips = (struct stripping){0};
    driver->linker = job->at[0];
    driver->splits_addresses = text_starts(basename(driver->linker), "aarch64");
    EACH(const char *const, word, &words) {
        linker_options_read(&driver->options, *word);
        driver->uses_llvm |= text_ends(*word, "LLVMgold.so");
        driver->is_position_independent |= TEXT_AMONG(*word, independent);
        driver->splits_addresses |= MATCHES(*word, "aarch64linux*", "-maarch64*");
    }
    if (driver->options.makes_no_image)
        driver->linker = NULL;
    return 0;
}

/* The host's command without the files that the jobs before the link would read. */
static struct link_command without_sources(const struct driver *driver, const string_vec *read)
{
    const struct link_command *host = driver->host;
    struct link_command rest = *host;
    rest.words = (string_vec){0};
    for (size_t i = 0; i < host->words.count; i++) {
        const char *word = host->words.at[i];
        bool is_source = i > host->program && !takes_value(host->words.at[i - 1]) &&
                         text_among(word, read->at, read->count) && !access(word, F_OK);
        if (!is_source)
            PUSH(driver->ctx, &rest.words, word);
        rest.first_option -= is_source && i < host->first_option;
    }
    return rest;
}

/* No name tells which linker will run: -B, a symbolic link, a script and `mold -run` all decide. */
static int identify_linker(struct driver *driver, const string_vec *read)
{
    const struct link_command command = without_sources(driver, read);
    char *answer;
    TRY(ask(driver, &command, command.dialect == DIALECT_LINKER ? "--version" : "-Wl,--version",
            &answer));
    driver->linker_kind = linker_answering(answer);
    driver->uses_llvm |= driver->linker_kind == LINKER_LLD;
    return 0;
}

static int probe_linker(struct driver *driver)
{
    const struct link_command *command = driver->host;
    size_t count = command->words.count - command->program;
    TRY(read_link_job(driver, &(string_vec){command->words.at + command->program, count, count}));
    return identify_linker(driver, &(string_vec){0});
}

/* With -###, gcc and clang print each program that they would run on an indented line. */
static int read_jobs(struct driver *driver, char *answer)
{
    string_vec last = {0}, earlier = {0};
    for (char *line; (line = strsep(&answer, "\n")) != NULL;) {
        string_vec job = {0};
        if (*line == ' ' && !text_equal(line, " (in-process)"))
            words_split(driver->ctx, line, &job);
        if (job.count) {
            words_append(driver->ctx, &earlier, last.at, last.count);
            last = job;
        }
    }
    if (!last.count || !links_for_host(&last))
        return 0;
    driver->has_temporaries |= earlier.count != 0;
    TRY(read_link_job(driver, &last));
    return driver->linker ? identify_linker(driver, &earlier) : 0;
}

static int refuse_program(const struct driver *driver)
{
    return fail(driver->ctx, ERR_UNSUPPORTED,
                "%s: not gcc, clang, nvcc or a linker, to judge by running it once with -###; run "
                "it alone, and then 'postsan rewrite --in-place' on its output",
                driver->host->words.at[driver->host->program]);
}

/* nvcc's dry run prints its variables and commands after "#$ ". It links by the host's compiler,
 * with all inputs in one group. */
static int probe_nvcc(struct driver *driver)
{
    struct context *ctx = driver->ctx;
    string_vec given = {0}, job = {0};
    char *answer;
    TRY(ask(driver, driver->command, "--dryrun", &answer));
    PUSH(ctx, &given, "env");
    for (char *line; !job.count && (line = strsep(&answer, "\n")) != NULL;) {
        if (text_starts(line, "#$ PATH="))
            PUSH(ctx, &given, line + strlen("#$ "));
        else if (text_starts(line, "#$ ") && strstr(line, " -Wl,--start-group "))
            words_split(ctx, line + strlen("#$ "), &job);
    }
    if (!job.count)
        return 0;
    /* clang would refuse to discuss objects that do not exist yet. */
    EACH(const char *const, word, &job)
        if (!text_starts(*word, driver->temp_dir->folder))
            PUSH(ctx, &given, *word);
    struct link_command *host = NEW(ctx, struct link_command, 1);
    PUSH(ctx, &given, NULL);
    TRY(link_command_read(ctx, given.at, host));
    driver->host = host;
    driver->has_temporaries = true;
    TRY(ask(driver, host, "-###", &answer));
    driver->kind = driver_answering(answer);
    return driver->kind == DRIVER_NONE ? refuse_program(driver) : read_jobs(driver, answer);
}

/* A script of any name may stand for nvcc or a linker, each of which complains of -###. */
static int probe_compiler(struct driver *driver)
{
    char *answer;
    TRY(ask(driver, driver->command, "-###", &answer));
    enum driver_kind kind = driver_answering(answer);
    if (kind == DRIVER_GCC || kind == DRIVER_CLANG) {
        driver->kind = kind;
        return read_jobs(driver, answer);
    }
    if (kind == DRIVER_NVCC) {
        TRY(link_command_reread(driver->ctx, driver->command, DIALECT_NVCC));
        return driver->command->makes_no_image ? 0 : probe_nvcc(driver);
    }
    if (!strstr(answer, "###"))
        return refuse_program(driver);
    TRY(link_command_reread(driver->ctx, driver->command, DIALECT_LINKER));
    TRY(probe_linker(driver));
    return driver->linker_kind == LINKER_UNKNOWN ? refuse_program(driver) : 0;
}

int driver_probe(struct driver *driver)
{
    enum dialect dialect = driver->command->dialect;
    driver->host = driver->command;
    return dialect == DIALECT_LINKER ? probe_linker(driver)
           : dialect == DIALECT_NVCC ? probe_nvcc(driver)
                                     : probe_compiler(driver);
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
    TRY(ask(driver, driver->host, context_format(ctx, "-print-prog-name=%s", name), &answer));
    size_t length = strlen(answer); /* Warnings, and what -v prints, come first. */
    if (length && answer[length - 1] == '\n')
        answer[length - 1] = '\0';
    const char *last_line = strrchr(answer, '\n');
    *path = last_line ? last_line + 1 : answer;
    return 0;
}
