#include "run/run.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "run/cache.h"
#include "run/command.h"
#include "runtime/loader/protocol.h"
#include "support/text.h"

#define AUDIT_NAME "postsan-audit-"
#define REQUESTED_FILE "/proc/self/fd/0"

enum {
    LONGEST_PLAN = 100000, /* Linux takes no variable of 128 KiB. */
};

static const uint8_t audit_library[] = {
#include "audit.inc" /* Made by mk/run.mk. */
    0,
};

static int check_options(struct context *ctx, const struct rewrite_options *options)
{
    static const char *const runtimes[] = {"auto", "asan", "trap"};
    if (options->runtime && !TEXT_AMONG(options->runtime, runtimes))
        return fail(ctx, ERR_USAGE,
                    "run has the asan and trap runtimes; for %s, use 'postsan link'",
                    options->runtime);
    if ((options->required && *options->required) || options->backup_suffix)
        return fail(ctx, ERR_USAGE, "requirements and backups are for 'postsan rewrite', not run");
    if (options->debug_file && access(options->debug_file, R_OK))
        return fail(ctx, ERR_IO, "%s: cannot open: %s", options->debug_file, strerror(errno));
    return 0;
}

static int set_up(struct context *ctx, struct run_settings *settings)
{
    struct statvfs volume;
    const size_t size = sizeof audit_library - 1;
    if (access("/proc/self/exe", F_OK))
        return fail(ctx, ERR_IO, "run needs /proc; mount it, or use 'postsan rewrite'");
    if (find_on_path(ctx, settings->helper ? settings->helper : "postsan", &settings->helper))
        return fail(ctx, ERR_IO,
                    "run needs the postsan command, for what the program opens later: %s",
                    context_format(ctx, "%s", context_error(ctx)));
    settings->helper = absolute_path(ctx, settings->helper);
    TRY(cache_default_folder(ctx, &settings->cache));
    TRY(cache_open(ctx, settings->cache));
    if (!statvfs(settings->cache, &volume) && volume.f_flag & ST_NOEXEC)
        return fail(ctx, ERR_IO, "%s: mounted noexec; set XDG_CACHE_HOME to another folder",
                    settings->cache);
    settings->audit = context_format(ctx, "%s/" AUDIT_NAME "%016" PRIx64 ".so", settings->cache,
                                     bytes_hash(audit_library, size));
    return cache_keep_file(ctx, settings->audit, audit_library, size);
}

static bool is_assigned(const char *variable, const string_vec *assignments)
{
    EACH(const char *const, assignment, assignments)
        if (strncmp(variable, *assignment, strcspn(*assignment, "=") + 1) == 0)
            return true;
    return false;
}

static const char *value_in(const char *const *variables, size_t count, const char *prefix)
{
    while (count--)
        if (text_starts(variables[count], prefix))
            return variables[count] + strlen(prefix);
    return NULL;
}

/* A run inside one that traces its children takes over from it. */
static const char *other_auditors(struct context *ctx, const char *list)
{
    struct buffer others = {.ctx = ctx};
    for (char *rest = context_format(ctx, "%s", list), *path; (path = strsep(&rest, ":"));)
        if (*path && !text_starts(basename(path), AUDIT_NAME))
            buffer_printf(&others, "%s%s", others.size ? ":" : "", path);
    return buffer_text(&others);
}

/* What the program would get without postsan. */
static string_vec plain_environment(struct context *ctx, const string_vec *assignments)
{
    string_vec variables = {0};
    for (char **at = environ; *at; at++) {
        const char *variable = *at;
        if (text_starts(variable, AUDIT_VARIABLE) && strstr(variable, AUDIT_NAME)) {
            const char *others = other_auditors(ctx, variable + strlen(AUDIT_VARIABLE));
            variable = *others ? context_format(ctx, AUDIT_VARIABLE "%s", others) : NULL;
        }
        if (variable && !is_assigned(variable, assignments) &&
            !text_starts(variable, SETTINGS_VARIABLE) && !text_starts(variable, PLAN_VARIABLE))
            PUSH(ctx, &variables, context_format(ctx, "%s", variable));
    }
    EACH(const char *const, assignment, assignments)
        PUSH(ctx, &variables, *assignment);
    return variables;
}

/* The loader reads every LD_AUDIT that it is given, but a shell passes on only one. */
static void add_audit_library(struct context *ctx, const struct run_settings *settings,
                              string_vec *variables)
{
    EACH(const char *, variable, variables) {
        if (!settings->traces_children || !text_starts(*variable, AUDIT_VARIABLE))
            continue;
        *variable = context_format(ctx, AUDIT_VARIABLE "%s:%s", settings->audit,
                                   *variable + strlen(AUDIT_VARIABLE));
        return;
    }
    PUSH(ctx, variables, context_format(ctx, AUDIT_VARIABLE "%s", settings->audit));
}

