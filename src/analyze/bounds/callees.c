/* What a call may do to the values of its caller, beyond what the ABI says. */
#include "analyze/bounds/flow.h"

static bool returns_twice(const char *name)
{
    return name && (strstr(name, "setjmp") || strstr(name, "SETJMP") || strstr(name, "getcontext"));
}

static bool is_plain_library_call(const struct import *import)
{
    return import && import->is_from_library && !strstr(import->name, "context") &&
           !strstr(import->name, "longjmp");
}

/* Whether a block may change stacks, or leaves for code that may. */
static bool may_switch(const struct program *program, const struct block *block)
{
    const struct code *code = program->code;
    const struct insn *last = INSN(code, block_last(block));
    const bool moves_stack = block->changes & register_bit(program->arch->abi.stack_pointer);
    for (uint32_t i = block->first; moves_stack && i <= block_last(block); i++) {
        const struct insn *insn = SHAPE(code, i);
        if (insn->result == program->arch->abi.stack_pointer &&
            (insn->operation != OP_LINEAR || (insn->base != program->arch->abi.stack_pointer &&
                                              insn->base != program->arch->abi.frame_pointer)))
            return true;
    }
    const struct function *own = &code->functions.at[block->function];
    bool leaves = insn_is_call(last) ||
                  (last->flow == FLOW_JUMP_INDIRECT && !block_jumps_by_table(code, block)) ||
                  (insn_is_direct_branch(last) && function_near(code, own, last->target) != own);
    return leaves && !is_plain_library_call(import_called(code, last));
}

struct survey {
    const struct program *program;
    struct callee *callees;
};

static void describe_shard(void *argument, size_t shard, struct buffer *out)
{
    (void)out;
    const struct survey *survey = argument;
    const struct code *code = survey->program->code;
    const struct block_range range = blocks_in_shard(code, shard);
    for (const struct block *block = code->blocks.at + range.first;
         block < code->blocks.at + range.end; block++) {
        struct callee *callee = &survey->callees[block->function];
        callee->changes |= block->changes;
        callee->may_suspend = callee->may_suspend || may_switch(survey->program, block);
    }
    EACH_IN_SHARD(const struct function, function, code, shard)
        survey->callees[function_number(code, function)].returns_twice =
            returns_twice(function->name);
}

struct callee *describe_callees(struct context *ctx, const struct program *program)
{
    struct survey survey = {program, NEW(ctx, struct callee, program->code->functions.count)};
    for_each_shard(program->code,
                   (struct parallel_work){"following addresses", .produce = describe_shard,
                                          .argument = &survey});
    return survey.callees;
}

struct callee describe_call(const struct dataflow *flow, const struct block *block,
                            const struct insn *call)
{
    const struct code *code = flow->program->code;
    if (block->callee != NONE)
        return flow->callees[code->blocks.at[block->callee].function];
    const struct import *import = import_called(code, call);
    return (struct callee){0, !is_plain_library_call(import),
                           import && returns_twice(import->name)};
}
