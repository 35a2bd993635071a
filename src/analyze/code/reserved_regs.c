#include "analyze/code/reserved_regs.h"

/* What the instructions of a function or a family do, taken together. */
struct register_usage {
    regset changes, saves, pushes, restores;
    bool has_frame, catches;
    bool has_call, calls; /* The second counts only calls made once there is a frame. */
    bool endangers_slot, reaches_deep, computes_stack_address;
};

/* Whether an instruction may use the last word of the red zone, or hides whether another does. */
static bool endangers_slot(const struct abi *abi, const struct insn *insn)
{
    if (insn->result == abi->stack_pointer)
        return !insn_is_step(insn);
    if (insn->base != abi->stack_pointer)
        return false;
    if (insn->access && insn->index == NO_REGISTER)
        return insn->displacement < (int)sizeof(uint64_t) - abi->red_zone;
    return insn->displacement < 0 || (!insn->access && insn->result == abi->frame_pointer);
}

/* Whether an instruction addresses the last two words of the red zone by the stack pointer. */
static bool reaches_deep(const struct abi *abi, const struct insn *insn)
{
    return insn->base == abi->stack_pointer && insn->result != abi->stack_pointer &&
           insn->displacement < 2 * (int)sizeof(uint64_t) - abi->red_zone;
}

/* Other than to move the stack pointer, or to access a fixed place. */
static bool computes_stack_address(const struct abi *abi, const struct insn *insn)
{
    const uint8_t sp = abi->stack_pointer;
    bool is_fixed_access = insn->access && insn->base == sp && insn->index == NO_REGISTER &&
                           insn->source != sp && insn->second != sp;
    return insn->reads & ~insn->changes & register_bit(sp) && !is_fixed_access;
}

static bool accesses_frame(const struct abi *abi, const struct insn *insn)
{
    return insn->access && (insn->base == abi->stack_pointer || insn->base == abi->frame_pointer);
}

static regset pushed_by(const struct abi *abi, const struct insn *insn)
{
    return insn_is_push(insn, abi->stack_pointer) && !insn->access ? insn->reads : 0;
}

static regset stacked_by(const struct abi *abi, const struct insn *insn)
{
    if (insn->operation == OP_STORE && accesses_frame(abi, insn))
        return register_bit(insn->source) | register_bit(insn->second);
    return pushed_by(abi, insn);
}

static regset unstacked_by(const struct abi *abi, const struct insn *insn)
{
    bool loads = insn->operation == OP_LOAD && accesses_frame(abi, insn);
    return loads || insn->changes & register_bit(abi->stack_pointer) ? insn->changes : 0;
}

/* Prologues and epilogues lie in blocks that move the stack pointer. The one stores a register
 * before it sets it, and the other loads a register that it has no use for. */
static void observe_frame(struct register_usage *usage, const struct code *code,
                          const struct block *block)
{
    const struct abi *abi = &code->arch->abi;
    regset changed = 0, restored = 0;
    for (uint32_t i = block->first; i <= block_last(block); i++) {
        const struct insn *insn = SHAPE(code, i);
        usage->saves |= stacked_by(abi, insn) & ~changed;
        usage->pushes |= pushed_by(abi, insn) & ~changed;
        usage->has_frame |=
            insn->flow == FLOW_NEXT && insn->changes & register_bit(abi->stack_pointer);
        changed |= insn->changes;
        restored = (restored & ~insn->reads & ~insn->changes) | unstacked_by(abi, insn);
    }
    usage->restores |= insn_is_call(SHAPE(code, block_last(block))) ? 0 : restored;
}

static void observe(struct register_usage *usage, const struct code *code,
                    const struct block *block)
{
    const struct abi *abi = &code->arch->abi;
    const struct insn *last = INSN(code, block_last(block));
    for (uint32_t i = block->first; i <= block_last(block); i++) {
        const struct insn *shape = SHAPE(code, i);
        usage->changes |= shape->changes;
        if (shape->base != abi->stack_pointer &&
            !((shape->reads | shape->changes) & register_bit(abi->stack_pointer)))
            continue;
        const struct insn *insn = INSN(code, i);
        usage->endangers_slot |= endangers_slot(abi, insn);
        usage->reaches_deep |= reaches_deep(abi, insn);
        usage->computes_stack_address |= computes_stack_address(abi, insn);
    }
    if (block->changes & register_bit(abi->stack_pointer))
        observe_frame(usage, code, block);
    /* Even a leaf may call __fentry__ before its prologue, and a retpoline as it returns. */
    const bool calls =
        insn_is_call(last) && !insn_calls_inward(&code->functions.at[block->function], last);
    usage->has_call |= calls;
    usage->calls |= calls && usage->has_frame;
}

