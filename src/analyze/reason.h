/* Why a global is grouped, pinned or inferred, or a function left unchecked. */
#ifndef ANALYZE_REASON_H
#define ANALYZE_REASON_H

#include <stddef.h>
#include <stdint.h>

enum reason {
    REASON_NONE,

    REASON_AT_BOUNDARY,
    REASON_NEAR_OBJECTS,
    REASON_USED_ACROSS,
    REASON_ANCHOR,
    REASON_ANCHOR_PINNED,
    REASON_MAYBE_UNNAMED,
    REASON_FAR_BASE,
    REASON_UNPROVEN,
    REASON_PINNED_GROUP,
    REASON_UNREACHED_BYTES,
    REASON_RELATIVE_OFFSET,
    REASON_UNWIND_TABLES,
    REASON_COMPILER_MADE,
    REASON_STRING_TAIL,
    REASON_OVERLAPPED,
    REASON_KEPT_SECTION,
    REASON_USER_KEPT_SECTION,
    REASON_DATA_SCAN,
    REASON_TOO_LARGE,
    REASON_NOT_ADDRESSED,
    REASON_READ_EARLY,

    REASON_IGNORE_LIST,
    REASON_HAS_ASAN,
    REASON_SANITIZER_RUNTIME,

    REASON_NO_CHECKS,
    REASON_IRREGULAR,
    REASON_READS_OWN_ADDRESS,
    REASON_ADDRESS_RECORDED,
    REASON_ODD_UNWIND,
    REASON_STRING_FUNCTION,
    REASON_SCALABLE,

    REASON_COUNT,
};

struct doubt {
    enum reason reason;
    uint64_t site;      /* The instruction or pointer that raised it, or 0. */
    const char *detail; /* Replaces the reason's general text, or NULL. */
};

struct reason_text {
    const char *code; /* Stable, for scripts. */
    const char *text;
    const char *remedy; /* NULL when no flag helps. */
};

const struct reason_text *reason_text(enum reason reason);

/* The first reason given is the one that is kept. */
static inline void doubt_raise(struct doubt *doubt, enum reason reason, uint64_t site)
{
    if (!doubt->reason)
        *doubt = (struct doubt){reason, site, NULL};
}

#endif
