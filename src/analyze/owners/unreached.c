/* Bytes in code sections that control is not known to reach. They may be data, so they are never
 * patched; they may be code, so whatever they appear to refer to stays where it is. */
#include "analyze/passes.h"

/* Decodes from every offset, since it is not known where instructions start. */
static void pin_from_range(struct program *program, const struct section *section, uint64_t start,
                           uint64_t end)
{
    const struct arch *arch = program->arch;
    struct insn insn;
    uint64_t at = start;
    while (at < end &&
           arch->decode(section->bytes + (at - section->address), end - at, at, &insn) &&
           insn.traits & TRAIT_PADDING)
        at += insn.length;
    for (; at < end; at += arch->insn_align) {
        const uint8_t *bytes = section->bytes + (at - section->address);
        if (arch->decode(bytes, end - at, at, &insn) && insn.traits & TRAIT_PC_RELATIVE &&
            !is_marked_as_data(program, at))
            pin_around(program, insn.target, !insn.access, REASON_UNREACHED_BYTES, at);
    }
}

static void pin_from_section(struct program *program, const struct section *section)
{
    uint64_t at = section->address, end = section->address + section->size;
    size_t first = key_index_count_below(&program->insn_index, at);
    size_t after = key_index_count_below(&program->insn_index, end);
    for (size_t i = first; i < after; i += program->blocks.at[program->block_of[i]].count) {
        const struct block *block = &program->blocks.at[program->block_of[i]];
        if (!block->is_reached || program->functions.at[block->function].is_irregular)
            continue;
        pin_from_range(program, section, at, program->insns.at[i].address);
        at = insn_end(&program->insns.at[i + block->count - 1]);
    }
    pin_from_range(program, section, at, end);
}

void pin_targets_of_unreached_bytes(struct program *program)
{
    EACH(const uint32_t, index, &program->image->loaded) {
        const struct section *section = &program->image->sections.at[*index];
        if (section->flags & SHF_EXECINSTR && section->bytes && !section_is_plt(section))
            pin_from_section(program, section);
    }

    /* From here on, the references are only those that may be patched. */
    size_t kept = 0;
    EACH(const struct reference, reference, &program->references) {
        if (reference->insn == NONE || (insn_is_reached(program, reference->insn) &&
                                        !function_of(program, reference->insn)->is_irregular)) {
            program->references.at[kept++] = *reference;
            continue;
        }
        bool is_named = reference->scope.kind >= SCOPE_INPUT_SECTION;
        if (is_named)
            pin_around(program, reference->scope.start, false, REASON_UNREACHED_BYTES,
                       reference->site);
        pin_around(program, reference->target, reference->kind != REFERENCE_ACCESS,
                   REASON_UNREACHED_BYTES, reference->site);
    }
    program->references.count = kept;
}
