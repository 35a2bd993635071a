#include "rewrite/checks/needs.h"

struct finder {
    const struct program *program;
    const struct rewrite_options *options;
    const struct bounds *bounds;
    uint8_t *needs;
};

static bool wants_check(const struct finder *finder, const struct insn *insn, bool runs_downward)
{
    return insn->access & checked_accesses(finder->options) &&
           !(insn->traits & (TRAIT_UNCHECKABLE | TRAIT_NO_INSERT)) &&
           !(insn->traits & TRAIT_BLOCK && runs_downward) &&
           insn->base != finder->program->arch->abi.stack_pointer;
}

/* A switch reads its own table, with an index that the compiler has tested. */
static void spare_table_loads(const struct finder *finder)
{
    const struct program *program = finder->program;
    EACH(const struct block, block, &program->code->blocks) {
        if (!program->arch->loads_table_entry || block->count < TABLE_JUMP_LENGTH ||
            !block_jumps_by_table(program->code, block))
            continue;
        uint32_t load = block->first + block->count - TABLE_JUMP_LENGTH;
        struct insn insns[TABLE_JUMP_LENGTH];
        insns_read(&program->code->insns, load, TABLE_JUMP_LENGTH, insns);
        if (program->arch->loads_table_entry(insns))
            finder->needs[load] = NEED_NONE;
    }
}

static void find_wanted(void *argument, size_t shard, struct buffer *out)
{
    (void)out;
    const struct finder *finder = argument;
    const struct program *program = finder->program;
    EACH_IN_SHARD(const struct function, function, program->code, shard) {
        const uint32_t end = function->first + function->count;
        bool runs_downward = false;
        for (uint32_t i = function->first; i < end; i++)
            runs_downward |= (SHAPE(program->code, i)->traits & TRAIT_DOWNWARD) != 0;
        for (uint32_t i = function->first; i < end && function_is_checked(program, function); i++) {
            const struct insn *insn = SHAPE(program->code, i);
            if (wants_check(finder, insn, runs_downward) && !insn_is_exempt(program, i) &&
                (insn->base != NO_REGISTER || insn->index != NO_REGISTER))
                finder->needs[i] = NEED_CHECK;
        }
    }
}

/* An access at a fixed address, or by the thread pointer's segment, has a check only for its
 * bounds. */
static void want_bounded_accesses(const struct finder *finder)
{
    const struct program *program = finder->program;
    const struct bounds *bounds = finder->bounds;
    for (size_t i = 0; i < bounds->accesses.count; i++) {
        const struct bounds_check *check = &bounds->checks.at[bounds->roots.count + i];
        const uint32_t index = (uint32_t)bounds->accesses.at[i].insn;
        if (check->kind == BOUNDS_THREAD_LOCAL ||
            (check->flags & BOUNDS_CONSTANT &&
             wants_check(finder, INSN(program->code, index), false)))
            finder->needs[index] = insn_is_exempt(program, index) ? NEED_NONE : NEED_CHECK;
    }
}

const uint8_t *find_needs(struct context *ctx, const struct patched_operands *operands,
                          const struct bounds *bounds, const struct rewrite_options *options)
{
    const struct program *program = operands->program;
    struct finder finder = {program, options, bounds,
                            NEW(ctx, uint8_t, program->code->insns.count)};
    for_each_shard(program->code, (struct parallel_work){"finding accesses", .produce = find_wanted,
                                                         .argument = &finder});
    want_bounded_accesses(&finder);
    if (!options->unoptimized)
        spare_table_loads(&finder);
    lower_needs(operands, !options->unoptimized, finder.needs);
    return finder.needs;
}
