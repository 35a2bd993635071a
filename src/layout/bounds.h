/* The checks that compare an address with the bounds of a global. runtime/bounds.c has the policy
 * by which they report or give way. */
#ifndef LAYOUT_BOUNDS_H
#define LAYOUT_BOUNDS_H

#include "layout/protection.h"
#include "runtime/abi.h"

struct bounded_access {
    uint64_t insn;
    uint32_t reference; /* NONE for one that derives from a pointer, or from the thread's. */
};

/* The numbers of the checks: a root's is its index in `roots`, and the accesses' follow. */
struct bounds {
    VEC(struct pointer_root) roots; /* By instruction, and there those that jumps skip first. */
    VEC(struct bounded_access) accesses; /* By instruction. */
    VEC(struct bounds_check)
    checks; /* By number. A `global` is an object or a thread-local here. */
    index_vec links;
    address_vec thread_calls; /* Instructions that may pass a thread-local global on; sorted. */
};

struct bounds plan_bounds(struct context *ctx, const struct plan *plan,
                          const struct protection *protection, const struct provenance *provenance,
                          const struct protection_options *options);

#endif
