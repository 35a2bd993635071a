#include "analyze/code/insns.h"

enum {
    FIRST_TABLE_SIZE = 4096,
    /* What follows the displacement: two words and a half. */
    REST = offsetof(struct insn, scale),
    REST_SIZE = offsetof(struct insn, detail) + sizeof((struct insn){0}.detail) - REST,
};
_Static_assert(REST_SIZE == 20 && sizeof(struct insn) - REST - REST_SIZE < sizeof(uint64_t),
               "shape_of() takes in every member");

/* A shape as words, to hash and to compare. */
struct shape {
    uint64_t target, registers, changes, rest[3];
};

static inline struct shape shape_of(const struct insn *insn, bool is_distance)
{
    const uint8_t *rest = (const uint8_t *)insn + REST;
    return (struct shape){is_distance ? (uint32_t)insn->displacement : insn->target,
                          insn->reads | (uint64_t)insn->kills << 32,
                          insn->changes | (is_distance ? UINT64_C(1) << 32 : 0),
                          {load_le(rest, 8), load_le(rest + 8, 8), load_le(rest + 16, 4)}};
}

static inline size_t hash_of(struct shape shape)
{
    const uint64_t factor = UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t hash = (shape.target + (shape.changes << 29)) * factor +
                          (shape.registers + (shape.rest[2] << 7)) * (factor << 2 | 1) +
                          shape.rest[0] * (factor >> 2 | 1) + shape.rest[1] * (factor >> 5 | 1);
    return (hash ^ hash >> 32) * factor >> 32;
}

static inline bool shapes_equal(struct shape a, struct shape b)
{
    return !((a.target ^ b.target) | (a.registers ^ b.registers) | (a.changes ^ b.changes) |
             (a.rest[0] ^ b.rest[0]) | (a.rest[1] ^ b.rest[1]) | (a.rest[2] ^ b.rest[2]));
}

/* The entry of the table that holds an instruction's shape, or the empty one that would. */
static uint32_t *entry_for(const struct insn_list *list, const struct insn *insn, bool is_distance)
{
    const struct shape shape = shape_of(insn, is_distance);
    for (size_t at = hash_of(shape);; at++) {
        uint32_t *entry = &list->table.at[at & (list->table.count - 1)];
        const struct insn *known = *entry ? &list->shapes.at[*entry - 1] : NULL;
        if (!known || shapes_equal(shape_of(known, known->address), shape))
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
        *entry_for(list, &list->shapes.at[i], list->shapes.at[i].address) = i + 1;
}

static uint32_t number_of(struct context *ctx, struct insn_list *list, const struct insn *insn,
                          bool is_distance)
{
    if (2 * list->shapes.count >= list->table.count)
        grow_table(ctx, list);
    uint32_t *entry = entry_for(list, insn, is_distance);
    if (!*entry) {
        PUSH(ctx, &list->shapes, *insn);
        struct insn *shape = LAST(&list->shapes);
        shape->address = is_distance ? UINT64_MAX : 0;
        shape->target = is_distance ? 0 : insn->target;
        shape->displacement = is_distance ? insn->displacement : 0;
        *entry = (uint32_t)list->shapes.count;
    }
    return *entry - 1;
}

void insns_replace(struct context *ctx, struct insn_list *list, uint32_t index,
                   const struct insn *insn)
{
    const int64_t distance = (int64_t)(insn->target - insn->address);
    const bool is_distance = (insn_is_direct_branch(insn) || insn->traits & TRAIT_PC_RELATIVE) &&
                             distance == (int32_t)distance;
    list->packed[index] = (struct packed_insn){
        (uint32_t)(insn->address - list->base), number_of(ctx, list, insn, is_distance),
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
        numbers[i] = number_of(ctx, list, &shapes[i], shapes[i].address);
    reserve(ctx, list, count);
    for (size_t i = 0; i < count; i++)
        list->packed[list->count++] =
            (struct packed_insn){packed[i].offset, numbers[packed[i].shape], packed[i].operand};
    context_resize(ctx, numbers, 0, 0);
}
