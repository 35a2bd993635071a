/* Which global each reference moves with, and which globals may move at all. docs/ownership.md
 * explains the reasoning. */
#ifndef ANALYZE_OWNERS_OWNERSHIP_H
#define ANALYZE_OWNERS_OWNERSHIP_H

#include "analyze/known/data_scan.h"
#include "analyze/known/sanitizer.h"
#include "analyze/owners/constraints.h"
#include "analyze/refs/hilo.h"

/* What ownership is decided from, besides the code. */
struct evidence {
    struct found_references references;
    half_vec halves;
    struct sanitized sanitized;
    struct data_scan scan;
};

struct ownership {
    reference_vec references; /* Those that may be patched, with their owners. */
    struct constraints constraints;
};

struct ownership find_ownership(const struct code *code, const struct evidence *evidence);

#endif
