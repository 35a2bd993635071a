/* Which registers and flags are live. */
#ifndef ANALYZE_CODE_LIVENESS_H
#define ANALYZE_CODE_LIVENESS_H

#include "analyze/code/code.h"

/* Returns what is live at the end of each block. */
const regset *find_liveness(struct context *ctx, const struct code *code);

/* What is live at the start of a block, given what is live at its end. */
regset live_into(const struct code *code, const struct block *block, regset live_out);
/* What is live before an instruction, given what is live after it. */
regset live_before(const struct insn *insn, regset live_after);

#endif
