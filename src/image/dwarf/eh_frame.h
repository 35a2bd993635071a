/* Unwind tables (.eh_frame) and exception tables (.gcc_except_table), as the LSB and the Itanium
 * C++ ABI's personality routines read them. */
#ifndef IMAGE_DWARF_EH_FRAME_H
#define IMAGE_DWARF_EH_FRAME_H

#include "support/bytes.h"
#include "support/vec.h"

/* A cursor that knows the address of its first byte, as PC-relative pointers need. */
struct table_reader {
    struct cursor in;
    uint64_t address;
};

struct cie {
    uint64_t address;
    const uint8_t *bytes; /* The whole record. */
    uint64_t size;
    struct cursor instructions;
    uint64_t code_align;
    int64_t data_align;
    uint64_t personality;    /* The routine, or the slot that holds it; 0 if there is none. */
    uint64_t personality_at; /* Its offset in the record. */
    uint8_t personality_encoding, fde_encoding, lsda_encoding;
    bool has_augmentation_data, is_signal_frame;
};

struct fde {
    uint64_t start, end;
    uint64_t lsda; /* 0 if there is none. */
    uint32_t cie;
    struct cursor instructions;
};

struct unwind_table {
    VEC(struct cie) cies;
    VEC(struct fde) fdes; /* By start. */
};

/* Returns false for a damaged table, or one in a form that no x86-64 or AArch64 toolchain uses. */
bool unwind_read(struct context *ctx, struct table_reader reader, struct unwind_table *table);

struct call_site {
    uint64_t start, end, landing_pad; /* Addresses; the pad is 0 if there is none. */
    uint64_t action;
};

/* A function's language-specific data area. */
struct lsda {
    VEC(struct call_site) sites;
    address_vec types; /* What each filter, from 1 on, points to: a type or the slot of one. */
    uint8_t type_encoding;
    bool has_own_base;                     /* Its landing pads may lie in another function. */
    struct cursor actions, specifications; /* These hold no addresses. */
};

bool lsda_read(struct context *ctx, struct table_reader reader, uint64_t function,
               struct lsda *lsda);

/* Pointers in the DW_EH_PE encodings. An indirect one yields its slot, and a null one 0. */
uint64_t encoded_read(struct table_reader *reader, uint8_t encoding);
/* 0 for an encoding of no fixed size. */
unsigned encoded_size(uint8_t encoding);
/* Writes a fixed-size pointer that will lie at `place`; false if it does not fit. */
bool encoded_store(uint8_t *bytes, uint64_t place, uint8_t encoding, uint64_t pointer);

/* One call frame instruction. */
struct cfi_step {
    uint8_t opcode; /* Without the operand that three of them carry in their low bits. */
    uint64_t first; /* Operands as they are stored, unscaled. */
    uint64_t second;
    const uint8_t *bytes;
    uint64_t size;
};

/* Returns false at the end, and sets in->overrun as well at an unknown or cut instruction. */
bool cfi_next(struct cursor *in, struct cfi_step *step);

#endif
