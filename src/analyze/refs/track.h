/* Follows an address forward from the instruction that takes it, to see whether it serves as a jump
 * table, a table of offsets or data. The search is bounded, and may miss a use. */
#ifndef ANALYZE_REFS_TRACK_H
#define ANALYZE_REFS_TRACK_H

#include "analyze/refs/references.h"

struct uses {
    bool is_read;           /* Memory is accessed through it. */
    bool is_indexed;        /* And with an index added. */
    bool is_relative_table; /* A 32-bit value read through it is added to it. */
    unsigned jump_count;
    uint32_t jumps[4]; /* The blocks that jump to it plus an index. */
};

/* How many instructions a search may visit. */
enum track_budget {
    TRACK_BRIEFLY = 60,
    TRACK_NEARBY = 400,
    TRACK_WHOLE_FUNCTION = 20000,
};

struct tracker;

struct tracker *tracker_new(struct context *ctx, const struct code *code);
struct uses track_reference(struct tracker *tracker, const struct reference *reference,
                            enum track_budget budget);

#endif
