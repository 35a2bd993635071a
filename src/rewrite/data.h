/* Moving the globals, and making every reference follow its owner. */
#ifndef REWRITE_DATA_H
#define REWRITE_DATA_H

#include "records/claims.h"
#include "rewrite/code/copies.h"

/* Adds an area to the open segment, and records its address in the plan. */
void add_area(struct draft *draft, struct plan *plan, enum area_kind kind);

/* Edits the original code, and gives the instructions as they then read. */
int patch_instructions(struct draft *draft, const struct plan *plan,
                       struct patched_operands *operands);
/* Edits the slots in data, and gives the dynamic relocations as they then are. */
int patch_pointers(struct draft *draft, const struct plan *plan, const struct copies *copies,
                   reloc_vec *relocs);

/* Fills in the operands and pointers that a verifier is to be told of. */
void claim_references(struct context *ctx, const struct draft *draft, const struct plan *plan,
                      struct claims *claims);

/* Copies the moved globals to their areas. */
void fill_areas(struct draft *draft, const struct plan *plan);

/* An address follows a table that moves only if a symbol or a relocation shows what it means. So
 * notes stay where an address without either leads into them, and a file in which one leads to a
 * moved dynamic section is refused. */
bool may_read_notes_unseen(const struct program *program);
int check_dynamic_readers(const struct draft *draft, const struct program *program);

#endif
