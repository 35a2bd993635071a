#include "support/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/bytes.h"
#include "support/file.h"
#include "support/text.h"

enum {
    SIGNAL_STATUS = 128,
    OPEN_FOLDERS = 8,
};

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

static void close_temp_dir(void *resource)
{
    struct temp_dir *temp_dir = resource;
    if (temp_dir->folder)
        nftw(temp_dir->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    pthread_sigmask(SIG_SETMASK, &temp_dir->callers_mask, NULL);
}

int temp_dir_open(struct context *ctx, const struct temp_dir **result)
{
    static const int interrupts[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    const char *parent = temporary_folder();
    char *pattern = context_format(ctx, "%s/postsan-XXXXXX", parent);
    struct temp_dir *temp_dir = NEW(ctx, struct temp_dir, 1);
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(interrupts); i++)
        sigaddset(&held, interrupts[i]);
    pthread_sigmask(SIG_BLOCK, &held, &temp_dir->callers_mask);
    context_defer(ctx, close_temp_dir, temp_dir);
    temp_dir->folder = mkdtemp(pattern);
    if (!temp_dir->folder)
        return fail(ctx, ERR_IO, "%s: cannot make a temporary folder: %s; set TMPDIR", parent,
                    strerror(errno));
    *result = temp_dir;
    return 0;
}

static void close_folder(void *folder)
{
    closedir(folder);
}

int temp_dir_alias(struct context *ctx, const struct temp_dir *temp_dir, const char **path)
{
    DIR *folder = opendir(temp_dir->folder);
    if (folder) {
        context_defer(ctx, close_folder, folder);
        *path = context_format(ctx, "/proc/%d/fd/%d", getpid(), dirfd(folder));
    }
    if (!folder || access(*path, W_OK))
        return fail(ctx, ERR_IO,
                    "%s: cannot reach it through /proc: %s; set TMPDIR to a plain name",
                    temp_dir->folder, strerror(errno));
    return 0;
}

int temp_dir_write(struct context *ctx, const struct temp_dir *temp_dir, const char *name,
                   const char *text, const char **path)
{
    *path = context_format(ctx, "%s/%s", temp_dir->folder, name);
    int descriptor = open(*path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0700);
    bool is_written = descriptor >= 0 && dprintf(descriptor, "%s", text) >= 0;
    if ((descriptor >= 0 && close(descriptor)) || !is_written)
        return fail(ctx, ERR_IO, "%s: cannot write: %s; set TMPDIR", *path, strerror(errno));
    return 0;
}

static char **environment_for(struct context *ctx, const struct process *process)
{
    string_vec variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (!(process->temp_dir && text_starts(*variable, "TMPDIR=")) &&
            !(process->is_query && text_starts(*variable, "LC_ALL=")))
            PUSH(ctx, &variables, *variable);
    if (process->temp_dir)
        PUSH(ctx, &variables, context_format(ctx, "TMPDIR=%s", process->temp_dir->folder));
    if (process->is_query)
        PUSH(ctx, &variables, "LC_ALL=C");
    PUSH(ctx, &variables, NULL);
    return (char **)variables.at;
}

/* Returns an errno value. `answer` is where a query prints. */
static int start(struct context *ctx, const struct process *process, int answer, pid_t *child)
{
    char **words = NEW(ctx, char *, process->words.count + 1);
    char **environment = environment_for(ctx, process);
    memcpy(words, process->words.at, process->words.count * sizeof *words);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    if (process->is_query) {
        posix_spawn_file_actions_adddup2(&actions, answer, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, answer, STDERR_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    }
    if (process->temp_dir) {
        posix_spawnattr_setsigmask(&attributes, &process->temp_dir->callers_mask);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    }
    int error = posix_spawnp(child, words[0], &actions, &attributes, words, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static const char *read_all(struct context *ctx, int descriptor)
{
    struct buffer text = {.ctx = ctx};
    char block[4096];
    for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(descriptor, block, sizeof block))) > 0;)
        buffer_append(&text, block, (size_t)size);
    return buffer_text(&text);
}

int process_run(struct context *ctx, struct process *process)
{
    int ends[2] = {-1, -1}, status = 0;
    pid_t child = 0;
    bool has_pipe = process->is_query && !pipe2(ends, O_CLOEXEC);
    int error = process->is_query && !has_pipe ? errno : start(ctx, process, ends[1], &child);
    process->answer = "";
    if (has_pipe) {
        close(ends[1]);
        process->answer = read_all(ctx, ends[0]);
        close(ends[0]);
    }
    if (!error && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        error = errno;
    if (error)
        return fail(ctx, ERR_IO, "%s: cannot run: %s; check the command after --",
                    process->words.at[0], strerror(error));
    process->status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status);
    return 0;
}
