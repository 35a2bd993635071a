/* Early code: IFUNC resolvers and whatever they may call. The dynamic loader runs it while it
 * relocates the file, so before the runtime has started. The hooks that give ASan its options are
 * early too. */
#ifndef ANALYZE_KNOWN_IFUNC_H
#define ANALYZE_KNOWN_IFUNC_H

#include "analyze/refs/references.h"

/* By function: whether it is early. */
const bool *find_early_code(const struct code *code, const reference_vec *references);

#endif
