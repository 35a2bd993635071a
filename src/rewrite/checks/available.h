/* What earlier checks have proved at each block, so that a later one can be left out. A fact holds
 * until a register in its address changes, or a call gives the memory a chance to be freed. Losing
 * a fact costs a check; none can cause a report. */
#ifndef REWRITE_CHECKS_AVAILABLE_H
#define REWRITE_CHECKS_AVAILABLE_H

#include "rewrite/base/operands.h"

enum {
    FACT_LIMIT = 6
};

/* An access at this address was checked. */
struct fact {
    int32_t displacement;
    uint8_t base, index;
    uint8_t scale, size;
    bool writes;
};

struct facts {
    regset stack; /* Registers that point into the stack, which has no redzones of ours. */
    uint8_t count;
    struct fact at[FACT_LIMIT]; /* Oldest first. */
};

/* Returns the facts on entry to each block. `is_wanted` says, by instruction, which accesses are
 * checked unless a fact covers them. */
const struct facts *facts_find(struct context *ctx, const struct patched_operands *operands,
                               const bool *is_wanted);

/* Whether an instruction's access needs no check. */
bool facts_cover(const struct facts *facts, const struct insn *insn);
/* Steps over one instruction. */
void facts_step(struct facts *facts, const struct abi *abi, const struct insn *insn,
                bool is_wanted);

#endif
