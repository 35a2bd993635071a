/* Which checks an earlier one makes needless. What a check has proved holds until a register in its
 * address changes, or a call gives the memory a chance to be freed. Losing such a fact costs a
 * check; none can cause a report. */
#ifndef REWRITE_CHECKS_AVAILABLE_H
#define REWRITE_CHECKS_AVAILABLE_H

#include "rewrite/base/operands.h"

enum need {
    NEED_NONE,
    NEED_CHECK,
    NEED_COVERED,
    /* It is covered wherever a jump leads to its block, as an invariant one at a loop's head is. */
    NEED_ON_FALLING_IN,
};

/* Lowers each NEED_CHECK in `needs`, which is by instruction, as far as it can. Without
 * `remembers`, only accesses to the stack are covered. */
void lower_needs(const struct patched_operands *operands, bool remembers, uint8_t *needs);

#endif
