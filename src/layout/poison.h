/* The bytes of the input's own sections that can be poisoned where they lie. */
#ifndef LAYOUT_POISON_H
#define LAYOUT_POISON_H

#include "layout/protection.h"

/* The addresses in use whose owners are not known; sorted. */
struct unproven_uses {
    address_vec all;
    /* Those of code whose source file may have lost its statics' symbols. */
    address_vec of_no_file;
};

/* Gives globals that stay in place the free bytes after them, and lists the rest of what moved
 * globals left. It does the same for the padding inside groups. With `lends`, a neighbour that only
 * direct accesses reach counts as free. */
void find_free_redzones(struct context *ctx, const struct plan *plan,
                        const struct unproven_uses *unproven, bool lends,
                        struct protection *protection);

#endif
