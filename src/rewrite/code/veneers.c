#include "rewrite/code/veneers.h"

/* No instruction's copy, with its check, is longer than this. */
enum {
    LONGEST_COPY = 64
};

bool needs_veneers(const struct program *program, uint64_t start)
{
    const struct image *image = program->image;
    uint64_t lowest = image->sections.at[image->loaded.at[0]].address;
    return program->arch->branch_reach &&
           start - lowest + program->code->insns.count * LONGEST_COPY >=
               program->arch->branch_reach / 2;
}

/* The calling convention lets a linker put a veneer before any function. */
static bool may_change_scratch(const struct program *program, uint64_t address)
{
    uint32_t index = insn_starting_at(program->code, address);
    if (index == NONE || !insn_is_reached(program->code, index))
        return true;
    const struct function *function = function_of(program->code, index);
    uint32_t entry =
        function->first + !!(SHAPE(program->code, function->first)->traits & TRAIT_LANDING);
    if (index <= entry && &program->code->functions.at[function->family] == function)
        return true;
    const struct block *block = &program->code->blocks.at[block_of(program->code, index)];
    regset live = live_after_block(program, block);
    for (uint32_t i = block->first + block->count; i-- > index;)
        live = live_before(SHAPE(program->code, i), live);
    return !(live & program->arch->abi.veneer_scratch);
}

void emit_veneer(const struct program *program, struct assembly *out, const struct insn *insn,
                 const uint8_t *bytes, uint64_t address, uint64_t to)
{
    bool needs_landings = image_segment_typed(program->image, PT_GNU_PROPERTY) != NULL;
    program->arch->emit_distant_branch(out, insn, bytes, to, needs_landings);
    out->out_of_range |= !(insn && insn_is_call(insn)) && !may_change_scratch(program, address);
}
