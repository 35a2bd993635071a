/* Gives the high half of each split address the owner of its low halves. Control flow is not needed
 * to match them: compilers pair only halves of one expression, which their relocations repeat. */
#include <stdlib.h>

#include "analyze/owners/steps.h"
#include "analyze/refs/hilo.h"

static bool is_patchable(const struct code *code, const struct half *half)
{
    return half->insn != NONE && !half->is_short && insn_is_reached(code, half->insn) &&
           !function_of(code, half->insn)->is_irregular;
}

static int by_expression(const struct half *a, const struct half *b)
{
    int order = ORDER(a->scope.start, b->scope.start);
    order = order ? order : ORDER(a->scope.end, b->scope.end);
    return order ? order : ORDER(a->target, b->target);
}

static int by_expression_and_family(const void *left, const void *right)
{
    const struct half *a = left, *b = right;
    int order = by_expression(a, b);
    order = order ? order : ORDER(a->family, b->family);
    return order ? order : ORDER(a->is_high, b->is_high);
}

static int by_expression_and_site(const void *left, const void *right)
{
    const struct half *a = left, *b = right;
    int order = by_expression_and_family(a, b);
    return order ? order : ORDER(a->site, b->site);
}

struct run {
    struct half *first, *end;
};

static bool has_half(struct run run, bool is_high)
{
    for (const struct half *half = run.first; half < run.end; half++)
        if (half->is_high == is_high)
            return true;
    return false;
}

/* Makes all halves of a run move alike. High halves stand alone where they serve another
 * expression's low halves, or where their address starts a page. */
static void unite(const struct code *code, const reference_vec *references,
                  struct constraints *constraints, struct run run)
{
    struct constraint_set set = EMPTY_CONSTRAINT_SET;
    enum reason pinned = REASON_MAYBE_UNNAMED;
    if (!has_half(run, false))
        constraint_set_add(
            &set, object_number(code->objects,
                                object_at(code->objects, run.first->scope.kind == SCOPE_SYMBOL
                                                             ? run.first->scope.start
                                                             : run.first->target)));
    for (const struct half *half = run.first; half < run.end; half++) {
        const struct reference *reference = reference_of_half(references, half);
        if (reference)
            constraint_set_add(&set, reference->owner);
        if (!is_patchable(code, half)) {
            constraint_set_add(&set, NONE);
            pinned = half->is_short ? REASON_TOO_LARGE : REASON_UNREACHED_BYTES;
        }
    }
    constraint_set_settle(constraints, set, REASON_AT_BOUNDARY, pinned, run.first->site);
    for (struct half *half = run.first; half < run.end; half++)
        half->owner = set.first;
}

static struct run family_run(struct half *first, const struct half *end)
{
    struct run run = {first, first};
    while (run.end < end && run.end->family == first->family)
        run.end++;
    return run;
}

/* One expression can mean two objects in two functions, as a section's symbol plus an offset does.
 * So each function is taken alone, unless one has only half a pair, as outlined code may. */
static void unite_expression(const struct code *code, const reference_vec *references,
                             struct constraints *constraints, struct run all)
{
    bool is_whole = true;
    for (struct run run = {.end = all.first}; run.end < all.end;) {
        run = family_run(run.end, all.end);
        is_whole &= has_half(run, true) && has_half(run, false);
    }
    for (struct run run = {.end = all.first}; run.end < all.end;) {
        run = is_whole ? family_run(run.end, all.end) : all;
        unite(code, references, constraints, run);
    }
}

/* A high half that the low one's family takes of `target`, in the same scope; or NULL. */
static const struct half *find_high_half(const half_vec *halves, const struct half *low,
                                         uint64_t target)
{
    struct half key = {
        .target = target, .scope = low->scope, .family = low->family, .is_high = true};
    return bsearch(&key, halves->at, halves->count, sizeof key, by_expression_and_family);
}

/* Where alignment keeps the first bytes of an object in one page, the high half of its start also
 * serves low halves with a small offset. Alignment is kept, so only the owners need to agree.
 * Returns whether the family has a high half that may serve. */
static bool adopt_low_half(const struct code *code, struct constraints *constraints,
                           const half_vec *halves, const struct half *low)
{
    bool is_served = find_high_half(halves, low, low->target) != NULL;
    uint32_t object = object_number(code->objects, object_at(code->objects, low->target));
    for (uint64_t target = low->target; target % code->arch->split->page;) {
        target &= target - 1;
        if (is_served && (object == NONE || target < code->objects->at[object].start))
            break;
        const struct half *high = find_high_half(halves, low, target);
        if (!high)
            continue;
        struct constraint_set set = EMPTY_CONSTRAINT_SET;
        constraint_set_add(&set, low->owner);
        constraint_set_add(&set, high->owner);
        constraint_set_settle(constraints, set, REASON_USED_ACROSS, REASON_MAYBE_UNNAMED,
                              low->site);
        is_served = true;
    }
    return is_served;
}

static void adopt_low_halves(const struct code *code, struct constraints *constraints,
                             const half_vec *halves, struct run run)
{
    bool has_high = has_half(run, true);
    for (const struct half *low = run.first; low < run.end; low++)
        if (!low->is_high && is_patchable(code, low) &&
            !adopt_low_half(code, constraints, halves, low) && !has_high && low->owner != NONE)
            pin_object(constraints, &code->objects->at[low->owner], REASON_UNREACHED_BYTES,
                       low->site);
}

static void pin_unpatchable(struct constraints *constraints, const struct half *half)
{
    enum reason reason = half->is_short ? REASON_TOO_LARGE : REASON_UNREACHED_BYTES;
    if (half->scope.kind >= SCOPE_INPUT_SECTION)
        pin_around(constraints, half->scope.start, false, reason, half->site);
    if (half->scope.kind != SCOPE_SYMBOL)
        pin_around(constraints, half->target, half->scope.kind < SCOPE_INPUT_SECTION, reason,
                   half->site);
}

half_vec pair_halves(const struct code *code, const reference_vec *references,
                     struct constraints *constraints, const half_vec *found)
{
    half_vec paired = {0};
    EACH(const struct half, half, found)
        PUSH(code->ctx, &paired, *half);
    if (!paired.count)
        return paired;
    EACH(struct half, half, &paired) {
        half->family = half->insn == NONE ? NONE : function_of(code, half->insn)->family;
        if (!is_patchable(code, half))
            pin_unpatchable(constraints, half);
    }
    SORT(&paired, by_expression_and_site);
    const struct half *end = LAST(&paired) + 1;
    for (struct run run = {.end = paired.at}; run.end < end;) {
        for (run.first = run.end; run.end < end && !by_expression(run.first, run.end);)
            run.end++;
        unite_expression(code, references, constraints, run);
        adopt_low_halves(code, constraints, &paired, run);
    }
    return paired;
}

void add_high_references(const struct code *code, const half_vec *halves, reference_vec *references)
{
    EACH(const struct half, half, halves)
        if (half->is_high && is_patchable(code, half))
            PUSH(code->ctx, references,
                 (struct reference){.site = half->site,
                                    .target = half->target,
                                    .scope = half->scope,
                                    .insn = half->insn,
                                    .reloc = NONE,
                                    .owner = half->owner,
                                    .kind = REFERENCE_ADDRESS,
                                    .field = FIELD_PC_RELATIVE});
    sort_references(references);
}
