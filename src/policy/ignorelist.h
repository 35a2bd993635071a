/* Ignore lists, in the format of clang's sanitizer special case lists. */
#ifndef POLICY_IGNORELIST_H
#define POLICY_IGNORELIST_H

#include <pcre2posix.h>

#include "support/vec.h"

enum entity {
    ENTITY_GLOBAL,
    ENTITY_FUNCTION,
    ENTITY_SOURCE,
    ENTITY_MAIN_FILE,
    ENTITY_SECTION,
    ENTITY_COUNT,
};

struct pattern {
    string_vec globs; /* With braces expanded. */
    regex_t *regex;   /* In their place, for version 1 of the format. */
};

struct ignore_entry {
    struct pattern pattern;
    const char *place; /* FILE:LINE */
    bool is_exception; /* =sanitize */
};

/* Holds only the entries that apply to ASan, in the order read. A zeroed list is empty. */
struct ignorelist {
    VEC(struct ignore_entry) entries[ENTITY_COUNT];
};

/* Appends a file's entries. */
int ignorelist_read(struct context *ctx, const char *path, struct ignorelist *list);

/* The entry that has the last word on a thing with these names, if it says to ignore the thing. */
const struct ignore_entry *ignorelist_find(const struct ignorelist *list, enum entity entity,
                                           const string_vec *names);

#endif
