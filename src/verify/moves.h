/* How far the original's data moved, and what its linker recorded of who refers to it. */
#ifndef VERIFY_MOVES_H
#define VERIFY_MOVES_H

#include "arch/arch.h"
#include "records/note.h"

/* A relocation that --emit-relocs kept, and that concerns a moved global or names a global. */
struct link_record {
    uint64_t site;
    uint64_t target; /* Symbol plus addend. */
    uint64_t shift;  /* Of the global that it names. */
    struct reloc_form form;
    bool names_global;
};

struct moves {
    VEC(struct manifest_entry) globals; /* By origin. */
    address_vec shifts;                 /* Of all globals and of the loader's tables; sorted. */
    VEC(struct link_record) records;    /* By site. */
};

int find_moves(struct context *ctx, const struct image *image, const struct manifest *manifest,
               struct image *original, struct moves *moves);

/* How far the byte at an address of the original moved, as part of a global. */
uint64_t shift_of_byte(const struct moves *moves, uint64_t address);
/* The record for a field that means `target`, or NULL. */
const struct link_record *link_record_at(const struct moves *moves, uint64_t site, uint64_t target);
/* Whether anything moved that far. */
bool is_known_shift(const struct moves *moves, uint64_t shift);

/* How far a PC-relative operand may lie past its relocation's target: x86-64 counts from the end of
 * the instruction, and a relocation from its field. */
#define LONGEST_OPERAND_BIAS 8

#endif
