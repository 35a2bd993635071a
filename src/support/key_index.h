/* Speeds up COUNT_BELOW() on a large vector that no longer changes, and whose keys are distinct and
 * lie within 4 GiB. Their range is cut into equal buckets, and only one is looked at. */
#ifndef SUPPORT_KEY_INDEX_H
#define SUPPORT_KEY_INDEX_H

#include "support/bytes.h"
#include "support/vec.h"

enum {
    KEY_DENSE_SHIFT = 5,
    KEY_DENSE_WIDTH = 1 << KEY_DENSE_SHIFT,
};

/* A zeroed one is empty. */
struct key_index {
    uint64_t base; /* The first key. */
    size_t count, bucket_count;
    unsigned shift;
    struct bucket {
        uint32_t before;  /* How many keys lie in earlier buckets. */
        uint32_t members; /* Where keys are dense: a bit for each value in the bucket. */
    } * buckets;
    uint32_t *keys; /* Where they are not: each one, less the base. */
};

/* The keys are `base` plus a member of 32 or 64 bits. */
#define KEY_INDEX(ctx, vec, key) KEY_INDEX_OF(ctx, (vec)->at, (vec)->count, key, 0)
#define KEY_INDEX_OF(ctx, array, count, key, base)                                              \
    key_index_build(ctx,                                                                        \
                    (struct key_column){(count) ? (const uint8_t *)&(array)->key : NULL, count, \
                                        sizeof *(array), sizeof(array)->key, base, false})
struct key_column {
    const uint8_t *first;
    size_t count, stride, width;
    uint64_t base;
    bool has_repeats; /* Then its keys need not be distinct. */
};
struct key_index key_index_build(struct context *ctx, struct key_column column);

static inline size_t key_index_count_below(const struct key_index *index, uint64_t value)
{
    uint64_t key = value - index->base;
    if (value <= index->base)
        return 0;
    if (key >> index->shift >= index->bucket_count)
        return index->count;
    const struct bucket *bucket = &index->buckets[key >> index->shift];
    size_t low = bucket->before;
    if (!index->keys)
        return low + count_bits(bucket->members & ((UINT32_C(1) << key % KEY_DENSE_WIDTH) - 1));
    size_t count = bucket[1].before - low;
    for (; count > 1; count -= count / 2)
        low += count / 2 * (index->keys[low + count / 2 - 1] < key);
    return low + (count && index->keys[low] < key);
}

/* The position of a key, or UINT32_MAX. */
static inline uint32_t key_index_find(const struct key_index *index, uint64_t value)
{
    const uint64_t key = value - index->base;
    if (value < index->base || key >> index->shift >= index->bucket_count)
        return UINT32_MAX;
    const size_t position = key_index_count_below(index, value);
    const bool is_there =
        index->keys ? position < index->count && index->keys[position] == key
                    : index->buckets[key >> KEY_DENSE_SHIFT].members >> key % KEY_DENSE_WIDTH & 1;
    return is_there ? (uint32_t)position : UINT32_MAX;
}

#endif
