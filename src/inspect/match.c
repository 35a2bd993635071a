#include "inspect/match.h"

struct side {
    struct match_list list;
    const void **partners; /* By index in the list. */
    VEC(const void *) unpaired;
};

struct sort_order {
    match_order *key, *tie;
};

static const void *element(const struct side *side, size_t index)
{
    return (const char *)side->list.first + index * side->list.stride;
}

static const void **partner_of(const struct side *side, const void *item)
{
    size_t offset = (size_t)((const char *)item - (const char *)side->list.first);
    return &side->partners[offset / side->list.stride];
}

static int by_key(const void *left, const void *right, void *argument)
{
    const struct sort_order *sort = argument;
    const char *a = *(const void *const *)left, *b = *(const void *const *)right;
    int order = sort->key(a, b);
    if (!order && sort->tie)
        order = sort->tie(a, b);
    return order ? order : ORDER(a, b);
}

static void sort_unpaired(struct context *ctx, struct side *side, struct sort_order order)
{
    side->unpaired.count = 0;
    for (size_t i = 0; i < side->list.count; i++)
        if (!side->partners[i])
            PUSH(ctx, &side->unpaired, element(side, i));
    if (side->unpaired.count)
        qsort_r(side->unpaired.at, side->unpaired.count, sizeof(void *), by_key, &order);
}

static void pair_equal_keys(struct side *old, struct side *new, match_order *key,
                            const struct match_rules *rules)
{
    for (size_t i = 0, j = 0; i < old->unpaired.count && j < new->unpaired.count;) {
        const void *left = old->unpaired.at[i], *right = new->unpaired.at[j];
        int order = key(left, right);
        if (!order && (!rules->accept || rules->accept(left, right))) {
            *partner_of(old, left) = right;
            *partner_of(new, right) = left;
        }
        i += order <= 0;
        j += order >= 0;
    }
}

pair_vec match_lists(struct context *ctx, struct match_list old_list, struct match_list new_list,
                     const struct match_rules *rules)
{
    struct context *scratch = context_child(ctx);
    struct side old = {.list = old_list, .partners = NEW(scratch, const void *, old_list.count)};
    struct side new = {.list = new_list, .partners = NEW(scratch, const void *, new_list.count)};
    for (match_order *const *key = rules->keys; *key; key++) {
        sort_unpaired(scratch, &old, (struct sort_order){*key, rules->tie});
        sort_unpaired(scratch, &new, (struct sort_order){*key, rules->tie});
        pair_equal_keys(&old, &new, *key, rules);
    }
    pair_vec pairs = {0};
    for (size_t i = 0; i < new_list.count; i++)
        PUSH(ctx, &pairs, (struct pair){.old = new.partners[i], .new = element(&new, i)});
    for (size_t i = 0; i < old_list.count; i++)
        if (!old.partners[i])
            PUSH(ctx, &pairs, (struct pair){.old = element(&old, i)});
    context_free(scratch);
    return pairs;
}
