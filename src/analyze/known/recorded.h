/* Tables that name instructions by address, and would not know their copies: a collector's frame
 * table, fix-up tables, restartable sequences, and the sites that a program patches. */
#ifndef ANALYZE_KNOWN_RECORDED_H
#define ANALYZE_KNOWN_RECORDED_H

#include "analyze/refs/references.h"

/* By function: a place that records an address inside it, or 0. */
const uint64_t *find_recorded_addresses(struct context *ctx, const struct code *code,
                                        const reference_vec *references);

#endif
