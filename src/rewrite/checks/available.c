#include "rewrite/checks/available.h"

#include "runtime/abi.h"

static struct fact fact_of(const struct insn *insn)
{
    return (struct fact){insn->displacement,  insn->base,
                         insn->index,         (uint8_t)insn->scale,
                         (uint8_t)insn->size, (insn->access & ACCESS_WRITE) != 0};
}

/* An aligned load may run past an object's end, so it vouches only for its like and for its first
 * byte. If it is wider than a granule, it may even start before the object. */
static bool vouches_for(const struct fact *fact, struct fact wanted)
{
    if (fact->writes)
        return fact->size >= wanted.size;
    return wanted.size == 1 ? fact->size <= SHADOW_GRANULE
                            : !wanted.writes && fact->size == wanted.size;
}

static bool is_known(const struct facts *facts, struct fact wanted)
{
    for (const struct fact *fact = facts->at; fact < facts->at + facts->count; fact++)
        if (fact->displacement == wanted.displacement && fact->base == wanted.base &&
            fact->index == wanted.index && fact->scale == wanted.scale && vouches_for(fact, wanted))
            return true;
    return false;
}

static bool has_plain_address(const struct insn *insn)
{
    return !(insn->traits & (TRAIT_BLOCK | TRAIT_PC_RELATIVE));
}

bool facts_cover(const struct facts *facts, const struct insn *insn)
{
    return has_plain_address(insn) &&
           (facts->stack & register_bit(insn->base) || is_known(facts, fact_of(insn)));
}

static void learn(struct facts *facts, struct fact fact)
{
    if (facts->count == FACT_LIMIT)
        memmove(facts->at, facts->at + 1, --facts->count * sizeof fact);
    facts->at[facts->count++] = fact;
}

static void forget(struct facts *facts, const struct insn *insn)
{
    uint8_t kept = 0;
    for (unsigned i = 0; i < facts->count; i++) {
        struct fact fact = facts->at[i];
        if (insn->changes & (register_bit(fact.base) | register_bit(fact.index))) {
            int factor =
                (fact.base == insn->result) + (fact.index == insn->result ? fact.scale : 0);
            int64_t moved = fact.displacement - (int64_t)insn->displacement * factor;
            if (!insn_is_step(insn) || moved != (int32_t)moved)
                continue;
            fact.displacement = (int32_t)moved;
        }
        facts->at[kept++] = fact;
    }
    facts->count = kept;
}

void facts_step(struct facts *facts, const struct abi *abi, const struct insn *insn, bool is_wanted)
{
    if (is_wanted && has_plain_address(insn) && !facts_cover(facts, insn))
        learn(facts, fact_of(insn));
    bool points_to_stack = insn->operation == OP_LINEAR && insn->index == NO_REGISTER &&
                           !(insn->traits & TRAIT_NARROW) &&
                           facts->stack & register_bit(insn->base);
    facts->stack &= ~insn->changes;
    facts->stack |=
        register_bit(abi->stack_pointer) | (points_to_stack ? register_bit(insn->result) : 0);
    if (insn_is_call(insn)) {
        facts->count = 0;
        facts->stack &= abi->callee_saved;
    } else if (insn->changes & ~abi->flags) {
        forget(facts, insn);
    }
}

/* Keeps what `other` also knows, and returns whether that changed anything. */
static bool meet(struct facts *facts, const struct facts *other)
{
    uint8_t kept = 0;
    for (unsigned i = 0; i < facts->count; i++)
        if (is_known(other, facts->at[i]))
            facts->at[kept++] = facts->at[i];
    bool changed = kept != facts->count || facts->stack & ~other->stack;
    facts->count = kept;
    facts->stack &= other->stack;
    return changed;
}

/* No fact passes from one family of functions to another, so each is solved by itself. */
struct solver {
    const struct program *program;
    const struct patched_operands *operands;
    const bool *is_wanted;
    struct facts *facts; /* This and the next are by block. */
    struct mark {
        uint32_t next; /* In a family's stack of blocks to look at. */
        bool is_set, is_stacked, is_stale;
    } * marks;
    uint32_t *stack; /* By the head of a family: the top of that stack, or NONE. */
};

