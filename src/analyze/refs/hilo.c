/* Addresses that are split over two instructions: a high part, which gives a page, and a low part.
 * Only the static relocations say which address each is a part of. A completed low part reads as an
 * ordinary PC-relative operand, and so finds its owner like any other; the high parts then follow.
 */
#include "analyze/refs/hilo.h"

#include "analyze/passes.h"

static bool complete(struct program *program, uint32_t index, enum address_part part,
                     uint64_t address)
{
    if (index == NONE)
        return false;
    struct insn *insn = &program->insns.at[index];
    if (part == PART_RELAXED &&
        (!index || insn_end(insn - 1) != insn->address ||
         !image_bytes_at(program->image, insn[-1].address, insn_end(insn) - insn[-1].address)))
        return false;
    return program->arch->split->complete(insn, insn_bytes(program, insn), part, address);
}

static void record(struct program *program, const struct reloc *reloc, uint32_t index, bool is_high)
{
    uint64_t target = program->image->symbols.at[reloc->symbol].value + (uint64_t)reloc->addend;
    PUSH(program->ctx, &program->address_parts,
         (struct part){.site = index == NONE ? reloc->address : program->insns.at[index].address,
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
    if (!complete(program, index, PART_RELAXED, target))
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
    bool has_high = complete(program, index - 1, PART_HIGH, target);
    record(program, reloc, has_high ? index - 1 : NONE, true);
    record(program, reloc, complete(program, index, PART_LOW, target) ? index : NONE, false);
}

static void complete_part(struct program *program, const struct reloc *reloc,
                          struct reloc_form form)
{
    uint64_t target = program->image->symbols.at[reloc->symbol].value + (uint64_t)reloc->addend;
    uint32_t index = insn_starting_at(program, reloc->address);
    const struct insn insn = index == NONE ? (struct insn){0} : program->insns.at[index];
    if (form.kind == RELOC_VIA_GOT) {
        if (form.part == PART_LOW)
            complete_got_load(program, reloc, index, target);
        return;
    }
    if (form.part == PART_HIGH && insn.traits & TRAIT_NO_EFFECT)
        return; /* Relaxed; the low part brings it back. */
    if (form.part == PART_LOW && complete_relaxed(program, reloc, index, target))
        return;
    /* To avoid an erratum, a linker moves an access to a veneer and leaves a jump in its place. */
    if (form.part == PART_LOW && insn.flow == FLOW_JUMP)
        index = insn_starting_at(program, insn.target);
    bool is_complete = form.part == PART_SHORT || complete(program, index, form.part, target);
    record(program, reloc, is_complete ? index : NONE, form.part == PART_HIGH);
    LAST(&program->address_parts)->is_short = form.part == PART_SHORT;
}

static bool is_among_code(const struct program *program, uint64_t address)
{
    const struct section *section = image_section_at(program->image, address);
    return section && section->flags & SHF_EXECINSTR;
}

void find_address_parts(struct program *program)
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
        else if (form.part != PART_WHOLE)
            complete_part(program, reloc, form);
    }
}

struct reference *reference_of_part(const struct program *program, const struct part *part)
{
    size_t i = COUNT_BELOW(&program->references, site, part->site);
    bool found = part->insn != NONE && !part->is_high && i < program->references.count &&
                 program->references.at[i].insn == part->insn;
    return found ? &program->references.at[i] : NULL;
}

void scope_address_parts(struct program *program)
{
    EACH(const struct part, part, &program->address_parts) {
        struct reference *reference = reference_of_part(program, part);
        if (reference)
            reference->scope = part->scope;
    }
}

void bond_add(struct bond *bond, uint32_t object)
{
    bond->has_fixed_member |= object == NONE;
    if (object == NONE)
        return;
    bond->last = bond->first == NONE ? object : MAX(bond->last, object);
    bond->first = MIN(bond->first, object);
}

void bond_settle(struct program *program, struct bond bond, enum reason joined, enum reason pinned,
                 uint64_t site)
{
    struct object *objects = program->objects.at;
    if (bond.first == NONE)
        return;
    bool stays = bond.has_fixed_member || objects[bond.first].section != objects[bond.last].section;
    for (uint32_t i = bond.first; i <= bond.last; i++) {
        if (stays)
            doubt_raise(&objects[i].pinned, pinned, site);
        else if (i < bond.last)
            doubt_raise(&objects[i].joined, joined, site);
    }
}
