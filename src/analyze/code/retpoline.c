/* Returns that do not lead back to just after their call. */
#include "analyze/passes.h"

/* A retpoline, or a switch of contexts, puts its target on the stack and returns to that. */
bool insn_is_disguised_jump(const struct program *program, const struct insn *insn)
{
    const uint8_t stack_pointer = program->arch->abi.stack_pointer;
    if (insn->flow != FLOW_RETURN || !(insn->reads & register_bit(stack_pointer)) ||
        insn == program->insns.at)
        return false;
    const struct insn *before = insn - 1;
    if (before->flow != FLOW_NEXT || insn_end(before) != insn->address)
        return false;
    return insn_is_push(before, stack_pointer) ||
           (before->operation == OP_STORE && before->base == stack_pointer &&
            before->index == NO_REGISTER && !before->displacement);
}

bool insn_jumps_anywhere(const struct program *program, const struct insn *insn)
{
    if (insn->flow == FLOW_JUMP_INDIRECT)
        return !(insn->traits & TRAIT_PC_RELATIVE);
    if (insn->flow != FLOW_JUMP && insn->flow != FLOW_BRANCH)
        return insn_is_disguised_jump(program, insn);
    const struct function *thunk = function_at(program, insn->target);
    if (!thunk || thunk->start != insn->target)
        return false;
    /* Its last instruction but for the padding that stops speculation. */
    for (uint32_t i = thunk->first + thunk->count; i-- > thunk->first;)
        if (!(program->insns.at[i].traits & TRAIT_PADDING))
            return insn_is_disguised_jump(program, &program->insns.at[i]);
    return false;
}

/* gcc's -mindirect-branch=thunk-inline calls a second call, or a step that drops or replaces the
 * return address and then returns. For a target in memory, gcc calls a push of it, after which
 * comes that second call or a jump to a shared thunk. */
bool insn_starts_retpoline(const struct program *program, const struct insn *call)
{
    uint32_t index = insn_starting_at(program, call->target);
    if (index == NONE || call->target == insn_end(call))
        return false;
    const struct insn *first = &program->insns.at[index];
    regset stack_pointer = register_bit(program->arch->abi.stack_pointer);
    const struct function *function = function_of(program, index);
    if (insn_calls_inward(function, first))
        return true;
    if (index + 1 == function->first + function->count)
        return false;
    const struct insn *second = first + 1;
    if (second->flow == FLOW_RETURN)
        return first->reads & stack_pointer && !(first->changes & ~stack_pointer);
    return insn_is_push(first, program->arch->abi.stack_pointer) &&
           (insn_calls_inward(function, second) ||
            (second->flow == FLOW_JUMP && function_at(program, second->target) != function));
}

/* With -fsplit-stack, libgcc's __morestack resumes its caller on a new stack, one instruction past
 * the return that follows the call. */
void find_resumed_code(struct program *program)
{
    if (!symbols_find(&program->image->symbols, "__morestack"))
        return;
    EACH(const struct function, function, &program->functions) {
        for (uint32_t i = function->first + 2; i < function->first + function->count; i++) {
            const struct insn *insn = &program->insns.at[i];
            if (insn_is_call(insn - 2) && insn[-1].flow == FLOW_RETURN)
                PUSH(program->ctx, &program->entries, insn->address);
        }
    }
    addresses_sort(&program->entries);
}
