/* Bytes in code sections that control is not known to reach. They may be data, so they are never
 * patched; they may be code, so whatever they appear to refer to stays where it is. */
#include "analyze/owners/steps.h"

/* Decodes from every offset, since it is not known where instructions start. */
static void pin_from_range(const struct code *code, struct constraints *constraints,
                           const struct section *section, uint64_t start, uint64_t end)
{
    const struct arch *arch = code->arch;
    struct insn insn;
    uint64_t at = start;
    while (at < end &&
           arch->decode(section->bytes + (at - section->address), end - at, at, &insn) &&
           insn.traits & TRAIT_PADDING)
        at += insn.length;
    for (; at < end; at += arch->insn_align) {
        const uint8_t *bytes = section->bytes + (at - section->address);
        if (arch->decode(bytes, end - at, at, &insn) && insn.traits & TRAIT_PC_RELATIVE &&
            !is_marked_as_data(code, at))
            pin_around(constraints, insn.target, !insn.access, REASON_UNREACHED_BYTES, at);
    }
}

static void pin_from_section(const struct code *code, struct constraints *constraints,
                             const struct section *section)
{
    uint64_t at = section->address, end = section->address + section->size;
    size_t first = key_index_count_below(&code->insn_index, at);
    size_t after = key_index_count_below(&code->insn_index, end);
    const size_t last = key_index_count_below(&code->block_index, after);
    for (size_t i = key_index_count_below(&code->block_index, first); i < last; i++) {
        const struct block *block = &code->blocks.at[i];
        if (!block->is_reached || code->functions.at[block->function].is_irregular)
            continue;
        if (at != insn_address(code, block->first))
            pin_from_range(code, constraints, section, at, insn_address(code, block->first));
        at = insn_address(code, block_last(block)) + SHAPE(code, block_last(block))->length;
    }
    pin_from_range(code, constraints, section, at, end);
}

bool reference_is_patchable(const struct code *code, const struct reference *reference)
{
    return reference->insn == NONE || (insn_is_reached(code, reference->insn) &&
                                       !function_of(code, reference->insn)->is_irregular);
}

void pin_targets_of_unreached_bytes(const struct code *code, const reference_vec *references,
                                    struct constraints *constraints)
{
    EACH(const uint32_t, index, &code->image->loaded) {
        const struct section *section = &code->image->sections.at[*index];
        if (section->flags & SHF_EXECINSTR && section->bytes && !section_is_plt(section))
            pin_from_section(code, constraints, section);
    }

    EACH(const struct reference, reference, references) {
        if (reference_is_patchable(code, reference))
            continue;
        bool is_named = reference->scope.kind >= SCOPE_INPUT_SECTION;
        if (is_named)
            pin_around(constraints, reference->scope.start, false, REASON_UNREACHED_BYTES,
                       reference->site);
        if (function_of(code, reference->insn)->has_undecoded)
            pin_range(constraints, reference->scope.start, reference->scope.end,
                      REASON_UNREACHED_BYTES, reference->site);
        pin_around(constraints, reference->target, reference->kind != REFERENCE_ACCESS,
                   REASON_UNREACHED_BYTES, reference->site);
    }
}

reference_vec patchable_references(const struct code *code, const reference_vec *references)
{
    reference_vec patchable = {0};
    RESERVE(code->ctx, &patchable, references->count);
    EACH(const struct reference, reference, references)
        if (reference_is_patchable(code, reference))
            PUSH(code->ctx, &patchable, *reference);
    return patchable;
}
