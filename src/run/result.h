/* What a run checks, as plain data for reports. */
#ifndef RUN_RESULT_H
#define RUN_RESULT_H

#include "rewrite/result.h"

enum run_state {
    RUN_CHECKED,
    RUN_LEFT_OUT,   /* By the user's globs. */
    RUN_LEFT_ALONE, /* It serves the checks, or ASan replaces it. */
    RUN_UNCHECKED,  /* It cannot be rewritten. */
};

struct run_file_result {
    const char *name; /* As the loader knows it. */
    enum run_state state;
    const char *why;        /* It is not checked, or NULL. */
    const char *copy;       /* What runs in its place, or NULL. */
    const char *debug_file; /* Or NULL. */
    bool is_fresh;          /* The copy was not in the cache. */
    struct rewrite_totals totals;
};

struct run_result {
    const char *runtime; /* NULL unless the first file is a program that carries one. */
    VEC(struct run_file_result) files;
};

#endif
