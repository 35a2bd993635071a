#include "support/vec.h"

#include "support/bytes.h"

void *vec_grow(struct context *ctx, void *items, size_t *capacity, size_t needed, size_t size)
{
    size_t grown = *capacity + *capacity / 2 + 8;
    if (grown < needed)
        grown = needed;
    items = context_resize(ctx, items, grown, size);
    *capacity = grown;
    return items;
}

void vec_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    size_t ordered = 1;
    for (char *at = items; ordered < count && compare(at, at + size) <= 0; at += size)
        ordered++;
    if (ordered < count)
        qsort(items, count, size, compare);
}

size_t vec_count_below(const uint64_t *first_key, size_t count, size_t stride, uint64_t value)
{
    size_t low = 0;
    for (; count > 1; count -= count / 2) /* No branch here depends on the keys. */
        low += count / 2 * (*key_at(first_key, stride, low + count / 2 - 1) < value);
    return low + (count && *key_at(first_key, stride, low) < value);
}

size_t vec_count_below_near(const uint64_t *first_key, size_t count, size_t stride, uint64_t value,
                            size_t *recent)
{
    /* The answer lies in [low, high], which widens from the last one in doubling steps. */
    size_t low = MIN(*recent, count), high = low;
    for (size_t step = 1; low && *key_at(first_key, stride, low - 1) >= value; step *= 2) {
        high = low - 1;
        low -= MIN(step, low);
    }
    for (size_t step = 1; high < count && *key_at(first_key, stride, high) < value; step *= 2) {
        low = high + 1;
        high += MIN(step, count - high);
    }
    return *recent = low + (low < high ? vec_count_below(key_at(first_key, stride, low), high - low,
                                                         stride, value)
                                       : 0);
}

static int by_value(const void *left, const void *right)
{
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

void addresses_sort(address_vec *addresses)
{
    SORT(addresses, by_value);
    size_t kept = 0;
    for (size_t i = 0; i < addresses->count; i++)
        if (!kept || addresses->at[i] != addresses->at[kept - 1])
            addresses->at[kept++] = addresses->at[i];
    addresses->count = kept;
}

uint64_t addresses_next(const address_vec *addresses, uint64_t value)
{
    size_t i = vec_count_below(addresses->at, addresses->count, sizeof value, value);
    return i < addresses->count ? addresses->at[i] : UINT64_MAX;
}
