#ifndef REWRITE_CLAIMS_H
#define REWRITE_CLAIMS_H

#include "rewrite/code/copies.h"

/* Adds the table of records/claims.h to the open segment. The runtime, which takes the first
 * `runtime_size` bytes of the copies' section, must be final. */
void add_claims(struct draft *draft, const struct plan *plan, const struct copies *copies);

#endif
