#include "run/command.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <elf.h>
#include <linux/binfmts.h>
#include <linux/xattr.h>

#include "support/text.h"

#define BLANKS " \t"
#define DEFAULT_PATH "/bin:/usr/bin"

enum {
    MOST_INTERPRETERS = 8,
};

/* Returns an errno value. */
static int check_executable(const char *path)
{
    struct stat status;
    if (stat(path, &status) || eaccess(path, X_OK))
        return errno;
    return S_ISDIR(status.st_mode) ? EISDIR : S_ISREG(status.st_mode) ? 0 : EACCES;
}

static int search(struct context *ctx, const char *folders, const char *name, const char **path)
{
    *path = name;
    int error = strchr(name, '/') ? check_executable(name) : ENOENT;
    char *rest = context_format(ctx, "%s", folders ? folders : DEFAULT_PATH);
    while (error && rest && *name && !strchr(name, '/')) {
        const char *folder = strsep(&rest, ":");
        *path = context_format(ctx, "%s/%s", *folder ? folder : ".", name);
        int found = check_executable(*path);
        error = !found || found == EACCES ? found : error;
    }
    if (error == ENOENT && !strchr(name, '/'))
        return fail(ctx, ERR_IO, "%s: not found on the PATH%s", name,
                    check_executable(name) ? "" : context_format(ctx, "; write ./%s", name));
    return error ? fail(ctx, ERR_IO, "%s: cannot run: %s", name, strerror(error)) : 0;
}

int find_on_path(struct context *ctx, const char *name, const char **path)
{
    return search(ctx, getenv("PATH"), name, path);
}

static int check_privileges(struct context *ctx, const char *path)
{
    struct stat status;
    const char *privilege = stat(path, &status)                                    ? NULL
                            : status.st_mode & S_ISUID                             ? "is setuid"
                            : status.st_mode & S_ISGID && status.st_mode & S_IXGRP ? "is setgid"
                            : getxattr(path, XATTR_NAME_CAPS, NULL, 0) > 0 ? "has capabilities"
                                                                           : NULL;
    if (!privilege)
        return 0;
    return fail(ctx, ERR_UNSUPPORTED,
                "%s: it %s, and a checked program is not safe with privileges; run a plain copy",
                path, privilege);
}

/* What the kernel looks at. A file that may only be executed reads as an ELF file. */
static char *read_head(struct context *ctx, const char *path, size_t *size)
{
    char *head = NEW(ctx, char, BINPRM_BUF_SIZE + 1);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = descriptor < 0 ? -1 : read(descriptor, head, BINPRM_BUF_SIZE);
    if (descriptor >= 0)
        close(descriptor);
    *size = count < 0 ? SELFMAG : (size_t)count;
    return count < 0 ? memcpy(head, ELFMAG, sizeof ELFMAG) : head;
}

static void prepend(struct context *ctx, string_vec *words, const string_vec *front)
{
    string_vec all = {0};
    EACH(const char *const, word, front)
        PUSH(ctx, &all, *word);
    EACH(const char *const, word, words)
        PUSH(ctx, &all, *word);
    *words = all;
}

/* The command in env's argument, as in `python3` or `-S LANG=C perl -w`. It is empty if the
 * argument has other options, or anything to unquote or expand. */
static string_vec command_for_env(struct context *ctx, char *argument, string_vec *assignments)
{
    string_vec words = {0}, found = {0};
    if (!text_starts(argument, "-S")) {
        if (*argument && *argument != '-' && !strchr(argument, '='))
            PUSH(ctx, &words, argument);
        return words;
    }
    if (strpbrk(argument, "\\'\"$#"))
        return words;
    char *rest = NULL;
    for (char *word = strtok_r(argument + 2, BLANKS, &rest); word;
         word = strtok_r(NULL, BLANKS, &rest)) {
        if (!words.count && *word == '-')
            return words;
        string_vec *list = !words.count && strchr(word, '=') ? &found : &words;
        PUSH(ctx, list, word);
    }
    EACH(const char *const, assignment, &found)
        if (words.count)
            PUSH(ctx, assignments, *assignment);
    return words;
}

