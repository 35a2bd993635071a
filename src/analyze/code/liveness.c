/* Which registers and flags are live, over the whole file at once.
 *
 * The calling convention is not enough. gcc's -fipa-ra keeps values in scratch registers across a
 * call to a function that it knows leaves them alone, and assembly has conventions of its own. So
 * liveness flows into a direct call's callee, and from every return site back to its returns. */
#include "analyze/code/liveness.h"
#include "analyze/code/retpoline.h"

struct use {
    uint32_t user, next;
};

/* The nodes are the blocks, then one exit for each function. */
struct solver {
    const struct code *code;
    struct context *scratch;
    struct node {
        regset live_in, live_out, kills;
        uint32_t first_user; /* A list of the nodes that this one's live_in flows to. */
        bool is_pending;
    } * nodes;
    VEC(struct use) uses;
};

static void depends(struct solver *solver, uint32_t user, uint32_t source)
{
    PUSH(solver->scratch, &solver->uses, (struct use){user, solver->nodes[source].first_user});
    solver->nodes[source].first_user = (uint32_t)solver->uses.count;
}

static uint32_t exit_of(const struct solver *solver, uint32_t block)
{
    const struct code *code = solver->code;
    return (uint32_t)code->blocks.count + code->blocks.at[block].function;
}

/* What is live after a block's last instruction, whatever the rest of the graph says. */
static regset live_by_convention(struct solver *solver, uint32_t index)
{
    const struct code *code = solver->code;
    const struct block *block = &code->blocks.at[index];
    const struct insn *last = INSN(code, block_last(block));
    const struct function *function = &code->functions.at[block->function];
    const struct abi *abi = &code->arch->abi;
    regset outside = abi->call_inputs | abi->callee_saved;
    bool is_branch = last->flow == FLOW_BRANCH || last->flow == FLOW_JUMP;
    bool is_missing_edge = successor_count(block) < (last->flow == FLOW_BRANCH ? 2U : 1U);

    if (insn_is_call(last) && block->callee != NONE)
        return abi->callee_saved; /* An exception or a longjmp may bring them back. */
    if (last->flow == FLOW_STOP)
        return ~abi->flags; /* For a debugger or a handler. */
    if (last->flow == FLOW_RETURN || last->flow == FLOW_JUMP_INDIRECT ||
        (is_branch && is_missing_edge))
        depends(solver, index, exit_of(solver, index));
    if (insn_is_disguised_jump(code, last))
        return ~abi->flags;
    if (last->flow == FLOW_JUMP_INDIRECT && code->functions.at[function->family].is_opaque)
        return ALL_REGISTERS;
    if (last->flow == FLOW_JUMP_INDIRECT)
        return block_jumps_by_table(code, block) ? 0 : outside;
    if (last->flow == FLOW_CALL_INDIRECT)
        return outside;
    if (last->flow == FLOW_RETURN || (!is_missing_edge && last->flow != FLOW_CALL))
        return 0;
    return last->flow != FLOW_NEXT && import_called(code, last) ? outside : ALL_REGISTERS;
}

/* Code seldom sets these registers, so nothing else would end their life, and one trap's need for
 * every register would spread over the whole file. */
static regset lost_in_plt(const struct code *code, const struct block *block)
{
    regset scratch = code->arch->abi.plt_scratch;
    if (!scratch || !block->count)
        return 0;
    const struct insn *last = INSN(code, block_last(block));
    return last->flow == FLOW_CALL && import_called(code, last) ? scratch : 0;
}

static void connect(struct solver *solver, uint32_t index)
{
    const struct code *code = solver->code;
    const struct block *block = &code->blocks.at[index];
    for (uint32_t i = 0; i < successor_count(block); i++) {
        uint32_t next = code->successors[block->first_successor + i];
        if (block->callee != NONE) {
            depends(solver, exit_of(solver, block->callee), next);
            continue;
        }
        depends(solver, index, next);
        if (exit_of(solver, next) != exit_of(solver, index))
            depends(solver, exit_of(solver, next), exit_of(solver, index));
    }
    if (block->callee != NONE)
        depends(solver, index, block->callee);
}

static void describe_block(struct solver *solver, uint32_t index)
{
    const struct code *code = solver->code;
    const struct block *block = &code->blocks.at[index];
    struct node *node = &solver->nodes[index];
    connect(solver, index);
    if (!block->count)
        return;
    node->live_in = node->live_out = live_by_convention(solver, index);
    if (code->functions.at[block->function].is_irregular) {
        node->live_in = node->live_out = ALL_REGISTERS;
        return;
    }
    node->kills = lost_in_plt(code, block);
    for (uint32_t i = block->first + block->count; i-- > block->first;) {
        node->live_in = live_before(SHAPE(code, i), node->live_in);
        node->kills |= SHAPE(code, i)->kills;
    }
}

static void solve(struct solver *solver, uint32_t count)
{
    uint32_t *pending = NEW(solver->scratch, uint32_t, count), waiting = count;
    for (uint32_t i = 0; i < count; i++) {
        pending[i] = i;
        solver->nodes[i].is_pending = true;
    }
    while (waiting) {
        struct node *source = &solver->nodes[pending[--waiting]];
        source->is_pending = false;
        for (uint32_t at = source->first_user; at; at = solver->uses.at[at - 1].next) {
            uint32_t index = solver->uses.at[at - 1].user;
            struct node *user = &solver->nodes[index];
            regset gained = source->live_in & ~user->kills & ~user->live_in;
            user->live_out |= source->live_in;
            user->live_in |= gained;
            if (gained && !user->is_pending) {
                user->is_pending = true;
                pending[waiting++] = index;
            }
        }
    }
}

const regset *find_liveness(struct context *ctx, const struct code *code)
{
    const struct abi *abi = &code->arch->abi;
    uint32_t blocks = (uint32_t)code->blocks.count;
    uint32_t count = blocks + (uint32_t)code->functions.count;
    struct solver solver = {.code = code, .scratch = context_child(ctx)};
    solver.nodes = NEW_TOUCHED(solver.scratch, struct node, count);
    RESERVE(solver.scratch, &solver.uses, (size_t)count + 1);
    for (uint32_t i = blocks; i < count; i++)
        solver.nodes[i].live_in = abi->results | abi->callee_saved;
    /* Nothing is known of what such a caller keeps in its registers. */
    EACH(const uint64_t, target, &code->stray_targets) {
        uint32_t insn = insn_starting_at(code, *target);
        if (insn != NONE)
            solver.nodes[exit_of(&solver, block_of(code, insn))].live_in = ALL_REGISTERS;
    }
    for (uint32_t i = 0; i < blocks; i++)
        describe_block(&solver, i);
    solve(&solver, count);
    regset *live_out = NEW(ctx, regset, blocks);
    for (uint32_t i = 0; i < blocks; i++)
        live_out[i] = solver.nodes[i].live_out & ~lost_in_plt(code, &code->blocks.at[i]);
    context_free(solver.scratch);
    return live_out;
}
