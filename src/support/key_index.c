#include "support/key_index.h"

enum {
    DENSE_SHIFT = 5,
    DENSE_WIDTH = 1 << DENSE_SHIFT,
    DENSE_BUCKETS_PER_KEY = 4, /* At most; with more, the bits would waste memory. */
};

struct key_index key_index_build(struct context *ctx, const uint64_t *first_key, size_t count,
                                 size_t stride)
{
    if (!count)
        return (struct key_index){0};
    struct key_index index = {*first_key, count, .shift = DENSE_SHIFT};
    uint64_t span = *key_at(first_key, stride, count - 1) - index.base;
    if (span >> DENSE_SHIFT > DENSE_BUCKETS_PER_KEY * count) {
        index.keys = NEW(ctx, uint32_t, count);
        while (span >> index.shift > count)
            index.shift++;
    }
    index.bucket_count = (span >> index.shift) + 1;
    index.buckets = NEW(ctx, struct bucket, index.bucket_count + 1);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = *key_at(first_key, stride, i) - index.base;
        struct bucket *bucket = &index.buckets[key >> index.shift];
        if (index.keys)
            index.keys[i] = (uint32_t)key;
        else
            bucket->members |= UINT32_C(1) << key % DENSE_WIDTH;
        bucket[1].before++;
    }
    for (size_t i = 0; i < index.bucket_count; i++)
        index.buckets[i + 1].before += index.buckets[i].before;
    return index;
}

size_t key_index_count_below(const struct key_index *index, uint64_t value)
{
    uint64_t key = value - index->base;
    if (value <= index->base)
        return 0;
    if (key >> index->shift >= index->bucket_count)
        return index->count;
    const struct bucket *bucket = &index->buckets[key >> index->shift];
    size_t low = bucket->before, count = bucket[1].before - low;
    if (!index->keys)
        return low + (size_t)__builtin_popcount(bucket->members &
                                                ((UINT32_C(1) << key % DENSE_WIDTH) - 1));
    for (; count > 1; count -= count / 2)
        low += count / 2 * (index->keys[low + count / 2 - 1] < key);
    return low + (count && index->keys[low] < key);
}

uint32_t key_index_find(const struct key_index *index, uint64_t value)
{
    uint64_t key = value - index->base;
    size_t position = key_index_count_below(index, value);
    if (value < index->base || position == index->count)
        return UINT32_MAX;
    bool is_there = index->keys
                        ? index->keys[position] == key
                        : index->buckets[key >> DENSE_SHIFT].members >> key % DENSE_WIDTH & 1;
    return is_there ? (uint32_t)position : UINT32_MAX;
}
