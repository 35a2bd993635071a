/* Which registers and flags are live. */
#ifndef ANALYZE_CODE_LIVENESS_H
#define ANALYZE_CODE_LIVENESS_H

#include "analyze/code/code.h"

/* Returns what is live at the end of each block. */
const regset *find_liveness(struct context *ctx, const struct code *code);

/* What is live before an instruction, given what is live after it. */
static inline regset live_before(const struct insn *insn, regset live_after)
{
    return (live_after & ~insn->kills) | insn->reads;
}

/* What is live at the start of a block, given what is live at its end. */
static inline regset live_into(const struct code *code, const struct block *block, regset live_out)
{
    regset live = live_out;
    for (uint32_t i = block->first + block->count; i-- > block->first;)
        live = live_before(SHAPE(code, i), live);
    return live;
}

#endif
