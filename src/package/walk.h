/* Visits the files in a package, and in the packages within it. A member that is wanted is copied
 * to a temporary file with no name, so no name in a package ever reaches the file system. */
#ifndef PACKAGE_WALK_H
#define PACKAGE_WALK_H

#include "package/kind.h"
#include "support/tree.h"

struct package_visitor {
    /* Judges a member by its first 64 KiB. */
    bool (*wants)(const struct file *head);
    /* The member's path is PACKAGE!MEMBER. It and `scratch` last only for the call. */
    int (*visit)(void *data, struct context *scratch, const struct file *member);
    void *data;
    /* Takes each member whose visit fails or that is a damaged package; the walk goes on. */
    tree_failure_vec *failures;
    size_t *skipped; /* Counts the files that are not wanted. */
};

/* Fails if the package itself is damaged or past a limit, which may show only after some visits.
 * `ctx` owns the failures. */
int package_walk(struct context *ctx, const struct file *package,
                 const struct package_visitor *visitor);

#endif
