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
    string_vec globs;  /* With braces expanded. */
    regex_t *regex;    /* As clang before 18 reads it, or NULL. */
    bool is_ambiguous; /* It makes sense as a glob, so `regex` serves only for a warning. */
};

struct ignore_entry {
    struct pattern pattern;
    const char *text;  /* KIND:PATTERN */
    const char *place; /* FILE:LINE */
    bool is_exception; /* =sanitize */
};

/* Holds only the entries that apply to ASan, in the order read. A zeroed list is empty. */
struct ignorelist {
    VEC(struct ignore_entry) entries[ENTITY_COUNT];
    bool serves_many_files; /* So an entry that matches nothing in one of them is no mistake. */
};

struct ignore_use {
    bool has_matched;
    const char *regex_match; /* A name that only the regex of an ambiguous pattern matches. */
};

/* A list as it is applied to one file. */
struct ignore_search {
    struct context *ctx;
    const struct ignorelist *list;
    struct ignore_use *uses[ENTITY_COUNT]; /* By entry. */
};

/* Appends a file's entries. */
int ignorelist_read(struct context *ctx, const char *path, struct ignorelist *list);

struct ignore_search ignorelist_begin(struct context *ctx, const struct ignorelist *list);
/* The entry that has the last word on a thing with these names, if it says to ignore the thing. */
const struct ignore_entry *ignorelist_find(const struct ignore_search *search, enum entity entity,
                                           const string_vec *names);
/* Warns of the entries that have not done what their author may expect for the file at `path`. */
void ignorelist_finish(const struct ignore_search *search, const char *path);

#endif
