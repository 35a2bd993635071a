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

/* All of an instruction but its address, its target and its displacement, which mean nothing here.
 */
static inline const struct insn *insns_shape(const struct insn_list *list, size_t index)
{
    return &list->shapes.at[list->packed[index].shape];
}

/* It writes in place, since a processor stalls on copying a structure that it has just patched. */
static inline struct insn *insns_unpack(const struct insn_list *list, size_t index, struct insn *to)
{
    const struct packed_insn packed = list->packed[index];
    const struct insn *shape = &list->shapes.at[packed.shape];
    const uint64_t address = list->base + packed.offset, is_distance = shape->address;
    const uint64_t target = shape->target + ((address + (uint64_t)packed.operand) & is_distance);
    const int32_t displacement = shape->displacement + (packed.operand & ~(int32_t)is_distance);
    *to = *shape;
    to->address = address;
    to->target = target;
    to->displacement = displacement;
    return to;
}

/* Unpacks a few neighbours into an array. */
static inline void insns_read(const struct insn_list *list, size_t first, size_t count,
                              struct insn *to)
{
    for (size_t i = 0; i < count; i++)
        insns_unpack(list, first + i, &to[i]);
}

#endif
