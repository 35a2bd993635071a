/* Lays out each copy with every branch as short as it can be. Copies are aligned, so a layout does
 * not depend on where the copy comes to lie. */
#include "rewrite/code/writer.h"

/* After this many rounds of lengthening, all of a function's branches become long. */
enum {
    RELAXATION_ROUNDS = 12
};

static uint8_t size_of(const struct writer *writer, const struct insn *insn, const uint8_t *bytes,
                       bool near)
{
    struct assembly out;
    assembly_start(&out, insn->address);
    if (insn_is_direct_branch(insn) && !near)
        emit_long_branch(writer, &out, insn, bytes, insn->target, insn->address);
    else if (insn_is_direct_branch(insn))
        writer->arch->emit_branch(&out, insn, bytes, insn->address, true);
    else if (insn->traits & TRAIT_PC_RELATIVE)
        writer->arch->emit_copy(&out, insn, bytes);
    else
        return insn->length;
    return out.size;
}

static const uint8_t *bytes_of(const struct workpiece *piece, const struct insn *insn)
{
    return piece->bytes + (insn->address - piece->function->start);
}

/* Whether the next instruction's copy does not stand for what this one falls into. */
static bool is_cut_off(const struct workpiece *piece, const struct block *block,
                       const struct insn *last)
{
    const struct function *function = piece->function;
    const uint32_t next = block->first + block->count;
    /* A signal handler may step over a trap. */
    return (insn_falls_through(last) || last->flow == FLOW_STOP) &&
           (next == function->first + function->count ||
            insn_address(piece->writer->program->code, next) != insn_end(last) ||
            !block[1].is_reached);
}

static void describe_block(const struct workpiece *piece, const struct block *block)
{
    const struct writer *writer = piece->writer;
    const struct function *function = piece->function;
    const struct code *code = writer->program->code;
    for (uint32_t i = block->first; i <= block_last(block); i++) {
        struct slot *slot = slot_of(piece, i);
        const bool is_target = block->is_target && block->first == i;
        slot->near_target = NONE;
        if (!block->is_reached)
            continue;
        if (!is_target && i != block_last(block) &&
            !(SHAPE(code, i)->traits & (TRAIT_PC_RELATIVE | TRAIT_NO_EFFECT))) {
            slot->size = SHAPE(code, i)->length;
            continue;
        }
        const struct insn *insn = PATCHED(writer->copies->operands, i);
        if ((insn->flow == FLOW_BRANCH || insn->flow == FLOW_JUMP) &&
            insn->target >= function->start && insn->target < function->end)
            slot->near_target = insn_starting_at(code, insn->target);
        /* A landing pad at a function's very start is a no-op that keeps its offset from being 0.
         */
        if (is_target || !(insn->traits & TRAIT_NO_EFFECT))
            slot->size = size_of(writer, insn, bytes_of(piece, insn), slot->near_target != NONE);
        slot->is_aligned = is_target && i > function->first &&
                           SHAPE(code, i - 1)->traits & TRAIT_NO_EFFECT &&
                           insn->address % writer->arch->code_align == 0;
        if (i == block_last(block) && is_cut_off(piece, block, insn)) {
            struct assembly jump;
            assembly_start(&jump, 0);
            emit_long_branch(writer, &jump, NULL, NULL, insn_end(insn), 0);
            slot->jump_size = jump.size;
        }
    }
}

static uint32_t assign_offsets(const struct workpiece *piece)
{
    uint32_t *offsets = piece->writer->copies->offset_of + piece->function->first;
    uint64_t at = 0;
    for (uint32_t i = 0; i < piece->function->count; i++) {
        const struct slot *slot = &piece->slots[i];
        /* What is aligned is where the loop's branch arrives, or else where its gate leads. */
        const unsigned lead = slot->has_gate ? slot->check_size : slot->skipped_size;
        if (slot->is_aligned)
            at = align_up(at + lead, piece->writer->arch->code_align) - lead;
        offsets[i] = (uint32_t)at;
        at += slot->check_size + slot->size + (unsigned)slot->jump_size;
    }
    return (uint32_t)at;
}

