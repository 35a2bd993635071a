/* Leads USDT probes to the copies. */
#ifndef REWRITE_CODE_PROBES_H
#define REWRITE_CODE_PROBES_H

#include "rewrite/code/copies.h"

/* Writes their notes anew. The trampolines must be in place. */
void move_probes(struct draft *draft, const struct copies *copies);

#endif
