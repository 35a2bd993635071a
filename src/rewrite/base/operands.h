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

/* An instruction as it is in the output. */
static inline struct insn *patched_insn(const struct patched_operands *operands, uint32_t index,
                                        struct insn *to)
{
    const uint32_t number = operands->insns.count ? operands->number_of[index] : 0;
    if (!number)
        return insns_unpack(&operands->program->code->insns, index, to);
    *to = operands->insns.at[number - 1];
    return to;
}

/* The same as a pointer, as from INSN(). */
#define PATCHED(operands, index) \
    ((const struct insn *)patched_insn(operands, index, &(struct insn){0}))

#endif
