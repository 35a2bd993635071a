/* The verify command's work: finds the binaries under some paths, and judges each. */
#ifndef VERIFY_PATHS_H
#define VERIFY_PATHS_H

#include "support/tree.h"
#include "verify/records.h"
#include "verify/rewritten.h"

struct verify_request {
    const char *const *paths; /* NULL-terminated. */
    record_spec_vec specs;
    const char *against; /* Or NULL. */
};

struct verified_section {
    const char *name;
    enum record_kind kind;
    uint64_t count, record_size, stride, padding;
};

struct verified_binary {
    const char *path, *machine;
    enum binary_format format;
    bool is_slice;
    bool named; /* By the user, not found in a tree or a package. */
    bool rewritten;
    struct global_counts globals; /* If it is. */
    VEC(struct verified_section) sections;
    finding_vec findings;
};

struct verification {
    VEC(struct verified_binary) binaries;
    tree_failure_vec failures;
    size_t findings;
    size_t skipped; /* Files in a tree or a package that are not binaries. */
};

int verify_paths(struct context *ctx, const struct verify_request *request,
                 struct verification *result);

#endif
