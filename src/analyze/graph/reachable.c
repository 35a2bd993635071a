/* Which instructions control reaches, and which functions therefore cannot be trusted or moved. */
#include "analyze/code/build.h"
#include "analyze/code/retpoline.h"
#include "analyze/graph/graph.h"
#include "analyze/graph/jump_tables.h"

struct walk {
    struct code *code;
    struct context *scratch;
    index_vec pending;
    bool *is_data; /* By block: a label that is only ever read. */
};

static void visit(struct walk *walk, uint32_t index)
{
    struct block *block = &walk->code->blocks.at[index];
    if (!block->is_reached) {
        block->is_reached = true;
        PUSH(walk->scratch, &walk->pending, index);
    }
}

/* Control arrives at an address; if no instruction was decoded there, the decoding was wrong. */
static void arrive(struct walk *walk, uint64_t address, uint64_t from)
{
    struct function *function = editable_function_at(walk->code, address);
    uint32_t insn = insn_starting_at(walk->code, address);
    if (insn != NONE) {
        visit(walk, block_of(walk->code, insn));
    } else if (function) {
        function->is_irregular = true;
        doubt_raise(&function->uncopyable, REASON_IRREGULAR, from);
    }
}

static void leave_block(struct walk *walk, const struct block *block)
{
    struct code *code = walk->code;
    for (uint32_t i = 0; i < successor_count(block); i++) {
        uint32_t next = code->successors[block->first_successor + i];
        if (block->count || !walk->is_data[next])
            visit(walk, next);
    }
    if (block->callee != NONE)
        visit(walk, block->callee);
    if (!block->count || block->is_plain)
        return;
    struct function *function = &code->functions.at[block->function];
    const struct insn *last = INSN(code, block_last(block));
    if (insn_is_direct_branch(last))
        arrive(walk, last->target, last->address);
    if (last->flow == FLOW_NEXT || last->flow == FLOW_BRANCH)
        arrive(walk, insn_end(last), last->address);

    /* Such a call may be made for its return address, and what it skips may be data. */
    if (insn_calls_inward(function, last) && !insn_starts_retpoline(code, last)) {
        doubt_raise(&function->uncopyable, REASON_READS_OWN_ADDRESS, last->address);
        function->is_irregular |= last->target != insn_end(last);
    }
    for (uint32_t i = block->first; i <= block_last(block); i++) {
        const struct insn *insn = INSN(code, i);
        if (insn->traits & TRAIT_IMMOVABLE)
            doubt_raise(&function->uncopyable, REASON_READS_OWN_ADDRESS, insn->address);
        if (insn->traits & TRAIT_SCALABLE)
            doubt_raise(&function->skipped, REASON_SCALABLE, insn->address);
    }
}

static bool block_holds_only_filler(const struct code *code, const struct block *block)
{
    for (uint32_t i = block->first; i < block->first + block->count; i++)
        if (!(SHAPE(code, i)->traits & TRAIT_PADDING))
            return false;
    return true;
}

void find_reached_code(struct code *code)
{
    struct walk walk = {.code = code, .scratch = context_child(code->ctx)};
    walk.is_data = NEW(walk.scratch, bool, code->blocks.count);
    EACH(const struct label, label, &code->labels)
        walk.is_data[label->block] = !label->is_jumped_to;
    EACH(const uint64_t, entry, &code->entries)
        arrive(&walk, *entry, 0);
    while (walk.pending.count)
        leave_block(&walk, &code->blocks.at[walk.pending.at[--walk.pending.count]]);

    EACH(const struct block, block, &code->blocks)
        if (!block->is_reached && !block_holds_only_filler(code, block))
            suspect_hidden_targets(code, code->functions.at[block->function].family);
    /* An inferred function may be only a part of the real one, whose other parts it jumps to. */
    EACH(struct function, function, &code->functions) {
        if (!function->is_inferred)
            continue;
        struct function *head = &code->functions.at[function->family];
        head->is_opaque |= head->jumps_indirectly;
        if (!function->count || !insn_is_reached(code, function->first))
            doubt_raise(&function->uncopyable, REASON_MAYBE_DATA, 0);
    }
    context_free(walk.scratch);
}