struct survey {
    const struct code *code;
    struct register_usage *usage; /* By function. */
};

static void observe_shard(void *argument, size_t shard, struct buffer *out)
{
    (void)out;
    const struct survey *survey = argument;
    const struct block *blocks = survey->code->blocks.at;
    const struct block_range range = blocks_in_shard(survey->code, shard);
    for (uint32_t i = range.first; i < range.end; i++)
        observe(&survey->usage[blocks[i].function], survey->code, &blocks[i]);
}

static void add_member(struct register_usage *family, const struct register_usage *member)
{
    family->changes |= member->changes;
    family->saves |= member->saves;
    family->pushes |= member->pushes;
    family->restores |= member->restores;
    family->calls |= member->calls || (member->has_call && family->has_frame);
    family->has_frame |= member->has_frame;
    family->endangers_slot |= member->endangers_slot;
    family->reaches_deep |= member->reaches_deep;
    family->computes_stack_address |= member->computes_stack_address;
}

static struct reserved_regs reserved_by(const struct abi *abi, const struct register_usage *usage)
{
    /* A caller that the graph does not show may count on any convention that the function keeps,
     * by leaving its registers alone or by saving them. Arguments are stored for other reasons too,
     * so those must be pushed or be seen to come back, which on a path that never returns they do
     * not. */
    regset unsure = 0, reserved = 0;
    for (unsigned i = 0; i < abi->argument_count; i++)
        unsure |= register_bit(abi->arguments[i]) & ~usage->pushes & ~usage->restores;
    regset kept = ~usage->changes | (usage->saves & ~unsure);
    for (size_t i = 0; i < COUNT_OF(abi->saved_by_others); i++)
        if (!(abi->saved_by_others[i] & ~kept & ~abi->results))
            reserved |= abi->saved_by_others[i] & kept;
    /* With -fnon-call-exceptions, any access may lead to a landing pad. */
    if (usage->catches)
        reserved |= abi->callee_saved;
    /* A leaf may keep an array in the red zone, and reach it only by a negative index. */
    bool has_free_slot =
        abi->red_zone && !usage->endangers_slot && (usage->calls || !usage->computes_stack_address);
    /* Compilers keep nothing in the red zone of a function that calls, whatever its frame. */
    return (struct reserved_regs){reserved, has_free_slot,
                                  abi->red_zone && !usage->reaches_deep &&
                                      (has_free_slot || usage->calls)};
}

struct reserved_regs *find_reserved_regs(struct context *ctx, const struct code *code)
{
    const struct abi *abi = &code->arch->abi;
    struct context *scratch = context_child(ctx);
    struct register_usage *usage = NEW(scratch, struct register_usage, code->functions.count);
    struct survey survey = {code, NEW(scratch, struct register_usage, code->functions.count)};
    for_each_shard(code, (struct parallel_work){"following registers", .produce = observe_shard,
                                                .argument = &survey});
    for (size_t i = 0; i < code->functions.count; i++)
        add_member(&usage[code->functions.at[i].family], &survey.usage[i]);
    EACH(const struct fde, fde, &code->input->unwind.fdes) {
        const struct function *function = fde->lsda ? function_at(code, fde->start) : NULL;
        if (function)
            usage[function->family].catches = true;
    }
    /* The parts that were not found may use all of the red zone. */
    EACH(const struct function, function, &code->functions)
        if (function->is_inferred)
            usage[function->family].endangers_slot = usage[function->family].reaches_deep = true;
    struct reserved_regs *reserved_regs = NEW(ctx, struct reserved_regs, code->functions.count);
    for (size_t i = 0; i < code->functions.count; i++)
        reserved_regs[i] = reserved_by(abi, &usage[i]);
    context_free(scratch);
    return reserved_regs;
}
