/* The files that a command line names, directly or by their folders. */
#ifndef SUPPORT_TREE_H
#define SUPPORT_TREE_H

#include "support/vec.h"

struct tree_failure {
    const char *path, *message;
};
typedef VEC(struct tree_failure) tree_failure_vec;

/* Works on one file, which the user `named` or a folder held. `scratch` and `path` last only for
 * the call. */
typedef int tree_visit_fn(void *data, struct context *scratch, const char *path, bool named);

/* Whether a NULL-terminated list holds just one path, and that is not a folder. */
bool tree_is_one_file(const char *const *paths);

/* Visits each path that is not a folder, and the regular files under each one that is, by name.
 * Symbolic links inside a folder are not followed. A file that cannot be read or whose visit fails
 * is added to `failures`, with a warning, and the walk goes on. Only if tree_is_one_file() is that
 * failure returned instead. */
int tree_walk(struct context *ctx, const char *const *paths, tree_visit_fn *visit, void *data,
              tree_failure_vec *failures);

/* Adds the context's error to `failures`, with a warning, unless `status` is 0. */
void tree_note_failure(struct context *ctx, const char *path, int status,
                       tree_failure_vec *failures);

#endif
