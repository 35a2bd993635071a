/* What the pointer-sized slots of one section will hold once the file is loaded. */
#ifndef IMAGE_FIXUPS_H
#define IMAGE_FIXUPS_H

#include "image/binary.h"

enum pointer_kind {
    POINTER_NULL,        /* Zero, and nothing fills it in. */
    POINTER_LOCAL,       /* `target` is an address of this binary. */
    POINTER_UNRELOCATED, /* A number that the loader will not adjust, in a file that can move. */
    POINTER_UNKNOWN,     /* Filled in by another module, the linker, or a table we cannot read. */
};

struct pointer {
    uint64_t offset; /* Of the slot, in its section. */
    uint64_t target;
    enum pointer_kind kind;
};

struct pointers {
    const struct binary *binary;
    const struct region *section;
    VEC(struct pointer) relocated; /* By offset. */
    bool opaque;                   /* Some relocations are in a form that is not read. */
};

/* Streams the relocation tables, keeping only what applies to the section. */
int pointers_read(const struct binary *binary, const struct region *section,
                  struct pointers *pointers);
struct pointer pointers_at(const struct pointers *pointers, uint64_t offset);

/* An unsigned field of the section in the binary's byte order; 0 past the end. */
uint64_t pointers_field(const struct pointers *pointers, uint64_t offset, size_t width);

/* A slot that the loader of a PE or Mach-O binary fills. */
struct fixup {
    uint64_t address;
    uint64_t word;   /* As it is stored. */
    uint64_t target; /* Unless it is an import. */
    uint8_t width;
    bool is_import;
};
typedef VEC(struct fixup) fixup_vec;

/* By address; at one address, an import comes last. */
void fixups_sort(fixup_vec *fixups);

/* Decodes a slot of a Mach-O chain. Returns false for an import, or an unknown format. */
bool chained_target(const struct binary *binary, uint64_t slot, uint64_t *target);
/* False for the formats of chain that arm64e and kernels use. */
bool binary_has_plain_pointers(const struct binary *binary);

#endif
