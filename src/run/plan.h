/* Getting files ready for the audit library, and telling it so. See runtime/loader/protocol.h. */
#ifndef RUN_PLAN_H
#define RUN_PLAN_H

#include "run/files.h"

struct run_plan {
    const char *text;
    struct run_result result;
};

/* Where the loader of the process will look, besides the usual places. Each may be NULL. */
struct loader_paths {
    const char *library_path, *preload;
};

/* Why the audit library cannot serve a program, or NULL. */
const char *why_not_auditable(struct context *ctx, const char *path);

/* Plans a program that has been examined, and the libraries that it starts with. A file that runs
 * as it is against the user's wish gets a warning. */
void plan_program(struct context *ctx, const struct run_settings *settings,
                  const struct run_file *program, const struct loader_paths *paths,
                  struct run_plan *plan);
/* Plans one library. If it `is_missed`, the loader has mapped it already. */
void plan_library(struct context *ctx, const struct run_settings *settings, struct run_file library,
                  bool is_missed, struct run_plan *plan);

#endif
