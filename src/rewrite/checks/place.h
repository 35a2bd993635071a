/* Where each check stands. */
#ifndef REWRITE_CHECKS_PLACE_H
#define REWRITE_CHECKS_PLACE_H

#include "layout/bounds.h"
#include "rewrite/base/operands.h"
#include "rewrite/base/options.h"

struct site {
    uint32_t before; /* The instruction that the check precedes. */
    uint32_t access;
    int32_t displacement; /* These four are struct check's. */
    regset live;
    uint8_t routine;
    bool has_free_slot : 1;
    bool is_skipped : 1; /* By jumps within its function. Such sites come first. */
    bool is_gated : 1;   /* It follows a site of ROUTINE_LOOP, whose gate may skip it. */
    bool has_detour : 1;
    bool is_behind_screen : 1; /* It has no inline part: the detour before leads on to its own. */
    uint8_t screen : 2;        /* enum screen */
    uint8_t leader;            /* How many sites back its leader stands, or 0. */
    /* What the inline test covers. A site of size 0 has none: the stub before leads on to its own.
     */
    uint8_t test_size;
    int32_t test_displacement;
    uint32_t bounds; /* The number of its bounds check, or NONE. */
    uint32_t stub;   /* Its place among the stubs. */
};
typedef VEC(struct site) site_vec;

/* In the order in which they are emitted. */
site_vec choose_sites(struct context *ctx, const struct patched_operands *operands,
                      const struct bounds *bounds, const struct rewrite_options *options,
                      const struct check_setup *setup);

/* How many sites a loop's gate may skip. */
static inline size_t gated_after(const site_vec *sites, const struct site *gate)
{
    const struct site *last = gate;
    while (last != LAST(sites) && last[1].is_gated)
        last++;
    return (size_t)(last - gate);
}

/* The root that a site reads, or NULL. */
static inline const struct pointer_root *site_root(const struct bounds *bounds,
                                                   const struct site *site)
{
    return site->bounds < bounds->roots.count ? &bounds->roots.at[site->bounds] : NULL;
}

#endif
