/* Sequences that compilers emit for indirect jumps: retpolines and switches. */
#include "arch/x86_64/x86_64.h"

static bool replaces_return_address(const struct insn *store, const struct insn *ret)
{
    return ret->reads & register_bit(RSP) &&
           (insn_is_push(store, RSP) || (store->operation == OP_STORE && store->base == RSP &&
                                         store->index == NO_REGISTER && !store->displacement));
}

static bool calls_inside(const struct insn *insn, uint64_t start, uint64_t end)
{
    return insn->flow == FLOW_CALL && insn->target > start && insn->target < end;
}

/* With gcc's -mindirect-branch=thunk-inline, the body takes one of three forms: another call; an
 * instruction that drops or replaces the return address, and then a return; or, for a target in
 * memory, a push of the target, and then another call or a jump to a shared thunk. */
static bool starts_body(const struct insn *first, const struct insn *second, uint64_t start,
                        uint64_t end)
{
    if (calls_inside(first, start, end))
        return true;
    if (!second)
        return false;
    if (second->flow == FLOW_RETURN)
        return first->reads & register_bit(RSP) && !(first->changes & ~register_bit(RSP));
    bool jumps_out = second->flow == FLOW_JUMP && (second->target < start || second->target >= end);
    return insn_is_push(first, RSP) && (calls_inside(second, start, end) || jumps_out);
}

const struct retpolines x86_retpolines = {replaces_return_address, starts_body};

/* movslq (table, index, 4), entry; add table, entry; jmp *entry */
bool x86_loads_table_entry(const struct insn insns[TABLE_JUMP_LENGTH])
{
    const struct insn *load = &insns[0], *sum = &insns[1], *jump = &insns[2];
    return sum->operation == OP_LINEAR && sum->result == jump->source &&
           load->operation == OP_LOAD && load->result == sum->base && load->base == sum->index;
}
