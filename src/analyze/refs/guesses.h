/* Addresses that no relocation vouches for. They show what may be reached, and are never patched.
 */
#ifndef ANALYZE_REFS_GUESSES_H
#define ANALYZE_REFS_GUESSES_H

#include "analyze/refs/references.h"

/* Adds each number in position-dependent code or data that lies among the file's sections. */
void guess_absolute_references(struct context *ctx, const struct code *code,
                               reference_vec *references);

#endif
