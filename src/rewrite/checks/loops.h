/* Counted loops of one block. On entry the runtime tests the whole range of each access that steps
 * through memory, and a gate then skips their checks. If a range is not clearly valid, or the loop
 * is short, the checks run on every trip. So a report still comes from the access that earns it. */
#ifndef REWRITE_CHECKS_LOOPS_H
#define REWRITE_CHECKS_LOOPS_H

#include "rewrite/checks/place.h"

/* If `block` is such a loop, adds its gate to its sites, which run from `first` to the end of
 * `sites`, and moves behind it those that it can skip. `live` is at the block's start. */
void gate_loop(struct context *ctx, const struct patched_operands *operands,
               const struct bounds *bounds, const struct block *block, regset live, site_vec *sites,
               size_t first);

/* Appends a struct runtime_loop for each gate to the runtime's image, and leaves its offset in the
 * site's displacement. Then appends the code that admits those loops, and returns where that lies.
 */
struct extent describe_loops(const struct patched_operands *operands, const struct bounds *bounds,
                             const struct check_setup *setup, site_vec *sites, struct buffer *head);

#endif
