/* Addresses that are split over two instructions: a high half, which gives a page, and a low half.
 * Only the static relocations say which address each is a half of. A completed low half reads as an
 * ordinary PC-relative operand, and so finds its owner like any other; the high halves then follow.
 */
#include "analyze/refs/hilo.h"

#include "analyze/passes.h"

static bool complete(struct program *program, uint32_t index, enum address_half half,
                     uint64_t address)
{
    if (index == NONE)
        return false;
    struct insn *insn = &program->insns.at[index];
    if (half == HALF_RELAXED &&
        (!index || insn_end(insn - 1) != insn->address ||
         !image_bytes_at(program->image, insn[-1].address, insn_end(insn) - insn[-1].address)))
        return false;
    return program->arch->split->complete(insn, insn_bytes(program, insn), half, address);
}

static void record(struct program *program, const struct reloc *reloc, uint32_t index, bool is_high)
{
    uint64_t target = program->image->symbols.at[reloc->symbol].value + (uint64_t)reloc->addend;
    PUSH(program->ctx, &program->address_halves,
         (struct half){.site = index == NONE ? reloc->address : program->insns.at[index].address,
                       .target = target,
                       .scope = scope_of(program, reloc, target),
                       .insn = index,
                       .is_high = is_high});
}

/* Linkers relax a pair to one short instruction after a no-op. They keep its relocations, in their
 * old types or as a short one. */
static bool complete_relaxed(struct program *program, const struct reloc *reloc, uint32_t index,
                             uint64_t target)
{
    if (!complete(program, index, HALF_RELAXED, target))
        return false;
    record(program, reloc, index - 1, true);
    record(program, reloc, index, false);
    return true;
}

/* A linker may also turn the load of a GOT slot into the address that the slot would hold. */
static void complete_got_load(struct program *program, const struct reloc *reloc, uint32_t index,
                              uint64_t target)
{
    if (index == NONE || !index || program->insns.at[index].access ||
        complete_relaxed(program, reloc, index, target))
        return;
    bool has_high = complete(program, index - 1, HALF_HIGH, target);
    record(program, reloc, has_high ? index - 1 : NONE, true);
    record(program, reloc, complete(program, index, HALF_LOW, target) ? index : NONE, false);
}

static void complete_half(struct program *program, const struct reloc *reloc,
                          struct reloc_form form)
{
    uint64_t target = program->image->symbols.at[reloc->symbol].value + (uint64_t)reloc->addend;
    uint32_t index = insn_starting_at(program, reloc->address);
    const struct insn insn = index == NONE ? (struct insn){0} : program->insns.at[index];
    if (form.kind == RELOC_VIA_GOT) {
        if (form.half == HALF_LOW)
            complete_got_load(program, reloc, index, target);
        return;
    }
    if (form.half == HALF_HIGH && insn.traits & TRAIT_NO_EFFECT)
        return; /* Relaxed; the low half brings it back. */
    if (form.half == HALF_LOW && complete_relaxed(program, reloc, index, target))
        return;
    /* To avoid an erratum, a linker moves an access to a veneer and leaves a jump in its place. */
    if (form.half == HALF_LOW && insn.flow == FLOW_JUMP)
        index = insn_starting_at(program, insn.target);
    bool is_complete = form.half == HALF_SHORT || complete(program, index, form.half, target);
    record(program, reloc, is_complete ? index : NONE, form.half == HALF_HIGH);
    LAST(&program->address_halves)->is_short = form.half == HALF_SHORT;
}

static bool is_among_code(const struct program *program, uint64_t address)
{
    const struct section *section = image_section_at(program->image, address);
    return section && section->flags & SHF_EXECINSTR;
}

void find_address_halves(struct program *program)
{
    if (!program->arch->split)
        return;
    EACH(const struct reloc, reloc, &program->static_relocs) {
        struct reloc_form form = program->arch->classify(reloc->type);
        if (!symbol_in_section(&program->image->symbols.at[reloc->symbol]))
            continue;
        /* The large model keeps addresses in literal pools, and those may be anchors too. */
        if (form.kind == RELOC_ABSOLUTE && is_among_code(program, reloc->address))
            record(program, reloc, NONE, false);
        else if (form.half != HALF_BOTH)
            complete_half(program, reloc, form);
    }
}

struct reference *reference_of_half(const struct program *program, const struct half *half)
{
    size_t i = COUNT_BELOW(&program->references, site, half->site);
    bool found = half->insn != NONE && !half->is_high && i < program->references.count &&
                 program->references.at[i].insn == half->insn;
    return found ? &program->references.at[i] : NULL;
}

void scope_address_halves(struct program *program)
{
    EACH(const struct half, half, &program->address_halves) {
        struct reference *reference = reference_of_half(program, half);
        if (reference)
            reference->scope = half->scope;
    }
}

void constraint_set_add(struct constraint_set *set, uint32_t object)
{
    set->has_fixed_member |= object == NONE;
    if (object == NONE)
        return;
    set->last = set->first == NONE ? object : MAX(set->last, object);
    set->first = MIN(set->first, object);
}

void constraint_set_settle(struct program *program, struct constraint_set set, enum reason joined,
                           enum reason pinned, uint64_t site)
{
    struct object *objects = program->objects.at;
    if (set.first == NONE)
        return;
    bool stays = set.has_fixed_member || objects[set.first].section != objects[set.last].section;
    for (uint32_t i = set.first; i <= set.last; i++) {
        if (stays)
            doubt_raise(&objects[i].pinned, pinned, site);
        else if (i < set.last)
            doubt_raise(&objects[i].joined, joined, site);
    }
}
