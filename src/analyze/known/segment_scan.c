/* Unwinders and symbolizers also ask dl_iterate_phdr() for the segments. They look for the one that
 * holds an address, and a collector for those with PF_W. The headers may be read in the callback,
 * or kept and read by its caller's helpers, so the search takes in a few calls around it. */
#include "analyze/known/segment_scan.h"

#include "analyze/known/sanitizer.h"
#include "support/text.h"

enum {
    CALL_DEPTH = 2
};

#define OFFSET(member) ((int64_t)offsetof(Elf64_Phdr, member))

/* A loop may hold a pointer to any member of a header, so an offset may be negative. */
static bool reads_header(const struct code *code, const struct insn *insn)
{
    const int64_t size = sizeof(Elf64_Phdr);
    return insn->access == ACCESS_READ && insn->base != NO_REGISTER &&
           insn->base != code->arch->abi.stack_pointer && insn->displacement >= -size &&
           insn->displacement < 2 * size;
}

static bool reads_at(const struct code *code, const struct function *function, int64_t offset,
                     unsigned size)
{
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const struct insn *insn = INSN(code, i);
        if (reads_header(code, insn) &&
            range_fits((uint64_t)(offset - insn->displacement), size, insn->size))
            return true;
    }
    return false;
}

static bool means_writable(uint64_t flags)
{
    return flags & PF_W && flags <= (PF_R | PF_W | PF_X);
}

/* Whether p_flags is tested for PF_W as it is read, or just after. */
static bool tests_flags(const struct code *code, const struct function *function, uint32_t read)
{
    enum {
        TEST_DISTANCE = 4
    };
    for (uint32_t i = read; i < MIN(read + TEST_DISTANCE, function->first + function->count); i++) {
        const struct insn *insn = INSN(code, i);
        if ((i == read || insn->reads & SHAPE(code, read)->changes) &&
            means_writable(code->arch->mask_of(insn, insn_bytes(code, insn))))
            return true;
    }
    return false;
}

/* gcc tests p_type and p_flags as one word. */
static bool has_fused_mask(const struct code *code, const struct function *function)
{
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const struct insn *insn = INSN(code, i);
        if (means_writable(code->arch->mask_of(insn, insn_bytes(code, insn)) >> 32))
            return true;
    }
    return false;
}

/* Whether a header at `start` from a register gives its type and extent. One of the reads may go
 * through another register. */
static bool reads_segment(const struct code *code, const struct function *function, int64_t start)
{
    return reads_at(code, function, start + OFFSET(p_type), sizeof(Elf64_Word)) &&
           reads_at(code, function, start + OFFSET(p_memsz), sizeof(Elf64_Xword)) &&
           (reads_at(code, function, start + OFFSET(p_vaddr), sizeof(Elf64_Addr)) ||
            reads_at(code, function, OFFSET(p_vaddr) - OFFSET(p_memsz), sizeof(Elf64_Addr)));
}

static bool reads_writable_segments(const struct code *code, const struct function *function)
{
    bool may_fuse = has_fused_mask(code, function);
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const struct insn *insn = INSN(code, i);
        if (!reads_header(code, insn))
            continue;
        if (insn->size <= sizeof(Elf64_Word)
                ? tests_flags(code, function, i) &&
                      reads_segment(code, function, insn->displacement - OFFSET(p_flags))
                : may_fuse && reads_segment(code, function, insn->displacement))
            return true;
    }
    return false;
}

/* The function that an instruction calls or jumps to, or NONE. */
static uint32_t callee_of(const struct code *code, const struct insn *insn)
{
    const struct import *import = insn->flow == FLOW_NEXT ? NULL : import_called(code, insn);
    uint64_t target = import ? import->definition : insn_is_direct_branch(insn) ? insn->target : 0;
    const struct function *callee = target ? function_at(code, target) : NULL;
    return callee ? function_number(code, callee) : NONE;
}

struct call {
    uint32_t caller, callee;
};
typedef VEC(struct call) call_vec;

/* Adds the callers of the functions in a set, or else their callees. */
static bool *widen(struct context *ctx, const struct code *code, const call_vec *calls,
                   const bool *set, bool upward)
{
    bool *wider = context_copy(ctx, set, code->functions.count);
    EACH(const struct call, call, calls)
        wider[upward ? call->caller : call->callee] |= set[upward ? call->callee : call->caller];
    return wider;
}

/* Lists the calls between functions, and marks those that ask for the headers. */
static call_vec list_calls(struct context *ctx, const struct code *code, bool *asks)
{
    call_vec calls = {0};
    EACH(const struct block, block, &code->blocks) {
        const struct function *function = &code->functions.at[block->function];
        if (!block->count)
            break;
        const struct insn *last = INSN(code, block_last(block));
        if (last->flow == FLOW_NEXT || (last->flow != FLOW_CALL && last->target > function->start &&
                                        last->target < function->end))
            continue;
        const uint32_t callee = callee_of(code, last);
        const char *name = name_called(code, last);
        asks[block->function] |= name && text_equal(name, "dl_iterate_phdr");
        if (callee != NONE)
            PUSH(ctx, &calls, (struct call){block->function, callee});
    }
    return calls;
}

/* The functions that ask for the headers, and the callbacks that they pass. */
static bool *find_askers(struct context *ctx, const struct code *code,
                         const reference_vec *references, const bool *asks)
{
    bool *set = NEW(ctx, bool, code->functions.count);
    EACH(const struct function, function, &code->functions) {
        if (!asks[function_number(code, function)])
            continue;
        set[function_number(code, function)] = true;
        for (size_t i = COUNT_BELOW(references, site, function->start);
             i < references->count && references->at[i].site < function->end; i++) {
            const struct function *callback = function_at(code, references->at[i].target);
            if (callback)
                set[function_number(code, callback)] = true;
        }
    }
    return set;
}

static bool names_iterator(const symbol_vec *symbols)
{
    EACH(const struct symbol, symbol, symbols)
        if (text_starts(symbol->name, "dl_iterate_phdr"))
            return true;
    return false;
}

uint64_t find_segment_scan(const struct code *code, const reference_vec *references)
{
    if (!code->functions.count || !names_iterator(&code->image->symbols))
        return 0;
    struct context *scratch = context_child(code->ctx);
    bool *asks = NEW(scratch, bool, code->functions.count);
    const call_vec calls = list_calls(scratch, code, asks);
    const bool *is_near = find_askers(scratch, code, references, asks);
    for (unsigned step = 0; step < 2 * CALL_DEPTH; step++)
        is_near = widen(scratch, code, &calls, is_near, step < CALL_DEPTH);
    uint64_t found = 0;
    /* A sanitizer's runtime lists the segments too, and knows of redzones. */
    for (uint32_t f = 0; f < code->functions.count && !found; f++)
        if (is_near[f] && !is_sanitizer_name(code->functions.at[f].name) &&
            reads_writable_segments(code, &code->functions.at[f]))
            found = code->functions.at[f].start;
    context_free(scratch);
    return found;
}
