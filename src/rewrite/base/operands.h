/* The instructions whose operands follow moved globals. The program keeps them as they were
 * decoded, so whoever emits code or checks an address reads instructions through this. */
#ifndef REWRITE_BASE_OPERANDS_H
#define REWRITE_BASE_OPERANDS_H

#include "analyze/program.h"

struct patched_operands {
    const struct program *program;
    uint32_t *number_of; /* By instruction: its place in `insns`, from 1; or 0 if unchanged. */
    VEC(struct insn) insns;
};

/* An instruction as it is in the output. Its neighbours in memory are not those in the code. */
static inline const struct insn *patched_insn(const struct patched_operands *operands,
                                              uint32_t index)
{
    uint32_t number = operands->number_of[index];
    return number ? &operands->insns.at[number - 1] : &operands->program->code->insns.at[index];
}

#endif
