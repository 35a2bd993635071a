/* Gives the high part of each split address the owner of its low parts. Control flow is not needed
 * to match them: compilers pair only parts of one expression, which their relocations repeat. */
#include "analyze/parts.h"
#include "analyze/passes.h"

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

/* Makes all parts of a run move alike. */
static void unite(struct program *program, struct run run)
{
    struct bond bond = EMPTY_BOND;
    enum reason pinned = REASON_MAYBE_UNNAMED;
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

/* Where alignment keeps the first bytes of an object in one page, the high part of its start also
 * serves low parts with a small offset. Alignment is kept, so only the owners need to agree. */
static bool may_serve(const struct program *program, const struct part *high,
                      const struct part *low)
{
    uint64_t alignment = MIN(high->target & -high->target, program->arch->split->page);
    return high->scope.start == low->scope.start && high->scope.end == low->scope.end &&
           low->target - high->target < alignment;
}

static void adopt_low_part(struct program *program, struct part *low)
{
    struct bond bond = EMPTY_BOND;
    bond_add(&bond, low->owner);
    for (struct part *high = low; high-- > program->address_parts.at;) {
        if (low->target - high->target >= program->arch->split->page)
            break;
        if (!high->is_high || high->family != low->family || !may_serve(program, high, low))
            continue;
        const struct object *object = object_at(program, high->target);
        if (high->owner == NONE && object)
            high->owner = (uint32_t)(object - program->objects.at);
        bond_add(&bond, is_patchable(program, high) ? high->owner : NONE);
        bond_settle(program, bond, REASON_USED_ACROSS, REASON_MAYBE_UNNAMED, low->site);
        return;
    }
    bond_add(&bond, NONE);
    bond_settle(program, bond, REASON_NONE, REASON_UNREACHED_BYTES, low->site);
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
    SORT(&program->address_parts, by_expression_and_family);
    const struct part *end = LAST(&program->address_parts) + 1;
    for (struct run run = {.end = program->address_parts.at}; run.end < end;) {
        for (run.first = run.end; run.end < end && !by_expression(run.first, run.end);)
            run.end++;
        unite_expression(program, run);
        if (has_part(run, true))
            continue;
        for (struct part *low = run.first; low < run.end; low++)
            if (is_patchable(program, low))
                adopt_low_part(program, low);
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
