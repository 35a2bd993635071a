/* Rewrites files and the binaries in folders, each in its own place. */
#ifndef REWRITE_BATCH_H
#define REWRITE_BATCH_H

#include "rewrite/base/options.h"
#include "rewrite/result.h"

/* `paths` is NULL-terminated. A file that fails is noted, and the rest go on. */
int rewrite_batch(struct context *ctx, const char *const *paths,
                  const struct rewrite_options *options, struct batch_result *result);

/* Adds to a sorted list the libraries that a file would load as they are now, and that postsan has
 * not rewritten. Each is a path, or a name if it was not found. */
void list_unchecked_libraries(struct context *ctx, const char *path, string_vec *list);

#endif
