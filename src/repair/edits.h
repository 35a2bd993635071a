/* What the passes of a repair share. They read only the input, and plan edits to a copy of it. */
#ifndef REPAIR_EDITS_H
#define REPAIR_EDITS_H

#include "arch/arch.h"
#include "records/asan.h"
#include "repair/repair.h"

enum {
    WORD = 8,
};

struct repair_edit {
    uint64_t offset, size;
    const uint8_t *bytes;
};

/* A field of code or data whose target moves by `distance`. */
struct retarget {
    uint64_t place;
    int64_t distance;
};

struct repair;

/* What differs between formats, in the order in which it is called. */
struct repair_format {
    const char *fixed_by; /* How a file comes to hold pointers that nothing marks as such. */
    /* Refuses what cannot be repaired, and fills in the second part of struct repair. */
    int (*open)(struct repair *repair);
    /* Makes the loader's tables follow the records, and the pointers that they list. */
    int (*relocate)(struct repair *repair);
    /* Updates what describes the records, such as section headers and symbols. */
    int (*describe)(struct repair *repair);
    /* Plans the edits that depend on all the others, which `draft` holds. May be NULL. */
    void (*seal)(struct repair *repair, const struct file *draft);
    /* NULL for ELF, whose relocations `verify` reads. */
    int (*read_fixups)(const struct binary *binary, fixup_vec *fixups);
};
extern const struct repair_format repair_elf, repair_pe, repair_macho;

/* The repair of one binary. */
struct repair {
    struct context *ctx;
    const struct repair_request *request;
    const struct binary *binary;
    const struct repair_format *format;
    const struct arch *arch;
    records_vec padded;
    asan_global_vec globals;

    region_vec code, data;       /* The sections that may refer to a record. */
    address_vec function_starts; /* As many as the file tells. */
    bool is_fixed;               /* It is loaded at one address, so pointers are not relocated. */
    uint64_t got;                /* What the large code model counts from, or 0. */
    reloc_vec link_relocs;       /* Kept by --emit-relocs for loaded sections, by address. */
    void *own;                   /* The back end's. */

    address_vec got_targets; /* The file's own addresses in its GOT, before any is followed. */
    address_vec slots;       /* What the loader fills, in the input. */
    fixup_vec fixups;        /* What `read_fixups` must find in the output. */
    VEC(struct retarget) retargets;
    VEC(struct repair_edit) edits; /* Later ones win. */
    uint64_t dropped;              /* Bytes at the end of the file. */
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

static inline uint64_t repair_packed_size(const struct records *records)
{
    return records->offsets.count * records->size;
}

static inline uint64_t repair_packed_align(const struct records *records)
{
    return MIN(records->section->align, records->size & -records->size);
}

/* The section that starts exactly where a padded one ends, or NULL. */
const struct region *repair_successor(const struct repair *repair, const struct records *records);

/* Whether the linker kept a relocation for a field, which proves that it holds an address. */
bool repair_is_link_address(const struct repair *repair, uint64_t place);

/* The offset counts from the start of the file. */
void repair_edit(struct repair *repair, uint64_t offset, const void *bytes, uint64_t size);
/* This one counts from the start of the binary. */
void repair_edit_field(struct repair *repair, uint64_t offset, size_t width, uint64_t value);
/* Writes over bytes of the input that the caller has in hand. */
void repair_edit_bytes(struct repair *repair, const uint8_t *old, const void *bytes, uint64_t size);
/* Writes the field that the input has at `address`, wherever packing puts it. */
void repair_edit_slot(struct repair *repair, uint64_t address, size_t width, uint64_t value);
void repair_note(struct repair *repair, enum repair_change_kind kind, uint64_t address,
                 uint64_t from, uint64_t to, const char *name);

/* Fails with "FILE: CAUSE_AND_REMEDY". */
int repair_unsupported(const struct repair *repair, const char *cause_and_remedy);
/* For a file that somebody signed: fails unless the user lets the signature go. */
int repair_drop_signature(struct repair *repair, enum repair_signature outcome);
/* Fails with "FILE: cannot repair SECTION: WHY; REMEDY". */
int repair_refuse(const struct repair *repair, const struct records *records, const char *why);
/* The same, for a `what` at `place` that points to `target` and `is` something. */
int repair_refuse_reference(const struct repair *repair, const struct records *records,
                            const char *what, uint64_t place, uint64_t target, const char *is);

/* Reasons that both code and data give. */
#define POINTS_INTO_PADDING "lies in the padding between records"
#define MAY_BE_NEXT_SECTION "may mean the end of the records or the start of the next section"
const char *repair_may_be_a_number(const struct repair *repair);

/* pointers.c */
/* Yields where a pointer must lead after packing, and lists the change. */
int repair_follow_pointer(struct repair *repair, uint64_t place, uint64_t old, uint64_t *target);
/* Yields where a slot that the loader fills by `table` will lie, and lists the change. */
int repair_move_slot(struct repair *repair, uint64_t place, uint64_t target, const char *table,
                     uint64_t *new_place);
/* Does both for every fixup, stores the new pointers, and fills in `fixups`. `moved` gets a section
 * in which a slot moved, or NULL. */
int repair_fixups(struct repair *repair, const char *table, const struct records **moved);
int repair_words(struct repair *repair);
int repair_descriptors(struct repair *repair);

int repair_code(struct repair *repair);
/* After repair_code(): how a field was retargeted, or NULL. */
const struct retarget *repair_retarget_at(const struct repair *repair, uint64_t place);

int repair_find_offsets(const struct repair *repair);

#endif
