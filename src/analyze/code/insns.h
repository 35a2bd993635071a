/* A file's decoded instructions, in 12 bytes each. Most differ from an earlier one only in their
 * address and in one number, so the rest of struct insn is stored once, as a shape. */
#ifndef ANALYZE_CODE_INSNS_H
#define ANALYZE_CODE_INSNS_H

#include "arch/insn.h"
#include "support/bytes.h"
#include "support/vec.h"

struct packed_insn {
    uint32_t offset; /* From the list's base. */
    uint32_t shape;
    int32_t operand; /* The distance to a relative target, or else the displacement. */
};

/* A zeroed one is empty. Its instructions lie within 4 GiB above `base`. */
struct insn_list {
    uint64_t base;
    struct packed_insn *packed;
    size_t count, capacity;
    /* A shape's `address` is a mask: all ones if the operand is a distance, and else 0. */
    VEC(struct insn) shapes;
    index_vec table; /* A hash table of the shapes' numbers, counted from 1. */
};

void insns_append(struct context *ctx, struct insn_list *list, const struct insn *insn);
void insns_replace(struct context *ctx, struct insn_list *list, uint32_t index,
                   const struct insn *insn);
/* Writes a list to a buffer, and appends what was so written to another list with the same base. */
void insns_write(const struct insn_list *list, struct buffer *out);
void insns_collect(struct context *ctx, struct insn_list *list, const struct buffer *written);

static inline uint64_t insns_address(const struct insn_list *list, size_t index)
{
    return list->base + list->packed[index].offset;
}

static inline struct insn insns_get(const struct insn_list *list, size_t index)
{
    const struct packed_insn packed = list->packed[index];
    struct insn insn = list->shapes.at[packed.shape];
    const uint64_t is_distance = insn.address;
    insn.address = list->base + packed.offset;
    insn.target += (insn.address + (uint64_t)packed.operand) & is_distance;
    insn.displacement += packed.operand & ~(int32_t)is_distance;
    return insn;
}

/* Unpacks a few neighbours into an array. */
static inline void insns_read(const struct insn_list *list, size_t first, size_t count,
                              struct insn *to)
{
    for (size_t i = 0; i < count; i++)
        to[i] = insns_get(list, first + i);
}

#endif
