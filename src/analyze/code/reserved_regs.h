/* What the checks in a function may use, beyond what liveness can tell. */
#ifndef ANALYZE_CODE_RESERVED_REGS_H
#define ANALYZE_CODE_RESERVED_REGS_H

#include "analyze/code/code.h"

struct reserved_regs {
    regset registers;        /* Not to be changed even where they look dead. */
    bool has_free_slot;      /* The last word of the red zone. */
    bool has_slots_at_jumps; /* Its last two words, where a switch jumps. */
};

/* Returns one for each function, of which that of a family's head holds for the family. */
struct reserved_regs *find_reserved_regs(struct context *ctx, const struct code *code);

#endif
