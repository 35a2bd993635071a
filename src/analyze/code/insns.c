#include "analyze/code/insns.h"

enum {
    SHAPE_SIZE = offsetof(struct insn, detail) + sizeof((struct insn){0}.detail),
    FIRST_TABLE_SIZE = 4096,
};
_Static_assert(sizeof(struct insn) - SHAPE_SIZE < sizeof(uint64_t),
               "only padding follows `detail`");

static size_t hash_of(const struct insn *shape)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < SHAPE_SIZE; at += sizeof hash) {
        const uint64_t word =
            load_le((const uint8_t *)shape + MIN(at, SHAPE_SIZE - sizeof hash), sizeof hash);
        hash = (hash << 23 | hash >> 41) + word * UINT64_C(0x9e3779b97f4a7c15);
    }
    return (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

/* The entry of the table that holds a shape, or the empty one that would. */
static uint32_t *entry_for(const struct insn_list *list, const struct insn *shape)
{
    for (size_t at = hash_of(shape);; at++) {
        uint32_t *entry = &list->table.at[at & (list->table.count - 1)];
        if (!*entry || memcmp(&list->shapes.at[*entry - 1], shape, SHAPE_SIZE) == 0)
            return entry;
    }
}

static void grow_table(struct context *ctx, struct insn_list *list)
{
    const size_t size = MAX(FIRST_TABLE_SIZE, 2 * list->table.count);
    RESERVE(ctx, &list->table, size - list->table.count);
    list->table.count = size;
    memset(list->table.at, 0, size * sizeof *list->table.at);
    for (uint32_t i = 0; i < list->shapes.count; i++)
        *entry_for(list, &list->shapes.at[i]) = i + 1;
}

static uint32_t number_of(struct context *ctx, struct insn_list *list, const struct insn *shape)
{
    if (2 * list->shapes.count >= list->table.count)
        grow_table(ctx, list);
    uint32_t *entry = entry_for(list, shape);
    if (!*entry) {
        PUSH(ctx, &list->shapes, *shape);
        *entry = (uint32_t)list->shapes.count;
    }
    return *entry - 1;
}

void insns_replace(struct context *ctx, struct insn_list *list, uint32_t index,
                   const struct insn *insn)
{
    struct insn shape = *insn;
    const int64_t distance = (int64_t)(insn->target - insn->address);
    const bool is_distance = (insn_is_direct_branch(insn) || insn->traits & TRAIT_PC_RELATIVE) &&
                             distance == (int32_t)distance;
    shape.address = is_distance ? UINT64_MAX : 0;
    shape.target = is_distance ? 0 : insn->target;
    shape.displacement = is_distance ? insn->displacement : 0;
    list->packed[index] =
        (struct packed_insn){(uint32_t)(insn->address - list->base), number_of(ctx, list, &shape),
                             is_distance ? (int32_t)distance : insn->displacement};
}

static void reserve(struct context *ctx, struct insn_list *list, size_t more)
{
    if (list->capacity - list->count < more)
        list->packed =
            vec_grow(ctx, list->packed, &list->capacity, list->count + more, sizeof *list->packed);
}

void insns_append(struct context *ctx, struct insn_list *list, const struct insn *insn)
{
    reserve(ctx, list, 1);
    insns_replace(ctx, list, (uint32_t)list->count++, insn);
}

/* The count of shapes, the shapes, and the instructions. */
void insns_write(const struct insn_list *list, struct buffer *out)
{
    buffer_append(out, &list->shapes.count, sizeof list->shapes.count);
    buffer_append(out, list->shapes.at, list->shapes.count * sizeof *list->shapes.at);
    buffer_append(out, list->packed, list->count * sizeof *list->packed);
}

void insns_collect(struct context *ctx, struct insn_list *list, const struct buffer *written)
{
    const size_t shape_count = *(const size_t *)written->bytes;
    const struct insn *shapes = (const struct insn *)(written->bytes + sizeof shape_count);
    const struct packed_insn *packed = (const struct packed_insn *)(shapes + shape_count);
    const size_t count =
        (size_t)((const struct packed_insn *)(written->bytes + written->size) - packed);
    uint32_t *numbers = context_resize(ctx, NULL, shape_count + 1, sizeof *numbers);
    for (size_t i = 0; i < shape_count; i++)
        numbers[i] = number_of(ctx, list, &shapes[i]);
    reserve(ctx, list, count);
    for (size_t i = 0; i < count; i++)
        list->packed[list->count++] =
            (struct packed_insn){packed[i].offset, numbers[packed[i].shape], packed[i].operand};
    context_resize(ctx, numbers, 0, 0);
}
