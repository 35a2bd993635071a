/* Ways into a function that its graph does not show. Bytes that were not read as code may still
 * run, so whatever they seem to branch to must stay as it is. */
#include "analyze/graph/graph.h"

/* Decodes from every offset, since it is not known where instructions start. */
static void scan(struct code *code, struct extent range)
{
    const uint8_t *bytes = image_bytes_at(code->image, range.start, range.end - range.start);
    uint64_t at = align_up(padding_skipped(code, range.start, range.end), code->arch->insn_align);
    for (struct insn insn; bytes && at < range.end; at += code->arch->insn_align)
        if (code->arch->decode(bytes + (at - range.start), range.end - at, at, &insn) &&
            insn_is_direct_branch(&insn) && !is_marked_as_data(code, at) &&
            (insn.target < range.start || insn.target >= range.end))
            PUSH(code->ctx, &code->stray_targets, insn.target);
}

void find_stray_targets(struct code *code)
{
    struct context *scratch = context_child(code->ctx);
    const extent_vec gaps = gaps_between_functions(scratch, code);
    EACH(const struct extent, gap, &gaps) {
        code->unread_bytes += gap->end - padding_skipped(code, gap->start, gap->end);
        scan(code, *gap);
    }
    EACH(const struct function, function, &code->functions)
        if (function->is_irregular || function->has_undecoded)
            scan(code, (struct extent){function->start, function->end});
    /* A call is no edge, and one unwind record may cover several entry points. */
    EACH(const struct block, block, &code->blocks) {
        const struct block *callee = block->callee == NONE ? NULL : &code->blocks.at[block->callee];
        if (callee && callee->function != block->function &&
            callee->first != code->functions.at[callee->function].first)
            PUSH(code->ctx, &code->stray_targets, insn_address(code, callee->first));
    }
    addresses_sort(&code->stray_targets);
    context_free(scratch);
}
