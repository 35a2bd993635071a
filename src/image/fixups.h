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

#endif
