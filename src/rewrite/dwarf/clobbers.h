/* A check computes in a register that the program no longer needs. A debugger may still look for a
 * variable there, so this tells where in the copies a register may hold what a check left. */
#ifndef REWRITE_DWARF_CLOBBERS_H
#define REWRITE_DWARF_CLOBBERS_H

#include "rewrite/code/address_map.h"

typedef VEC(struct code_range) code_range_vec;

struct clobbered {
    code_range_vec of[REGISTER_COUNT]; /* By address in the output. */
    struct key_index ends[REGISTER_COUNT];
};

struct clobbered *find_clobbered(struct context *ctx, const struct copies *copies);

/* Takes from a range of the output the next stretch in which none of the registers is clobbered. */
bool clobbered_next_gap(const struct clobbered *clobbered, regset registers,
                        struct code_range *rest, struct code_range *gap);

#endif
