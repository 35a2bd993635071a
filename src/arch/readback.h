/* Reads back what the emitters write, for the verifier. It shares no code with them, so that a
 * mistake in one shows in the other. */
#ifndef ARCH_READBACK_H
#define ARCH_READBACK_H

#include "arch/insn.h"
#include "support/bytes.h"

/* Code that is yet to be read. */
struct code_view {
    const uint8_t *bytes;
    uint64_t address, size;
};

struct stub_exits {
    uint64_t handler, resume;
};

struct detour_exits {
    uint64_t pass, stub;
};

/* A switch finds the copy of its target in `count` words at `map`, for the addresses from `last`
 * down. */
struct lookup_range {
    uint64_t map, last, count;
};

/* Each takes its form from the front of `code`, or returns false and takes nothing. */
struct readback {
    /* The inline part of a check, which gives back the stack pointer and what it saves. */
    bool (*check)(struct code_view *code, uint64_t *stub);
    bool (*stub)(struct code_view *code, struct stub_exits *exits);
    /* A direct branch on the same condition as `insn`, or a plain jump if that is NULL. */
    bool (*branch)(struct code_view *code, const struct insn *insn, const uint8_t *bytes,
                   uint64_t *target);
    /* What does the same as any other instruction, given that a PC-relative operand means
     * `*target`. `original` starts at the instruction. */
    bool (*copy)(struct code_view *code, const struct insn *insn, const struct code_view *original,
                 uint64_t *target);
    /* A lookup before the indirect jump `insn`. NULL where there are none. */
    bool (*lookup)(struct code_view *code, const struct insn *insn, const uint8_t *bytes,
                   struct lookup_range *range);
    /* A loop's gate, which may jump over checks; NULL where there are none. */
    bool (*gate)(struct code_view *code, uint64_t *target);
    /* The code of a detour; NULL where there are none. */
    bool (*detour)(struct code_view *code, struct detour_exits *exits);
};

static inline void view_skip(struct code_view *code, uint64_t size)
{
    code->bytes += size;
    code->address += size;
    code->size -= size;
}

/* Takes a number of up to eight bytes. */
static inline bool view_number(struct code_view *code, unsigned width, uint64_t *value)
{
    if (code->size < width)
        return false;
    *value = load_le(code->bytes, width);
    view_skip(code, width);
    return true;
}

static inline bool view_match(struct code_view *code, const void *bytes, size_t size)
{
    if (code->size < size || memcmp(code->bytes, bytes, size) != 0)
        return false;
    view_skip(code, size);
    return true;
}

/* Ends an attempt that was made on a copy of the view. */
static inline bool view_commit(struct code_view *code, const struct code_view *attempt,
                               bool matches)
{
    if (matches)
        view_skip(code, attempt->address - code->address);
    return matches;
}

#endif
