#include "verify/operands.h"

/* A linker may relax the halves of an address to a no-op and one short instruction. */
static bool read_relaxed(const struct arch *arch, struct code_view code, uint64_t target,
                         struct insn pair[2])
{
    if (!decode_view(arch, NULL, &code, &pair[0]) || !(pair[0].traits & TRAIT_NO_EFFECT))
        return false;
    view_skip(&code, pair[0].length);
    return decode_view(arch, NULL, &code, &pair[1]) &&
           arch->split->complete(&pair[1], code.bytes, HALF_RELAXED, target);
}

/* Whether the instruction holds a half of the claim's target. */
static bool holds_half(const struct comparison *c, const struct moved_reference *claim,
                       const uint8_t *bytes, struct insn *insn)
{
    const struct arch *arch = c->arch;
    const uint64_t before = claim->site - insn->length;
    const bool is_second = !(insn->traits & TRAIT_NO_EFFECT);
    struct insn pair[2];
    if ((!is_second || claim_at(&c->claims->operands, before, claim->target)) &&
        read_relaxed(arch, code_at(c->original, is_second ? before : claim->site), claim->target,
                     pair)) {
        *insn = pair[is_second];
        return true;
    }
    return arch->split->complete(insn, bytes, HALF_HIGH, claim->target) ||
           arch->split->complete(insn, bytes, HALF_LOW, claim->target);
}

/* Whether the original's instruction holds what is claimed, and at which offset. */
static bool find_operand(const struct comparison *c, const struct moved_reference *claim,
                         struct decode_cache *cache, struct insn *insn, unsigned *offset)
{
    const struct code_view code = code_at(c->original, claim->site);
    *offset = 0;
    if (!decode_view(c->arch, cache, &code, insn))
        return false;
    if (c->arch->split && holds_half(c, claim, code.bytes, insn))
        return true;
    for (; *offset < insn->length; ++*offset) {
        enum field field;
        uint64_t target;
        if (c->arch->read_field(insn, code.bytes, *offset, &field, &target) &&
            field == claim->field && target == claim->target)
            return true;
    }
    return false;
}

/* Whether a recorded field of the original still holds what the linker put there. A high half
 * matters only through its low halves. */
static bool holds_record(const struct comparison *c, const struct link_record *record)
{
    const struct code_view code = code_at(c->original, record->site);
    struct insn insn;
    if (c->arch->split)
        return record->form.half == HALF_LOW && decode_view(c->arch, NULL, &code, &insn) &&
               c->arch->split->complete(&insn, code.bytes, HALF_LOW, record->target);
    uint64_t value = record->target - (record->form.kind == RELOC_PC_RELATIVE ? record->site : 0);
    return code.size >= sizeof(uint32_t) &&
           load_le(code.bytes, sizeof(uint32_t)) == (uint32_t)value;
}

static bool must_move(const struct comparison *c, const struct link_record *record)
{
    if (record->names_global)
        return record->shift != 0;
    const bool is_biased = !c->arch->split && record->form.kind == RELOC_PC_RELATIVE;
    /* An immediate may follow the field, so any of these bytes may be the one that is meant. */
    const uint64_t last = is_biased ? LONGEST_OPERAND_BIAS : 0;
    for (uint64_t bias = is_biased ? sizeof(uint32_t) : 0; bias <= last; bias++)
        if (!shift_of_byte(&c->moves, record->target + bias))
            return false;
    return true;
}

/* A slot among code is judged as a pointer. */
static bool is_moved_slot(const struct comparison *c, const struct link_record *record)
{
    const uint8_t *now = image_bytes_at(c->image, record->site, record->form.width);
    return record->form.kind == RELOC_ABSOLUTE && now &&
           pointer_follows(c, record->site, record->target, load_le(now, record->form.width));
}

static void find_unclaimed(const struct comparison *c, const code_view_vec *sections,
                           const bool *is_claimed)
{
    EACH(const struct link_record, record, &c->moves.records)
        if (!is_claimed[record - c->moves.records.at] && view_at(sections, record->site).size &&
            must_move(c, record) && holds_record(c, record) && !is_moved_slot(c, record))
            report_change(c, "operand-misplaced", record->site,
                          "still refers to a global's old place");
}

static void apply_to_section(const struct comparison *c, struct code_view *section,
                             bool *is_claimed)
{
    const moved_reference_vec *claims = &c->claims->operands;
    const size_t first = COUNT_BELOW(claims, site, section->address);
    const size_t end = COUNT_BELOW(claims, site, section->address + section->size);
    if (first >= end)
        return;
    uint8_t *bytes = context_copy(c->scratch, section->bytes, section->size);
    struct decode_cache *cache = c->arch->new_cache ? c->arch->new_cache(c->scratch) : NULL;
    section->bytes = bytes;
    for (const struct moved_reference *claim = claims->at + first; claim < claims->at + end;
         claim++) {
        struct insn insn;
        unsigned offset;
        if (!find_operand(c, claim, cache, &insn, &offset) ||
            !range_fits(claim->site - section->address, insn.length, section->size)) {
            report_change(c, "claims-damaged", claim->site,
                          "does not hold the address claimed for it");
            continue;
        }
        const struct link_record *record =
            link_record_at(&c->moves, claim->site + offset, claim->target);
        if (record)
            is_claimed[record - c->moves.records.at] = true;
        /* A high half that no low half uses may stay. */
        const bool is_decided =
            record && record->names_global && (claim->shift || !(insn.traits & TRAIT_HIGH_HALF));
        if (!(is_decided ? claim->shift == record->shift
                         : is_known_shift(&c->moves, claim->shift)) ||
            (claim->shift &&
             !c->arch->patch(&insn, bytes + (claim->site - section->address), claim->site,
                             claim->field, claim->target + claim->shift)))
            report_change(c, "operand-misplaced", claim->site, "does not follow its target");
    }
}

code_view_vec apply_operands(const struct comparison *c)
{
    code_view_vec sections = {0};
    bool *is_claimed = NEW(c->scratch, bool, c->moves.records.count);
    EACH(const uint32_t, index, &c->original->loaded) {
        const struct section *section = &c->original->sections.at[*index];
        struct code_view code = {section->bytes, section->address, section->size};
        if (!(section->flags & SHF_EXECINSTR) || !code.bytes || !code.size)
            continue;
        apply_to_section(c, &code, is_claimed);
        PUSH(c->scratch, &sections, code);
    }
    find_unclaimed(c, &sections, is_claimed);
    return sections;
}
