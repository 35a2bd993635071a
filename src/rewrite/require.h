/* --require: the globals that the user needs protected. */
#ifndef REWRITE_REQUIRE_H
#define REWRITE_REQUIRE_H

#include "layout/protection.h"

/* A --require pattern that is not met: by one global, or, with NONE, because none matches. */
struct unmet_requirement {
    const char *pattern;
    uint32_t object;
    uint32_t unchecked_use; /* If the global is protected: the instruction at fault. Else NONE. */
};
typedef VEC(struct unmet_requirement) unmet_vec;

/* `patterns` is NULL-terminated, or NULL. `needs_checks` unless the runtime finds errors without
 * them. */
unmet_vec check_requirements(const struct program *program, const struct protection *protection,
                             const char *const *patterns, bool needs_checks);

#endif
