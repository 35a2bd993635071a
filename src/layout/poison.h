/* The bytes of the input's own sections that can be poisoned where they lie. */
#ifndef LAYOUT_POISON_H
#define LAYOUT_POISON_H

#include "layout/protection.h"

/* Gives globals that stay in place the free bytes after them, and lists the rest of what moved
 * globals left. `unproven` holds the addresses in use that may mean unnamed data, sorted. With
 * `lends`, a neighbour that only direct accesses reach counts as free. */
void find_free_redzones(struct context *ctx, const struct plan *plan, const address_vec *unproven,
                        bool lends, struct protection *protection);

#endif
