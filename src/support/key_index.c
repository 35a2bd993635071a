#include "support/key_index.h"

enum {
    DENSE_BUCKETS_PER_KEY = 4, /* At most; with more, the bits would waste memory. */
};

static uint64_t key_in(const struct key_column *column, size_t row)
{
    const void *key = column->first + row * column->stride;
    return column->base +
           (column->width == sizeof(uint64_t) ? *(const uint64_t *)key : *(const uint32_t *)key);
}

struct key_index key_index_build(struct context *ctx, struct key_column column)
{
    const size_t count = column.count;
    if (!count)
        return (struct key_index){0};
    struct key_index index = {key_in(&column, 0), count, .shift = KEY_DENSE_SHIFT};
    uint64_t span = key_in(&column, count - 1) - index.base;
    if (column.has_repeats || span >> KEY_DENSE_SHIFT > DENSE_BUCKETS_PER_KEY * count) {
        index.keys = NEW(ctx, uint32_t, count);
        while (span >> index.shift > count)
            index.shift++;
    }
    index.bucket_count = (span >> index.shift) + 1;
    index.buckets = NEW(ctx, struct bucket, index.bucket_count + 1);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = key_in(&column, i) - index.base;
        struct bucket *bucket = &index.buckets[key >> index.shift];
        if (index.keys)
            index.keys[i] = (uint32_t)key;
        else
            bucket->members |= UINT32_C(1) << key % KEY_DENSE_WIDTH;
        bucket[1].before++;
    }
    for (size_t i = 0; i < index.bucket_count; i++)
        index.buckets[i + 1].before += index.buckets[i].before;
    return index;
}
