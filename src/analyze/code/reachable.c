/* Which instructions control reaches, and which functions therefore cannot be trusted or moved. */
#include "analyze/passes.h"
#include "records/sections.h"

struct walk {
    struct program *program;
    struct context *scratch;
    index_vec pending;
    bool *is_data; /* By block: a label that is only ever read. */
};

static void visit(struct walk *walk, uint32_t index)
{
    struct block *block = &walk->program->blocks.at[index];
    if (!block->is_reached) {
        block->is_reached = true;
        PUSH(walk->scratch, &walk->pending, index);
    }
}

/* Control arrives at an address; if no instruction was decoded there, the decoding was wrong. */
static void arrive(struct walk *walk, uint64_t address, uint64_t from)
{
    struct function *function = function_at(walk->program, address);
    uint32_t insn = insn_starting_at(walk->program, address);
    if (insn != NONE) {
        visit(walk, walk->program->block_of[insn]);
    } else if (function) {
        function->is_irregular = true;
        doubt_raise(&function->unchecked, REASON_IRREGULAR, from);
    }
}

static void leave_block(struct walk *walk, const struct block *block)
{
    const struct program *program = walk->program;
    for (uint32_t i = 0; i < block->successor_count; i++) {
        uint32_t next = program->successors[block->first_successor + i];
        if (block->count || !walk->is_data[next])
            visit(walk, next);
    }
    if (block->callee != NONE)
        visit(walk, block->callee);
    if (!block->count || block->is_plain)
        return;
    struct function *function = &program->functions.at[block->function];
    const struct insn *last = &program->insns.at[block->first + block->count - 1];
    if (insn_is_direct_branch(last))
        arrive(walk, last->target, last->address);
    if (last->flow == FLOW_NEXT || last->flow == FLOW_BRANCH)
        arrive(walk, insn_end(last), last->address);

    /* Such a call may be made for its return address, and what it skips may be data. */
    if (insn_calls_inward(function, last) && !insn_starts_retpoline(program, last)) {
        doubt_raise(&function->unchecked, REASON_READS_OWN_ADDRESS, last->address);
        function->is_irregular |= last->target != insn_end(last);
    }
    for (const struct insn *insn = last + 1 - block->count; insn <= last; insn++) {
        if (insn->traits & TRAIT_IMMOVABLE)
            doubt_raise(&function->unchecked, REASON_READS_OWN_ADDRESS, insn->address);
        if (insn->traits & TRAIT_SCALABLE)
            doubt_raise(&function->skipped, REASON_SCALABLE, insn->address);
    }
}

static bool is_padding(const struct program *program, const struct block *block)
{
    for (uint32_t i = block->first; i < block->first + block->count; i++)
        if (!(program->insns.at[i].traits & TRAIT_PADDING))
            return false;
    return true;
}

/* Fix-up tables, restartable sequences and patch sites name instructions by address, and would
 * not know their copies. */
static void find_recorded_addresses(struct program *program)
{
    EACH(const struct reference, reference, &program->references) {
        struct function *function = function_at(program, reference->target);
        if (!function || reference->target == function->start ||
            addresses_next(&program->entries, reference->target) == reference->target)
            continue;
        uint32_t insn = insn_starting_at(program, reference->target);
        if (insn == NONE || !insn_is_reached(program, insn))
            continue;
        const struct section *home = image_section_at(program->image, reference->site);
        bool is_foreign =
            reference->insn == NONE
                ? home && section_keep_reason(home)
                : insn_is_reached(program, reference->insn) &&
                      function_of(program, reference->insn)->family != function->family;
        if (is_foreign)
            doubt_raise(&function->unchecked, REASON_ADDRESS_RECORDED, reference->site);
    }
}

void find_reached_code(struct program *program)
{
    struct walk walk = {.program = program, .scratch = context_child(program->ctx)};
    walk.is_data = NEW(walk.scratch, bool, program->blocks.count);
    EACH(const struct label, label, &program->labels)
        walk.is_data[label->block] = !label->is_jumped_to;
    EACH(const uint64_t, entry, &program->entries)
        arrive(&walk, *entry, 0);
    while (walk.pending.count)
        leave_block(&walk, &program->blocks.at[walk.pending.at[--walk.pending.count]]);

    EACH(const struct block, block, &program->blocks)
        if (!block->is_reached && !is_padding(program, block))
            suspect_hidden_targets(program, program->functions.at[block->function].family);
    find_recorded_addresses(program);
    context_free(walk.scratch);
}
