/* A check computes in a register that the program no longer needs. A debugger may still look for a
 * variable there, so this tells where in the copies a register may hold what a check left. */
#ifndef REWRITE_DWARF_CLOBBERS_H
#define REWRITE_DWARF_CLOBBERS_H

#include "rewrite/code/address_map.h"

typedef VEC(struct code_range) code_range_vec;

struct spoiled {
    code_range_vec of[REGISTER_COUNT]; /* By address in the output. */
    struct key_index ends[REGISTER_COUNT];
};

struct spoiled *find_spoiled(struct context *ctx, const struct copies *copies);

/* Takes from a range of the output the next stretch in which none of the registers is spoiled. */
bool spoiled_next_gap(const struct spoiled *spoiled, regset registers, struct code_range *rest,
                      struct code_range *gap);

#endif