static uint32_t family_at(const struct program *program, uint32_t block)
{
    return program->code->functions.at[program->code->blocks.at[block].function].family;
}

static void enqueue(const struct solver *solver, uint32_t *stack, uint32_t block)
{
    struct mark *mark = &solver->marks[block];
    if (!mark->is_stacked) {
        mark->next = *stack;
        *stack = block;
    }
    mark->is_set = mark->is_stacked = mark->is_stale = true;
}

static void solve_block(const struct solver *solver, uint32_t *stack, uint32_t index,
                        uint32_t family)
{
    const struct program *program = solver->program;
    const struct block *block = &program->code->blocks.at[index];
    struct facts facts = solver->facts[index];
    solver->marks[index].is_stale = false;
    for (uint32_t i = block->first; i < block->first + block->count; i++)
        facts_step(&facts, &program->arch->abi, PATCHED(solver->operands, i), solver->is_wanted[i]);
    for (uint32_t i = 0; i < block->successor_count; i++) {
        uint32_t next = program->code->successors[block->first_successor + i];
        if (family_at(program, next) != family)
            continue;
        if (!solver->marks[next].is_set)
            solver->facts[next] = facts;
        else if (!meet(&solver->facts[next], &facts))
            continue;
        enqueue(solver, stack, next);
    }
}

static void solve_family(const struct solver *solver, uint32_t family)
{
    const struct program *program = solver->program;
    struct mark *marks = solver->marks;
    for (uint32_t entry = solver->stack[family]; entry != NONE; entry = marks[entry].next)
        solver->facts[entry] =
            (struct facts){register_bit(program->arch->abi.stack_pointer), .count = 0};
    for (uint32_t stack = solver->stack[family]; stack != NONE;) {
        uint32_t block = stack;
        stack = marks[block].next;
        marks[block].is_stacked = false;
        /* Going on in address order reads memory in order, however far the branches lead. */
        while (block < program->code->blocks.count && family_at(program, block) == family &&
               marks[block].is_stale)
            solve_block(solver, &stack, block++, family);
    }
}

static void solve_shard(void *argument, size_t shard, struct buffer *out)
{
    (void)out;
    const struct solver *solver = argument;
    const index_vec *shards = &solver->program->code->shards;
    for (uint32_t function = shards->at[shard]; function < shards->at[shard + 1]; function++)
        solve_family(solver, function);
}

/* Control may come to a block with nothing known. */
static void enter(const struct solver *solver, uint32_t block)
{
    enqueue(solver, &solver->stack[family_at(solver->program, block)], block);
}

const struct facts *facts_find(struct context *ctx, const struct patched_operands *operands,
                               const bool *is_wanted)
{
    const struct program *program = operands->program;
    struct solver solver = {program,
                            operands,
                            is_wanted,
                            NEW(ctx, struct facts, program->code->blocks.count),
                            NEW_TOUCHED(ctx, struct mark, program->code->blocks.count),
                            NEW(ctx, uint32_t, program->code->functions.count)};
    for (size_t i = 0; i < program->code->functions.count; i++)
        solver.stack[i] = NONE;
    EACH(const uint64_t, entry, &program->code->entries) {
        uint32_t insn = insn_starting_at(program->code, *entry);
        if (insn != NONE)
            enter(&solver, block_of(program->code, insn));
    }
    EACH(const struct block, block, &program->code->blocks) {
        if (block->callee != NONE)
            enter(&solver, block->callee);
        for (uint32_t i = 0; block->is_reached && i < block->successor_count; i++) {
            uint32_t next = program->code->successors[block->first_successor + i];
            if (family_at(program, next) != program->code->functions.at[block->function].family)
                enter(&solver, next);
        }
    }
    for_each_shard(
        program->code,
        (struct parallel_work){"following registers", .produce = solve_shard, .argument = &solver});
    return solver.facts;
}
