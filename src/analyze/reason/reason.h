/* Why a global is grouped or stays in place, or a function left unchecked. */
#ifndef ANALYZE_REASON_REASON_H
#define ANALYZE_REASON_REASON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum reason {
    REASON_NONE,

    REASON_AT_BOUNDARY,
    REASON_USED_ACROSS,
    REASON_SHARED_SECTION,
    REASON_ANCHOR,
    REASON_ANCHOR_PINNED,
    REASON_MAYBE_UNNAMED,
    REASON_UNPROVEN,
    REASON_PINNED_GROUP,
    REASON_UNREACHED_BYTES,
    REASON_RELATIVE_OFFSET,
    REASON_UNWIND_TABLES,
    REASON_SEMAPHORE,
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
    REASON_MAYBE_DATA,
    REASON_MAYBE_COPIED,
    REASON_READS_OWN_ADDRESS,
    REASON_ADDRESS_RECORDED,
    REASON_ODD_UNWIND,
    REASON_STRING_FUNCTION,
    REASON_SCALABLE,
    REASON_LOST_SWITCH,

    REASON_COUNT,
};

typedef uint64_t reason_set;
#define REASON_BIT(reason) ((reason_set)1 << (reason))

/* Decisions rest on `all`. The other members describe the one reason that is shown. */
struct doubt {
    enum reason reason;
    uint64_t site;      /* The instruction or pointer that raised it, or 0. */
    const char *detail; /* Replaces the reason's general text, or NULL. */
    reason_set all;
};

struct reason_text {
    const char *code; /* Stable, for scripts. */
    const char *text;
    const char *remedy; /* NULL when no flag helps. */
};

const struct reason_text *reason_text(enum reason reason);

static inline bool doubt_has(const struct doubt *doubt, enum reason reason)
{
    return doubt->all & REASON_BIT(reason);
}

/* The first reason given is the one that is shown. */
static inline void doubt_raise(struct doubt *doubt, enum reason reason, uint64_t site)
{
    if (!doubt->all)
        *doubt = (struct doubt){reason, site, NULL, 0};
    doubt->all |= REASON_BIT(reason);
}

/* For a reason that is shown in place of any earlier one. */
static inline void doubt_raise_first(struct doubt *doubt, enum reason reason, const char *detail)
{
    *doubt = (struct doubt){reason, 0, detail, doubt->all | REASON_BIT(reason)};
}

/* For what the user asked for: while that stands, no other reason's remedy would help. */
static inline void doubt_raise_for_option(struct doubt *doubt, enum reason reason,
                                          const char *detail)
{
    if (!doubt->all || reason_text(doubt->reason)->remedy)
        doubt_raise_first(doubt, reason, detail);
    doubt->all |= REASON_BIT(reason);
}

#endif
