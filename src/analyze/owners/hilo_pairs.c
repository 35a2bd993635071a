/* Gives the high part of each split address the owner of its low parts. Control flow is not needed
 * to match them: compilers pair only parts of one expression, which their relocations repeat. */
#include <stdlib.h>

#include "analyze/passes.h"
#include "analyze/refs/hilo.h"

static bool is_patchable(const struct program *program, const struct part *part)
{
    return part->insn != NONE && !part->is_short && insn_is_reached(program, part->insn) &&
           !function_of(program, part->insn)->is_irregular;
}

static int by_expression(const struct part *a, const struct part *b)
{
    int order = ORDER(a->scope.start, b->scope.start);
    order = order ? order : ORDER(a->scope.end, b->scope.end);
    return order ? order : ORDER(a->target, b->target);
}

static int by_expression_and_family(const void *left, const void *right)
{
    const struct part *a = left, *b = right;
    int order = by_expression(a, b);
    order = order ? order : ORDER(a->family, b->family);
    return order ? order : ORDER(a->is_high, b->is_high);
}

static int by_expression_and_site(const void *left, const void *right)
{
    const struct part *a = left, *b = right;
    int order = by_expression_and_family(a, b);
    return order ? order : ORDER(a->site, b->site);
}

struct run {
    struct part *first, *end;
};

static bool has_part(struct run run, bool is_high)
{
    for (const struct part *part = run.first; part < run.end; part++)
        if (part->is_high == is_high)
            return true;
    return false;
}

static uint32_t object_number(const struct program *program, uint64_t address)
{
    const struct object *object = object_at(program, address);
    return object ? (uint32_t)(object - program->objects.at) : NONE;
}

/* Makes all parts of a run move alike. High parts stand alone where they serve another expression's
 * low parts, or where their address starts a page. */
static void unite(struct program *program, struct run run)
{
    struct bond bond = EMPTY_BOND;
    enum reason pinned = REASON_MAYBE_UNNAMED;
    if (!has_part(run, false))
        bond_add(&bond, object_number(program, run.first->scope.kind == SCOPE_SYMBOL
                                                   ? run.first->scope.start
                                                   : run.first->target));
    for (const struct part *part = run.first; part < run.end; part++) {
        const struct reference *reference = reference_of_part(program, part);
        if (reference)
            bond_add(&bond, reference->owner);
        if (!is_patchable(program, part)) {
            bond_add(&bond, NONE);
            pinned = part->is_short ? REASON_TOO_LARGE : REASON_UNREACHED_BYTES;
        }
    }
    bond_settle(program, bond, REASON_AT_BOUNDARY, pinned, run.first->site);
    for (struct part *part = run.first; part < run.end; part++)
        part->owner = bond.first;
}

static struct run family_run(struct part *first, const struct part *end)
{
    struct run run = {first, first};
    while (run.end < end && run.end->family == first->family)
        run.end++;
    return run;
}

/* One expression can mean two objects in two functions, as a section's symbol plus an offset does.
 * So each function is taken alone, unless one has only half a pair, as outlined code may. */
static void unite_expression(struct program *program, struct run all)
{
    bool is_whole = true;
    for (struct run run = {.end = all.first}; run.end < all.end;) {
        run = family_run(run.end, all.end);
        is_whole &= has_part(run, true) && has_part(run, false);
    }
    for (struct run run = {.end = all.first}; run.end < all.end;) {
        run = is_whole ? family_run(run.end, all.end) : all;
        unite(program, run);
    }
}

/* A high part that the low one's family takes of `target`, in the same scope; or NULL. */
static const struct part *find_high_part(const struct program *program, const struct part *low,
                                         uint64_t target)
{
    struct part key = {
        .target = target, .scope = low->scope, .family = low->family, .is_high = true};
    return bsearch(&key, program->address_parts.at, program->address_parts.count, sizeof key,
                   by_expression_and_family);
}

/* Where alignment keeps the first bytes of an object in one page, the high part of its start also
 * serves low parts with a small offset. Alignment is kept, so only the owners need to agree.
 * Returns whether the family has a high part that may serve. */
static bool adopt_low_part(struct program *program, const struct part *low)
{
    bool is_served = find_high_part(program, low, low->target) != NULL;
    uint32_t object = object_number(program, low->target);
    for (uint64_t target = low->target; target % program->arch->split->page;) {
        target &= target - 1;
        if (is_served && (object == NONE || target < program->objects.at[object].start))
            break;
        const struct part *high = find_high_part(program, low, target);
        if (!high)
            continue;
        struct bond bond = EMPTY_BOND;
        bond_add(&bond, low->owner);
        bond_add(&bond, high->owner);
        bond_settle(program, bond, REASON_USED_ACROSS, REASON_MAYBE_UNNAMED, low->site);
        is_served = true;
    }
    return is_served;
}

static void adopt_low_parts(struct program *program, struct run run)
{
    bool has_high = has_part(run, true);
    for (const struct part *low = run.first; low < run.end; low++)
        if (!low->is_high && is_patchable(program, low) && !adopt_low_part(program, low) &&
            !has_high && low->owner != NONE)
            doubt_raise(&program->objects.at[low->owner].pinned, REASON_UNREACHED_BYTES, low->site);
}

static void pin_unpatchable(struct program *program, const struct part *part)
{
    enum reason reason = part->is_short ? REASON_TOO_LARGE : REASON_UNREACHED_BYTES;
    if (part->scope.kind >= SCOPE_INPUT_SECTION)
        pin_around(program, part->scope.start, false, reason, part->site);
    if (part->scope.kind != SCOPE_SYMBOL)
        pin_around(program, part->target, part->scope.kind < SCOPE_INPUT_SECTION, reason,
                   part->site);
}

void pair_address_parts(struct program *program)
{
    if (!program->address_parts.count)
        return;
    EACH(struct part, part, &program->address_parts) {
        part->family = part->insn == NONE ? NONE : function_of(program, part->insn)->family;
        if (!is_patchable(program, part))
            pin_unpatchable(program, part);
    }
    SORT(&program->address_parts, by_expression_and_site);
    const struct part *end = LAST(&program->address_parts) + 1;
    for (struct run run = {.end = program->address_parts.at}; run.end < end;) {
        for (run.first = run.end; run.end < end && !by_expression(run.first, run.end);)
            run.end++;
        unite_expression(program, run);
        adopt_low_parts(program, run);
    }

    EACH(const struct part, part, &program->address_parts)
        if (part->is_high && is_patchable(program, part))
            PUSH(program->ctx, &program->references,
                 (struct reference){.site = part->site,
                                    .target = part->target,
                                    .scope = part->scope,
                                    .insn = part->insn,
                                    .reloc = NONE,
                                    .owner = part->owner,
                                    .kind = REFERENCE_ADDRESS,
                                    .field = FIELD_PC_RELATIVE});
    sort_references(program);
}