/* Returns whether any branch had to grow. */
static bool lengthen_branches(const struct workpiece *piece, bool all)
{
    const struct writer *writer = piece->writer;
    const struct function *function = piece->function;
    bool grew = false;
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        struct slot *slot = slot_of(piece, i);
        if (slot->near_target == NONE)
            continue;
        const struct insn *insn = INSN(writer->program->code, i);
        struct assembly out;
        assembly_start(&out, writer->copies->offset_of[i] + slot->check_size);
        writer->arch->emit_branch(&out, insn, bytes_of(piece, insn),
                                  jump_offset(piece, slot->near_target), true);
        if (out.out_of_range || all) {
            slot->near_target = NONE;
            slot->size = size_of(writer, insn, bytes_of(piece, insn), false);
            grew = true;
        }
    }
    return grew;
}

static void measure_checks(const struct writer *writer, const struct function *function)
{
    const struct copies *copies = writer->copies;
    for (size_t i =
             copies->of_function[function_number(writer->program->code, function)].first_site;
         i < writer->sites.count && writer->sites.at[i].before < function->first + function->count;
         i++) {
        const struct site *site = &writer->sites.at[i];
        if (!has_inline_part(site))
            continue;
        struct insn operand, span;
        const struct check check = check_at(writer, site, &operand);
        const struct check test = test_at(site, &check, &span);
        struct assembly out;
        assembly_start(&out, writer->start);
        writer->arch->emit_check(&out, &test, &copies->setup, writer->start);
        writer->check_sizes[i] = out.size;
    }
}

/* It also writes the function's struct own_bytes. */
static void record_forms(const struct workpiece *piece, struct buffer *out)
{
    const struct writer *writer = piece->writer;
    const struct function *function = piece->function;
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const struct slot *slot = slot_of(piece, i);
        writer->forms[i] =
            (uint8_t)((slot->size ? FORM_KEPT : 0) | (slot->near_target != NONE ? FORM_NEAR : 0) |
                      (slot->jump_size ? FORM_JUMPS : 0));
        const struct insn *insn = SHAPE(writer->program->code, i);
        const uint32_t start = writer->copies->offset_of[i] + slot->check_size;
        if ((slot->jump_size && insn_is_call(insn)) ||
            (slot->check_size && insn->traits & TRAIT_PADDING))
            buffer_append(out,
                          &(struct own_bytes){insn_address(writer->program->code, i), start,
                                              start + slot->size},
                          sizeof(struct own_bytes));
    }
}

static void lay_out_shard(void *argument, size_t shard, struct buffer *out)
{
    const struct writer *writer = argument;
    const struct code *code = writer->program->code;
    struct buffer room = {.ctx = context_child(out->ctx)};
    EACH_IN_SHARD(const struct function, function, code, shard) {
        if (!is_copied(writer->program, function))
            continue;
        measure_checks(writer, function);
        const struct workpiece piece = take_function(writer, function, &room);
        const uint32_t last = block_of(code, function->first + function->count - 1);
        for (uint32_t i = block_of(code, function->first); i <= last; i++)
            describe_block(&piece, &code->blocks.at[i]);
        unsigned round = 0;
        do
            piece.copy->size = assign_offsets(&piece);
        while (lengthen_branches(&piece, round++ == RELAXATION_ROUNDS));
        record_forms(&piece, out);
    }
    context_free(room.ctx);
}

static void collect_shard(void *argument, size_t shard, const struct buffer *out)
{
    (void)shard;
    struct copies *copies = ((const struct writer *)argument)->copies;
    COLLECT(copies->draft->ctx, &copies->own_bytes, out);
}

uint64_t lay_out_copies(const struct writer *writer, uint64_t at)
{
    struct copies *copies = writer->copies;
    const struct program *program = writer->program;
    uint32_t site = 0, detour = 0;
    for (size_t f = 0; f < program->code->functions.count; f++) {
        while (site < writer->sites.count &&
               writer->sites.at[site].before < program->code->functions.at[f].first)
            detour += writer->sites.at[site++].has_detour;
        copies->of_function[f].first_site = site;
        copies->of_function[f].first_detour = detour;
    }
    for_each_shard(program->code,
                   (struct parallel_work){"laying out checked code", .produce = lay_out_shard,
                                          .collect = collect_shard, .argument = (void *)writer});
    for (size_t f = 0; f < program->code->functions.count; f++) {
        struct copy *copy = &copies->of_function[f];
        if (!copy->size)
            continue;
        copy->address = align_up(at, writer->arch->code_align);
        at = copy->address + copy->size;
    }
    return at;
}
