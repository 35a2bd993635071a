/* What the steps that deal with code without unwind records share. */
#ifndef ANALYZE_GRAPH_INFER_H
#define ANALYZE_GRAPH_INFER_H

#include "analyze/code/code.h"

/* Adds the places at which the loader enters the file. */
void add_header_entries(struct context *ctx, const struct image *image, address_vec *to);

/* Data seldom reads as a jump of this length that lands in code. */
static inline bool is_far_transfer(const struct insn *insn)
{
    return insn->flow == FLOW_CALL || (insn->flow == FLOW_JUMP && insn->length >= sizeof(int32_t));
}

#endif
