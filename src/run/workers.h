/* Filling the cache. Each rewrite has a process of its own, so that several run at once, and a
 * failure of one costs only its own checks. */
#ifndef RUN_WORKERS_H
#define RUN_WORKERS_H

#include "run/files.h"

/* Makes every file ready. Returns whether the cache may have grown. */
bool make_copies(struct context *ctx, run_file_vec *files);

#endif
