/* Returns that do not lead back to just after their call. */
#include "analyze/passes.h"

/* A retpoline, or a switch of contexts, puts its target on the stack and returns to that. */
bool insn_is_disguised_jump(const struct program *program, const struct insn *insn)
{
    const struct retpolines *retpolines = program->arch->retpolines;
    if (!retpolines || insn->flow != FLOW_RETURN || insn == program->insns.at)
        return false;
    const struct insn *before = insn - 1;
    return before->flow == FLOW_NEXT && insn_end(before) == insn->address &&
           retpolines->replaces_return_address(before, insn);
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

bool insn_starts_retpoline(const struct program *program, const struct insn *call)
{
    uint32_t index = insn_starting_at(program, call->target);
    if (!program->arch->retpolines || index == NONE || call->target == insn_end(call))
        return false;
    const struct insn *first = &program->insns.at[index];
    const struct function *function = function_of(program, index);
    const struct insn *second = index + 1 == function->first + function->count ? NULL : first + 1;
    return program->arch->retpolines->starts_body(first, second, function->start, function->end);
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
