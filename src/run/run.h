/* `postsan run`: all but the execve(). runtime/loader is the part that runs in the program. */
#ifndef RUN_RUN_H
#define RUN_RUN_H

#include "run/plan.h"

struct run_launch {
    const char *path;
    const char *const *arguments, *const *environment;
    struct run_result result;
};

/* `settings` needs no cache or audit library yet. A NULL helper is the postsan on the PATH. */
int run_prepare(struct context *ctx, struct run_settings settings, const char *const *words,
                struct run_launch *launch);

/* Answers the audit library, whose words are given. */
int run_serve(struct context *ctx, const char *const *words, struct run_settings *settings,
              struct run_plan *plan);

#endif
