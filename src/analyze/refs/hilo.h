/* Addresses that are split over two instructions: a high half and a low half. */
#ifndef ANALYZE_REFS_HILO_H
#define ANALYZE_REFS_HILO_H

#include "analyze/refs/references.h"

/* One of the instructions that an address is split over. */
struct half {
    uint64_t site, target;
    struct scope scope;
    uint32_t insn; /* NONE if no instruction there holds the address. */
    uint32_t family, owner;
    bool is_high, is_short;
};
typedef VEC(struct half) half_vec;

/* Gives each such instruction the whole address as its target, and lists them in no order. */
half_vec complete_halves(struct code *code);
/* Gives the references of low halves the scopes that their relocations have. */
void scope_low_halves(const half_vec *halves, reference_vec *references);

/* NULL for a high half, and for a low one that may not be patched. */
const struct reference *reference_of_half(const reference_vec *references, const struct half *half);

#endif
