/* Running the user's toolchain. */
#ifndef SUPPORT_PROCESS_H
#define SUPPORT_PROCESS_H

#include <signal.h>

#include "support/vec.h"

/* A private folder for one link, and the signals that are held back until it is gone. */
struct temp_dir {
    const char *folder;
    sigset_t callers_mask;
};

/* Freeing the context removes the folder, and only then lets an interrupt take effect. */
int temp_dir_open(struct context *ctx, const struct temp_dir **temp_dir);
/* Gives another path to the folder, which does not spell out TMPDIR. It lasts as the context does.
 */
int temp_dir_alias(struct context *ctx, const struct temp_dir *temp_dir, const char **path);
/* Creates a file in the folder, and gives its path. */
int temp_dir_write(struct context *ctx, const struct temp_dir *temp_dir, const char *name,
                   const char *text, const char **path);

struct process {
    string_vec words;
    const struct temp_dir *temp_dir; /* If set, the program keeps its temporary files there. */
    bool is_query;                   /* Collect what it prints, in English, and show nothing. */

    int status;         /* As a shell reports it. */
    const char *answer; /* Of a query. */
};

/* Fails only if the program cannot be started. */
int process_run(struct context *ctx, struct process *process);

#endif
