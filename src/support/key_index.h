/* Speeds up COUNT_BELOW() on a large vector that no longer changes, and whose keys are distinct and
 * lie within 4 GiB. Their range is cut into equal buckets, and only one is looked at. */
#ifndef SUPPORT_KEY_INDEX_H
#define SUPPORT_KEY_INDEX_H

#include "support/vec.h"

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

#define KEY_INDEX(ctx, vec, key) \
    key_index_build(ctx, (vec)->count ? &(vec)->at[0].key : NULL, (vec)->count, sizeof *(vec)->at)
struct key_index key_index_build(struct context *ctx, const uint64_t *first_key, size_t count,
                                 size_t stride);
size_t key_index_count_below(const struct key_index *index, uint64_t value);
/* The position of a key, or UINT32_MAX. */
uint32_t key_index_find(const struct key_index *index, uint64_t value);

#endif
