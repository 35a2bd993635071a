/* Looking back from an instruction for a range check on its index. */
#ifndef ANALYZE_BOUNDS_RANGE_CHECK_H
#define ANALYZE_BOUNDS_RANGE_CHECK_H

#include "analyze/program.h"

/* The least value that a range check allows a register before an instruction, or 0. It is a hint,
 * taken from the code that runs straight into the instruction. */
int64_t range_check_floor(const struct program *program, uint32_t insn, uint8_t number);

#endif
