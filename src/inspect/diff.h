/* How two layouts differ. */
#ifndef INSPECT_DIFF_H
#define INSPECT_DIFF_H

#include "inspect/layout.h"
#include "inspect/match.h"

/* The bits of pair.changes. */
enum change {
    CHANGE_ADDED = 1 << 0,
    CHANGE_REMOVED = 1 << 1,
    CHANGE_STRIDE = 1 << 2,
    CHANGE_MOVED = 1 << 3,
    CHANGE_CARRIED = 1 << 4, /* A global kept its offset in a section that moved. */
    CHANGE_RESIZED = 1 << 5,
    CHANGE_REALIGNED = 1 << 6,
    CHANGE_PERMISSIONS = 1 << 7,
    CHANGE_REDZONE = 1 << 8,
    CHANGE_CONTENT = 1 << 9,
    CHANGE_POINTERS = 1 << 10, /* The content differs only in relocated pointers. */
};
enum {
    CHANGE_KINDS = 11
};

struct stride_change {
    const struct layout_section *old, *new; /* `old` is NULL for a section that arrives padded. */
    bool breaks_abi;                        /* False when padded records became packed. */
};

struct size_change {
    const struct layout_range *section; /* NULL for the bytes outside every section. */
    int64_t file, memory;
};

struct diff {
    const struct layout *old, *new;
    bool globals_compared;
    bool only_shared_globals; /* The symbol tables are of two kinds, so no pair lacks a side. */
    bool exports_compared, soname_changed;
    pair_vec segments, sections, globals, devices, exports; /* Unchanged pairs too. */
    VEC(struct stride_change) strides;                      /* ABI breaks first. */
    VEC(struct size_change) sizes; /* Largest first; they add up to `total`. */
    struct size_change total;
    size_t abi_breaks;  /* Of strides and of exports. */
    size_t differences; /* 0 only if the files are equal. */
};

struct diff *diff_layouts(struct context *ctx, const struct layout *old, const struct layout *new);

/* The name of bit `index` of pair.changes, as JSON spells it. */
const char *change_name(unsigned index);

/* How many pairs have any of these changes. */
size_t pairs_count(const pair_vec *pairs, unsigned changes);

/* Whether a pair of sections is one whose layout matters, and at most its pointers changed. */
bool section_was_kept(const struct pair *pair);

/* Whether a pair of sections has padded records, spaced as they were before. */
bool section_stayed_padded(const struct pair *pair);

static inline bool export_breaks_abi(const struct pair *pair)
{
    return pair->changes & (CHANGE_REMOVED | CHANGE_RESIZED);
}

static inline int64_t size_delta(uint64_t old, uint64_t new)
{
    return (int64_t)(new - old);
}

#endif
