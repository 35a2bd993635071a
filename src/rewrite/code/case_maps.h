/* How a switch in a copy stays in the copy. It reads its original table and computes the address
 * of the original case, which a map then translates just before the jump. An address that no map
 * holds leads to the original code, so nothing rests on what was taken for a table. */
#ifndef REWRITE_CODE_CASE_MAPS_H
#define REWRITE_CODE_CASE_MAPS_H

#include "analyze/program.h"

/* It covers a stretch of code with one word for each byte, as struct lookup describes. */
struct case_map {
    uint64_t family;
    uint64_t first, last; /* Its lowest case and its highest. */
    uint64_t offset;      /* Among all maps. */
    size_t case_count;
};

struct planned_lookup {
    uint64_t jump;        /* The instruction that it precedes. */
    struct lookup lookup; /* Its `map` is an offset among all maps. */
};

struct case_maps {
    VEC(struct case_map) maps;          /* By family, then by address. */
    VEC(struct planned_lookup) lookups; /* By jump. */
    address_vec cases;                  /* Those of each map in turn. */
    address_vec lost; /* The jumps that may lead to a case in the original; sorted. */
    uint64_t size;
};

struct case_maps plan_case_maps(const struct program *program);

#endif
