/* What the user asks of a rewrite. include/postsan/rewrite.h documents each choice. */
#ifndef REWRITE_BASE_OPTIONS_H
#define REWRITE_BASE_OPTIONS_H

#include "policy/ignorelist.h"

/* The same values as the public enum postsan_checks. */
enum check_level {
    CHECKS_ALL,
    CHECKS_WRITES,
    CHECKS_NONE,
};

/* Lists are NULL-terminated, or NULL. */
struct rewrite_options {
    const char *runtime; /* NULL for the default. */
    const char *runtime_path;
    const char *debug_file;
    const char *backup_suffix;
    const char *const *keep_sections;
    const char *const *required;
    const char *const *ignorelists;
    struct ignorelist ignored; /* What those files say. */
    uint64_t redzone;
    enum check_level checks;
    bool exact;
    bool strict_loads;
    bool guards_before;
    bool host_has_asan; /* A library is for such processes alone, so its checks can be quicker. */
    bool unoptimized;   /* One full check before each access, to compare with. */
};

/* The kinds of access that get checks, as enum access. */
unsigned checked_accesses(const struct rewrite_options *options);

/* The options that shape the output, as command-line words. */
const char *rewrite_options_text(struct context *ctx, const struct rewrite_options *options);

#endif
