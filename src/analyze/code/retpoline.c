#include "analyze/code/retpoline.h"

/* A retpoline, or a switch of contexts, puts its target on the stack and returns to that. */
bool insn_is_disguised_jump(const struct code *code, const struct insn *insn)
{
    const struct retpolines *retpolines = code->arch->retpolines;
    const uint32_t index =
        retpolines && insn->flow == FLOW_RETURN ? insn_starting_at(code, insn->address) : NONE;
    if (!index || index == NONE)
        return false;
    const struct insn *before = INSN(code, index - 1);
    return before->flow == FLOW_NEXT && insn_end(before) == insn->address &&
           retpolines->replaces_return_address(before, insn);
}

bool insn_jumps_anywhere(const struct code *code, const struct insn *insn)
{
    if (insn->flow == FLOW_JUMP_INDIRECT)
        return !(insn->traits & TRAIT_PC_RELATIVE);
    if (insn->flow != FLOW_JUMP && insn->flow != FLOW_BRANCH)
        return insn_is_disguised_jump(code, insn);
    const struct function *thunk = function_at(code, insn->target);
    if (!thunk || thunk->start != insn->target)
        return false;
    /* Its last instruction but for the padding that stops speculation. */
    for (uint32_t i = thunk->first + thunk->count; i-- > thunk->first;)
        if (!(SHAPE(code, i)->traits & TRAIT_PADDING))
            return insn_is_disguised_jump(code, INSN(code, i));
    return false;
}

bool insn_starts_retpoline(const struct code *code, const struct insn *call)
{
    uint32_t index = insn_starting_at(code, call->target);
    if (!code->arch->retpolines || index == NONE || call->target == insn_end(call))
        return false;
    const struct insn *first = INSN(code, index);
    const struct function *function = function_of(code, index);
    const struct insn *second =
        index + 1 == function->first + function->count ? NULL : INSN(code, index + 1);
    return code->arch->retpolines->starts_body(first, second, function->start, function->end);
}
