/* Split addresses in a file with no relocations, found by following each high half's register. */
#ifndef REPAIR_HILO_H
#define REPAIR_HILO_H

#include "arch/arch.h"
#include "support/vec.h"

struct pair {
    uint32_t high, low; /* Indices of instructions. */
    uint64_t address;
    bool is_sure; /* If not, the page went out of sight, and may have come back here. */
};
typedef VEC(struct pair) pair_vec;

/* In one function's instructions, which are in address order. Sorted by low half. */
pair_vec find_pairs(struct context *ctx, const struct arch *arch, const struct insn *insns,
                    uint32_t count);

#endif
