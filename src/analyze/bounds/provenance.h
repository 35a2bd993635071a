/* Where the address of each access comes from: one reference to a global, or a pointer that the
 * function is given. All of it is inference, which may choose what is checked and nothing else. */
#ifndef ANALYZE_BOUNDS_PROVENANCE_H
#define ANALYZE_BOUNDS_PROVENANCE_H

#include "analyze/program.h"

/* How to name a function's frame at an instruction: as the stack pointer on entry. */
struct frame_base {
    int32_t depth; /* What to add to the register. */
    bool is_known, uses_frame_pointer;
};

/* A place where a pointer of unknown origin first appears. */
struct pointer_root {
    uint64_t before; /* The instruction before which it can be read. */
    /* It is in the register `base`, or in memory: at `displacement` from that register, or at the
     * instruction's own operand if that is NO_REGISTER. */
    uint8_t base;
    bool is_in_memory;
    int32_t displacement;
    bool is_skipped_by_jumps; /* It appears only when control falls into that instruction. */
    bool is_trusted;          /* The source made it, so it lies in its object or at its end. */
    struct frame_base frame;
};

/* An access at a variable distance from its origin, or at a constant one that may leave its global.
 */
struct derived_access {
    uint32_t insn;
    uint32_t reference; /* Its origin, or NONE if that is one of `roots`. */
    uint32_t roots[2];  /* A sum of two values does not say which is the pointer. NONE if unused. */
    int32_t offset;     /* The constant part of the distance. */
    uint16_t step;      /* The rest changes by multiples of this, or is 0. */
    bool is_in_loop;    /* A loop adds to the distance. */
    bool starts_at_offset; /* The distance is `offset` on that loop's first trip. */
    bool is_downward;
    bool is_biased; /* A range check on the index starts outside what the reference points into. */
    struct frame_base frame;
};

/* What code does with an address that it takes, other than to compare it. */
struct address_use {
    uint64_t address; /* The reference's target, with any offset from a section anchor. */
    uint32_t reference;
    bool escapes; /* It goes where its accesses cannot be followed. */
};

/* An access at a variable distance from the thread pointer; or, with no size, a call or a jump that
 * may pass such an address on. */
struct thread_access {
    uint32_t insn;
    int32_t offset; /* These two are as in struct derived_access. */
    uint16_t step, size;
    bool is_absolute; /* Its operand holds the address, and not just the distance. */
    bool is_in_loop;
};

struct provenance {
    VEC(struct derived_access) accesses; /* By instruction. */
    VEC(struct pointer_root) roots;
    VEC(struct address_use) uses;              /* In no order. */
    VEC(struct thread_access) thread_accesses; /* By instruction. Only in an executable. */
    const uint32_t *files;                     /* From find_source_files(). */
};

/* `checked` says which kinds of access get checks, as enum access. */
struct provenance find_provenance(struct context *ctx, const struct program *program,
                                  unsigned checked);

#endif
