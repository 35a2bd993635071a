/* What the passes of a repair share. They read only the input, and plan edits to a copy of it. */
#ifndef REPAIR_EDITS_H
#define REPAIR_EDITS_H

#include "arch/arch.h"
#include "records/asan.h"
#include "repair/repair.h"

struct repair_edit {
    uint64_t offset, size;
    const uint8_t *bytes;
};

/* A field of code or data whose target moves by `distance`. */
struct retarget {
    uint64_t place;
    int64_t distance;
};

struct repair {
    struct context *ctx;
    struct image *image;
    const struct binary *binary;
    const struct arch *arch;
    records_vec padded;
    asan_global_vec globals;
    reloc_vec link_relocs; /* Kept by --emit-relocs for loaded sections, by address. */
    VEC(struct retarget) retargets;
    VEC(struct repair_edit) edits; /* Later ones win. */
    struct repair_result *result;
};

enum destination_kind {
    DESTINATION_STAYS,
    DESTINATION_MOVES,
    DESTINATION_PADDING,
    DESTINATION_END, /* Of a section that programs walk to its end; also what follows it. */
};

/* What packing does to an address. */
struct destination {
    enum destination_kind kind;
    uint64_t address;              /* The new one. */
    const struct records *records; /* NULL for an address outside every padded section. */
    size_t record;                 /* For DESTINATION_MOVES. */
    bool at_record_start;
};

struct destination repair_locate(const struct repair *repair, uint64_t address);
/* The new address of anything in a section or at its end; padding goes to the next record. */
uint64_t repair_packed(const struct records *records, uint64_t address);
/* The section that starts exactly where a padded one ends, or NULL. */
const struct section *repair_successor(const struct repair *repair, const struct records *records);

/* Whether the linker kept a relocation for a field, which proves that it holds an address. */
bool repair_is_link_address(const struct repair *repair, uint64_t place);

void repair_edit(struct repair *repair, uint64_t offset, const void *bytes, uint64_t size);
void repair_edit_word(struct repair *repair, uint64_t offset, uint64_t value);
/* Writes the word that the input has at `address`, wherever packing puts it. */
void repair_edit_slot(struct repair *repair, uint64_t address, uint64_t value);
void repair_note(struct repair *repair, enum repair_change_kind kind, uint64_t address,
                 uint64_t from, uint64_t to, const char *name);

/* Fails with "FILE: cannot repair SECTION: WHY; REMEDY". */
int repair_refuse(const struct repair *repair, const struct records *records, const char *why);
/* The same, for a `what` at `place` that points to `target` and `is` something. */
int repair_refuse_reference(const struct repair *repair, const struct records *records,
                            const char *what, uint64_t place, uint64_t target, const char *is);

/* Reasons that both code and data give. */
#define POINTS_INTO_PADDING "lies in the padding between records"
#define MAY_BE_NEXT_SECTION "may mean the end of the records or the start of the next section"
#define MAY_BE_A_NUMBER \
    "may be a mere number, as the file was linked without -pie or -Wl,--emit-relocs"

/* The passes. */
int repair_code(struct repair *repair);
int repair_pointers(struct repair *repair);
int repair_relr(struct repair *repair);
int repair_descriptors(struct repair *repair);
void repair_symbols(struct repair *repair);
int repair_read_link_relocs(struct repair *repair);
int repair_link_relocs(struct repair *repair);

/* Where a symbol stands after packing. */
uint64_t repair_symbol_value(const struct repair *repair, const struct symbol *symbol);

#endif
