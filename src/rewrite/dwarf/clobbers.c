#include "rewrite/dwarf/clobbers.h"

struct tracker {
    struct context *ctx;
    const struct copies *copies;
    regset *on_entry; /* By block. */
    struct clobbered *result;
};

/* What a call may change, the compiler's own description does not count on. */
static regset clobbered_after(const struct tracker *tracker, uint32_t index, regset before)
{
    const struct program *program = tracker->copies->program;
    const struct insn *insn = SHAPE(program->code, index);
    regset after = (before | tracker->copies->clobbers[index]) & ~insn->changes;
    return insn_is_call(insn) ? after & program->arch->abi.callee_saved : after;
}

static void propagate(const struct tracker *tracker, struct context *scratch)
{
    const struct program *program = tracker->copies->program;
    index_vec pending = {0};
    for (uint32_t i = (uint32_t)program->code->blocks.count; i--;)
        PUSH(scratch, &pending, i);
    while (pending.count) {
        uint32_t index = pending.at[--pending.count];
        const struct block *block = &program->code->blocks.at[index];
        regset clobbered = tracker->on_entry[index];
        for (uint32_t i = block->first; i < block->first + block->count; i++)
            clobbered = clobbered_after(tracker, i, clobbered);
        for (uint32_t i = 0; i < successor_count(block); i++) {
            uint32_t next = program->code->successors[block->first_successor + i];
            if (clobbered & ~tracker->on_entry[next])
                PUSH(scratch, &pending, next);
            tracker->on_entry[next] |= clobbered;
        }
    }
}

/* From `address` on, the clobbered registers are `now`, where they were `*open`. */
static void mark(const struct tracker *tracker, regset *open, regset now, uint64_t address)
{
    for (regset changed = *open ^ now; changed; changed &= changed - 1) {
        code_range_vec *ranges = &tracker->result->of[__builtin_ctz(changed)];
        if (*open & changed & -changed)
            LAST(ranges)->end = address;
        else if (!ranges->count || LAST(ranges)->end != address)
            PUSH(tracker->ctx, ranges, (struct code_range){.start = address});
    }
    *open = now;
}

static void mark_copy(const struct tracker *tracker, const struct function *function,
                      const struct copy *copy)
{
    const struct program *program = tracker->copies->program;
    const uint32_t *offset_of = tracker->copies->offset_of;
    const struct block *next = &program->code->blocks.at[block_of(program->code, function->first)];
    regset clobbered = 0, open = 0;
    for (uint32_t i = function->first, end = i + function->count; i < end; i++) {
        if (next <= LAST(&program->code->blocks) && next->first == i)
            clobbered = tracker->on_entry[next++ - program->code->blocks.at];
        struct code_range range = {copy->address + offset_of[i],
                                   copy->address + (i + 1 < end ? offset_of[i + 1] : copy->size)};
        if (range.start < range.end)
            mark(tracker, &open, clobbered, range.start);
        if (++range.start < range.end) /* A breakpoint stands before the checks. */
            mark(tracker, &open, clobbered | tracker->copies->clobbers[i], range.start);
        clobbered = clobbered_after(tracker, i, clobbered);
    }
    mark(tracker, &open, 0, copy->address + copy->size);
}

struct clobbered *find_clobbered(struct context *ctx, const struct copies *copies)
{
    const struct program *program = copies->program;
    struct context *scratch = context_child(ctx);
    const struct tracker tracker = {ctx, copies,
                                    NEW_TOUCHED(scratch, regset, program->code->blocks.count),
                                    NEW(ctx, struct clobbered, 1)};
    propagate(&tracker, scratch);
    for (size_t i = 0; i < program->code->functions.count; i++)
        if (copies->of_function[i].size)
            mark_copy(&tracker, &program->code->functions.at[i], &copies->of_function[i]);
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        tracker.result->ends[i] = KEY_INDEX(ctx, &tracker.result->of[i], end);
    context_free(scratch);
    return tracker.result;
}

/* The first range that ends after an address, of any of the registers. */
static struct code_range next_clobbered(const struct clobbered *clobbered, regset registers,
                                        uint64_t address)
{
    struct code_range first = {UINT64_MAX, UINT64_MAX};
    for (; registers; registers &= registers - 1) {
        const code_range_vec *ranges = &clobbered->of[__builtin_ctz(registers)];
        size_t i = key_index_count_below(&clobbered->ends[__builtin_ctz(registers)], address + 1);
        if (i < ranges->count && ranges->at[i].start < first.start)
            first = ranges->at[i];
    }
    return first;
}

bool clobbered_next_gap(const struct clobbered *clobbered, regset registers,
                        struct code_range *rest, struct code_range *gap)
{
    while (rest->start < rest->end) {
        struct code_range next = next_clobbered(clobbered, registers, rest->start);
        *gap = (struct code_range){rest->start, MIN(next.start, rest->end)};
        rest->start = next.end;
        if (gap->start < gap->end)
            return true;
    }
    return false;
}