/* Has `front` run the script, in place of the command as it was. */
static int hand_to(struct context *ctx, const string_vec *front, const string_vec *script,
                   struct run_command *command)
{
    const char *folders = getenv("PATH");
    EACH(const char *const, assignment, &command->assignments)
        folders = text_starts(*assignment, "PATH=") ? *assignment + strlen("PATH=") : folders;
    command->words = *script;
    prepend(ctx, &command->words, front);
    TRY(search(ctx, folders, front->at[0], &command->path));
    command->executable = command->path;
    return 0;
}

/* The kernel follows a `#!` line by itself. But env would start the interpreter as a child, which
 * is not checked, so its work is done here. `seen` is the arguments as the next program gets them.
 */
static int follow_line(struct context *ctx, char *line, string_vec *seen,
                       struct run_command *command)
{
    const char *script = command->executable;
    line[strcspn(line, "\n")] = 0;
    for (char *end = strchr(line, 0); end > line && strchr(BLANKS, end[-1]);)
        *--end = 0;
    char *argument = line + strspn(line, BLANKS);
    const char *interpreter = strsep(&argument, BLANKS);
    argument = argument ? argument + strspn(argument, BLANKS) : NULL;
    int error = check_executable(interpreter);
    if (error || (argument && text_ends(interpreter, "/env") && text_ends(argument, "\r")))
        return fail(ctx, ERR_IO, "%s: cannot run its interpreter '%s': %s", script, interpreter,
                    error && !text_ends(interpreter, "\r")
                        ? strerror(error)
                        : "the line ends in a carriage return, which Linux takes for part of it");
    string_vec front = {0};
    if (argument && text_ends(interpreter, "/env"))
        front = command_for_env(ctx, context_format(ctx, "%s", argument), &command->assignments);
    seen->at[0] = script;
    if (front.count) {
        TRY(hand_to(ctx, &front, seen, command));
        prepend(ctx, seen, &front);
        return 0;
    }
    if (text_ends(interpreter, "/env"))
        context_warn(ctx, "%s: its interpreter is checked only with --trace-children", script);
    PUSH(ctx, &front, interpreter);
    if (argument)
        PUSH(ctx, &front, argument);
    prepend(ctx, seen, &front);
    command->executable = interpreter;
    return 0;
}

int command_resolve(struct context *ctx, const char *const *words, struct run_command *command)
{
    *command = (struct run_command){0};
    if (!words || !*words)
        return fail(ctx, ERR_USAGE, "there is no program to run");
    string_vec seen = {0};
    for (const char *const *word = words; *word; word++)
        PUSH(ctx, &seen, context_format(ctx, "%s", *word));
    prepend(ctx, &command->words, &seen);
    TRY(find_on_path(ctx, seen.at[0], &command->path));
    command->executable = command->path;
    for (unsigned depth = 0; depth < MOST_INTERPRETERS; depth++) {
        size_t size;
        char *head = read_head(ctx, command->executable, &size);
        if (text_starts(head, "#!")) {
            TRY(follow_line(ctx, head + 2, &seen, command));
        } else if (strlen(head) == size && !text_starts(head, ELFMAG)) {
            /* A shell takes a text file with no such line for a script of its own. */
            const string_vec shell = {(const char *[]){_PATH_BSHELL}, 1, 1};
            seen.at[0] = command->executable;
            TRY(hand_to(ctx, &shell, &seen, command));
            prepend(ctx, &seen, &shell);
        } else {
            return check_privileges(ctx, command->executable);
        }
    }
    return fail(ctx, ERR_LIMIT, "%s: its #! lines lead through more than %d interpreters", words[0],
                MOST_INTERPRETERS);
}
