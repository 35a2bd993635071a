/* Pairing the elements of an old list with those of a new one. */
#ifndef INSPECT_MATCH_H
#define INSPECT_MATCH_H

#include "support/vec.h"

typedef int match_order(const void *left, const void *right);

struct match_list {
    const void *first;
    size_t count, stride;
};
#define MATCH_LIST(vec) ((struct match_list){(vec)->at, (vec)->count, sizeof *(vec)->at})

struct match_rules {
    /* Tried in turn, strictest first, on what is still unpaired. NULL ends the list. */
    match_order *const *keys;
    /* Elements of equal key pair up in this order; if it is NULL or ties, in their lists' order. */
    match_order *tie;
    /* If set, may veto a pair whose keys are equal. */
    bool (*accept)(const void *old, const void *new);
};

/* One side is NULL for an element that was added or removed. */
struct pair {
    const void *old, *new;
    unsigned changes; /* Left 0, for the caller. */
};
typedef VEC(struct pair) pair_vec;

/* Every element is in one pair: the new list in its order, then what only the old one has. */
pair_vec match_lists(struct context *ctx, struct match_list old, struct match_list new,
                     const struct match_rules *rules);

#endif
