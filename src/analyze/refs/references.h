/* Every address that code or data holds, with whatever the linker recorded of its meaning. */
#ifndef ANALYZE_REFS_REFERENCES_H
#define ANALYZE_REFS_REFERENCES_H

#include "analyze/code/code.h"

enum reference_kind {
    REFERENCE_ACCESS,  /* An instruction reads or writes at the address. */
    REFERENCE_ADDRESS, /* An instruction takes the address. */
    REFERENCE_POINTER, /* A slot in data holds it. */
};

/* The addresses that a reference's symbol or input section spans. */
enum scope_kind {
    SCOPE_UNKNOWN,
    SCOPE_OUTPUT_SECTION, /* From a section symbol, which assemblers use for statics. */
    SCOPE_INPUT_SECTION,
    SCOPE_SYMBOL,
};

struct scope {
    uint64_t start, end;
    enum scope_kind kind;
};

struct reference {
    uint64_t site; /* The instruction or the slot. */
    uint64_t target;
    struct scope scope;
    uint32_t insn;   /* NONE for a pointer. */
    uint32_t reloc;  /* A pointer's dynamic relocation, or NONE. */
    uint32_t owner;  /* The object that it is proven to move with, or NONE. */
    uint8_t kind;    /* enum reference_kind */
    uint8_t field;   /* enum field, or a pointer's width. */
    bool is_label;   /* A pointer that may go straight to the checked copy of its target. */
    bool is_guessed; /* It may be a mere number, or half of another address. Never patched. */
};
typedef VEC(struct reference) reference_vec; /* By site. */

/* Addresses that something at `site` refers to in a form that cannot be patched. */
struct unpatchable {
    struct extent targets;
    uint64_t site;
    enum reason reason;
};

struct found_references {
    reference_vec all; /* None has an owner yet, and some lie in code that is never reached. */
    VEC(struct unpatchable) unpatchable;
};

/* The result is allocated from `ctx`. */
int find_references(struct context *ctx, const struct code *code, struct found_references *found);
/* Removes the first reference at each of `sites`, which are sorted. */
void drop_references_at(reference_vec *references, const address_vec *sites);
/* Sets `is_label`, from a finished graph. */
void mark_label_pointers(const struct code *code, reference_vec *references);

struct reference operand_reference(const struct code *code, uint32_t index, enum field field,
                                   uint64_t target);
void sort_references(reference_vec *references);
/* What the linker recorded of a relocated field that holds `target`. */
struct scope scope_of(const struct input *input, const struct reloc *reloc, uint64_t target);

#endif
