/* From the user's command to the executable that the kernel will run for it. */
#ifndef RUN_COMMAND_H
#define RUN_COMMAND_H

#include "support/vec.h"

struct run_command {
    const char *path;       /* For execve(); it may be a script. */
    string_vec words;       /* Its arguments, with no closing NULL. */
    string_vec assignments; /* NAME=VALUE, from a `#!/usr/bin/env -S` line. */
    const char *executable; /* `path`, or the interpreter that it leads to. */
};

/* Finds a program as a shell does. */
int find_on_path(struct context *ctx, const char *name, const char **path);

/* Refuses a program that gains privileges, since the loader then takes no audit library. */
int command_resolve(struct context *ctx, const char *const *words, struct run_command *command);

#endif
