/* The steps of find_ownership(), in order. */
#ifndef ANALYZE_OWNERS_STEPS_H
#define ANALYZE_OWNERS_STEPS_H

#include "analyze/owners/ownership.h"

/* hazards.c */
void pin_by_kind(const struct code *code, struct constraints *constraints);
void pin_unpatchable_targets(const struct found_references *found, struct constraints *constraints);
void pin_sanitized(const struct code *code, struct constraints *constraints,
                   const struct sanitized *sanitized);
void pin_hazards(const struct code *code, struct constraints *constraints, struct data_scan scan);

/* unreached.c */
void pin_targets_of_unreached_bytes(const struct code *code, const reference_vec *references,
                                    struct constraints *constraints);
bool reference_is_patchable(const struct code *code, const struct reference *reference);
/* A copy without the references that stand in such bytes. */
reference_vec patchable_references(const struct code *code, const reference_vec *references);

/* owners.c: sets the owner of each of `references`, the patchable ones of `all`, and constrains the
 * globals that leave a choice. */
void assign_owners(const struct code *code, const reference_vec *all, reference_vec *references,
                   struct constraints *constraints);

/* hilo_pairs.c: returns a copy of the halves with their owners. */
half_vec pair_halves(const struct code *code, const reference_vec *references,
                     struct constraints *constraints, const half_vec *found);
/* A high half becomes a reference only once it has an owner. */
void add_high_references(const struct code *code, const half_vec *halves,
                         reference_vec *references);

#endif
