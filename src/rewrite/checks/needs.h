/* Which accesses need a check. */
#ifndef REWRITE_CHECKS_NEEDS_H
#define REWRITE_CHECKS_NEEDS_H

#include "layout/bounds.h"
#include "rewrite/base/options.h"
#include "rewrite/checks/available.h"

/* Returns an enum need for each instruction. */
const uint8_t *find_needs(struct context *ctx, const struct patched_operands *operands,
                          const struct bounds *bounds, const struct rewrite_options *options);

#endif
