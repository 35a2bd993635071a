/* Which libraries the output needs, and where the loader is to look for them. */
#ifndef REWRITE_ELF_SEARCH_PATH_H
#define REWRITE_ELF_SEARCH_PATH_H

#include "analyze/input/input.h"

/* A dynamic tag whose value is a string. */
struct string_tag {
    int64_t tag;
    const GElf_Dyn *old; /* The input's tag that it replaces, or NULL. */
    const char *text;
    uint64_t offset; /* In the output's dynamic strings, once those are written. */
};
typedef VEC(struct string_tag) string_tag_vec;

struct search_needs {
    const char *library;     /* To load before all others, or NULL. */
    const char *folder;      /* Where that lies, if the loader would not look there; or NULL. */
    const char *destination; /* The output's path, or NULL if it will run as from the input's. */
};

int plan_search_path(const struct input *input, const struct search_needs *needs,
                     string_tag_vec *tags);

/* How one folder serves in place of another. */
struct substitute {
    bool lacks_some;  /* Of the other's libraries. */
    bool has_foreign; /* One of them by name, which is neither a copy nor rewritten. */
};
/* Libraries whose names match the glob `ignored` do not count. */
struct substitute compare_folders(struct context *ctx, const char *folder, const char *substitute,
                                  const char *ignored);

#endif
