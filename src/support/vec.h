/* Growable arrays whose memory belongs to a context. A zeroed vector is empty. */
#ifndef SUPPORT_VEC_H
#define SUPPORT_VEC_H

#include <stdlib.h>

#include "support/context.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names. */
#define VEC(type)               \
    struct {                    \
        type *at;               \
        size_t count, capacity; \
    }

/* Visits a pointer to each element. The vector must not grow meanwhile. */
#define EACH(type, item, vec) \
    for (type *item = (vec)->at; item && item < (vec)->at + (vec)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Makes room for `more` further elements, which may move the existing ones. */
#define RESERVE(ctx, vec, more)                                                                 \
    ((vec)->capacity - (vec)->count < (more)                                                    \
         ? (void)((vec)->at = vec_grow(ctx, (vec)->at, &(vec)->capacity, (vec)->count + (more), \
                                       sizeof *(vec)->at))                                      \
         : (void)0)

/* Appends a value, which must not mention the vector itself. */
#define PUSH(ctx, vec, ...) \
    (RESERVE(ctx, vec, 1), (void)((vec)->at[(vec)->count++] = (__VA_ARGS__)))

#define LAST(vec) (&(vec)->at[(vec)->count - 1])

/* Quick for a vector that is in order already, as a linker's tables mostly are. */
#define SORT(vec, compare) vec_sort((vec)->at, (vec)->count, sizeof *(vec)->at, compare)
void vec_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* For a vector sorted by the uint64_t member `key`: how many elements have a key below `value`. */
#define COUNT_BELOW(vec, key, value) \
    ((vec)->count ? vec_count_below(&(vec)->at[0].key, (vec)->count, sizeof *(vec)->at, value) : 0)

/* The same for a value that is mostly near the last one. `recent` points to the last answer, or to
 * 0. */
#define COUNT_BELOW_NEAR(vec, key, value, recent)                                                  \
    ((vec)->count                                                                                  \
         ? vec_count_below_near(&(vec)->at[0].key, (vec)->count, sizeof *(vec)->at, value, recent) \
         : 0)

/* -1, 0 or 1, for comparison functions. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

typedef VEC(uint32_t) index_vec;
typedef VEC(uint64_t) address_vec;
typedef VEC(const char *) string_vec;

void *vec_grow(struct context *ctx, void *items, size_t *capacity, size_t needed, size_t size);
size_t vec_count_below(const uint64_t *first_key, size_t count, size_t stride, uint64_t value);
size_t vec_count_below_near(const uint64_t *first_key, size_t count, size_t stride, uint64_t value,
                            size_t *recent);

static inline const uint64_t *key_at(const uint64_t *first_key, size_t stride, size_t index)
{
    return (const uint64_t *)((const char *)first_key + index * stride);
}

/* Sorts addresses and drops repeats. */
void addresses_sort(address_vec *addresses);
/* For sorted addresses: the first one at or above `value`, or UINT64_MAX. */
uint64_t addresses_next(const address_vec *addresses, uint64_t value);

#endif