static void warn_of_unused_debug_file(struct context *ctx, const char *path,
                                      const struct run_result *result)
{
    struct stat status;
    bool is_used = !path || stat(path, &status) || S_ISDIR(status.st_mode);
    EACH(const struct run_file_result, file, &result->files)
        is_used = is_used || (file->debug_file && text_equal(file->debug_file, path));
    if (!is_used)
        context_warn(ctx, "%s: not the debug file of anything that the program starts with", path);
}

static int plan_first(struct context *ctx, const char *text, struct run_file *program,
                      const string_vec *variables, struct run_plan *plan)
{
    struct run_settings settings;
    const struct loader_paths paths = {
        value_in(variables->at, variables->count, LIBRARY_PATH_VARIABLE),
        value_in(variables->at, variables->count, PRELOAD_VARIABLE)};
    TRY(run_settings_read(ctx, text, &settings));
    TRY(examine_file(ctx, &settings, program));
    plan_program(ctx, &settings, program, &paths, plan);
    warn_of_unused_debug_file(ctx, settings.rewrite.debug_file, &plan->result);
    return 0;
}

int run_prepare(struct context *ctx, struct run_settings settings, const char *const *words,
                struct run_launch *launch)
{
    struct run_command command;
    struct run_plan plan = {0};
    const char *text;
    TRY(check_options(ctx, &settings.rewrite));
    if (settings.rewrite.runtime && text_equal(settings.rewrite.runtime, "auto"))
        settings.rewrite.runtime = NULL;
    TRY(command_resolve(ctx, words, &command));
    TRY(set_up(ctx, &settings));
    TRY(run_settings_write(ctx, &settings, &text));
    string_vec variables = plain_environment(ctx, &command.assignments);
    struct run_file program = {command.executable, true, .result.name = command.executable};
    const char *why = why_not_auditable(ctx, program.path);
    if (why) {
        leave_unchecked(ctx, &program, why);
        context_warn(ctx, "%s: runs as it is: %s", program.path, program.result.why);
        PUSH(ctx, &plan.result.files, program.result);
    } else {
        TRY(plan_first(ctx, text, &program, &variables, &plan));
    }
    if (!why || settings.traces_children) {
        add_audit_library(ctx, &settings, &variables);
        PUSH(ctx, &variables, context_format(ctx, SETTINGS_VARIABLE "%s", text));
    }
    if (!why)
        PUSH(ctx, &variables, context_format(ctx, PLAN_VARIABLE "%.*s", LONGEST_PLAN, plan.text));
    PUSH(ctx, &variables, NULL);
    PUSH(ctx, &command.words, NULL);
    *launch = (struct run_launch){command.path, command.words.at, variables.at, plan.result};
    return 0;
}

/* A debug file is looked for beside a file's true path, if it has one: a memory file has none. */
static const char *requested_path(struct context *ctx)
{
    char real[PATH_MAX];
    struct stat given, found;
    if (!realpath(REQUESTED_FILE, real) || stat(REQUESTED_FILE, &given) || stat(real, &found) ||
        file_stamp(&given) != file_stamp(&found))
        return REQUESTED_FILE;
    return context_format(ctx, "%s", real);
}

int run_serve(struct context *ctx, const char *const *words, struct run_settings *settings,
              struct run_plan *plan)
{
    enum {
        SETTINGS,
        KIND,
        TWIN,
        NAME,
        VARIABLES
    };
    size_t count = 0;
    while (words && words[count])
        count++;
    if (count < VARIABLES)
        return fail(ctx, ERR_USAGE, "--serve takes the words of postsan's audit library; drop it");
    TRY(run_settings_read(ctx, words[SETTINGS], settings));
    struct run_file file = {.path = requested_path(ctx),
                            .is_program = text_equal(words[KIND], KIND_PROGRAM),
                            .host_has_asan = text_equal(words[KIND], KIND_GUEST),
                            .twin = (unsigned)strtoul(words[TWIN], NULL, 16)};
    file.result.name = file.is_program ? file.path : context_format(ctx, "%s", words[NAME]);
    if (!file.is_program) {
        plan_library(ctx, settings, file, text_equal(words[KIND], KIND_MISSED), plan);
        return 0;
    }
    /* A child that the user's runtime cannot serve runs as it is. */
    (void)examine_file(ctx, settings, &file);
    const struct loader_paths paths = {
        value_in(words + VARIABLES, count - VARIABLES, LIBRARY_PATH_VARIABLE),
        value_in(words + VARIABLES, count - VARIABLES, PRELOAD_VARIABLE)};
    plan_program(ctx, settings, &file, &paths, plan);
    return 0;
}
