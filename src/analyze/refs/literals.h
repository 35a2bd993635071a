/* String literals and other unnamed constants, where the link gives their extents. */
#ifndef ANALYZE_REFS_LITERALS_H
#define ANALYZE_REFS_LITERALS_H

#include "analyze/refs/references.h"

/* The code's objects, with the literals among them. Jump tables must have been found. */
struct objects objects_with_literals(const struct code *code, const reference_vec *references);

#endif
