/* What parts.c and pairs.c share. */
#ifndef ANALYZE_REFS_HILO_H
#define ANALYZE_REFS_HILO_H

#include "analyze/program.h"

/* NULL for a high part, and for a low one that may not be patched. */
struct reference *reference_of_part(const struct program *program, const struct part *part);

/* The globals that must all move by one distance, or else all stay. */
struct bond {
    uint32_t first, last; /* NONE while it has no object. */
    bool has_fixed_member;
};
#define EMPTY_BOND ((struct bond){NONE, NONE, false})

/* NONE stands for something that does not move. */
void bond_add(struct bond *bond, uint32_t object);
/* Joins the objects for one reason, or pins them for the other. */
void bond_settle(struct program *program, struct bond bond, enum reason joined, enum reason pinned,
                 uint64_t site);

#endif
