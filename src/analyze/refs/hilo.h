/* What halves.c and pairs.c share. */
#ifndef ANALYZE_REFS_HILO_H
#define ANALYZE_REFS_HILO_H

#include "analyze/program.h"

/* NULL for a high half, and for a low one that may not be patched. */
struct reference *reference_of_half(const struct program *program, const struct half *half);

/* The globals that must all move by one distance, or else all stay. */
struct constraint_set {
    uint32_t first, last; /* NONE while it has no object. */
    bool has_fixed_member;
};
#define EMPTY_CONSTRAINT_SET ((struct constraint_set){NONE, NONE, false})

/* NONE stands for something that does not move. */
void constraint_set_add(struct constraint_set *set, uint32_t object);
/* Joins the objects for one reason, or pins them for the other. */
void constraint_set_settle(struct program *program, struct constraint_set set, enum reason joined,
                           enum reason pinned, uint64_t site);

#endif
