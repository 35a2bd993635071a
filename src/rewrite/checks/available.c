#include "rewrite/checks/available.h"

#include "runtime/abi.h"

enum {
    FACT_LIMIT = 6
};

/* An access at this address was checked. */
struct fact {
    int32_t displacement;
    uint8_t base, index;
    uint8_t scale, size;
    bool writes;
};

struct facts {
    regset stack;     /* Registers that point into the stack, which has no redzones of ours. */
    regset registers; /* At least those of the facts. */
    uint8_t count;
    struct fact at[FACT_LIMIT]; /* Oldest first. */
};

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

static void learn(struct facts *facts, struct fact fact)
{
    if (facts->count == FACT_LIMIT)
        memmove(facts->at, facts->at + 1, --facts->count * sizeof fact);
    facts->at[facts->count++] = fact;
    facts->registers |= register_bit(fact.base) | register_bit(fact.index);
}

static void forget(struct facts *facts, const struct patched_operands *operands, uint32_t index)
{
    const struct insn *insn = SHAPE(operands->program->code, index);
    uint8_t kept = 0;
    facts->registers = 0;
    for (unsigned i = 0; i < facts->count; i++) {
        struct fact *fact = &facts->at[i];
        const regset registers = register_bit(fact->base) | register_bit(fact->index);
        if (insn->changes & registers) {
            if (!insn_is_step(insn))
                continue;
            int factor =
                (fact->base == insn->result) + (fact->index == insn->result ? fact->scale : 0);
            int64_t moved =
                fact->displacement - (int64_t)PATCHED(operands, index)->displacement * factor;
            if (moved != (int32_t)moved)
                continue;
            fact->displacement = (int32_t)moved;
        }
        if (kept++ != i)
            facts->at[kept - 1] = *fact;
        facts->registers |= registers;
    }
    facts->count = kept;
}

/* Returns whether an access was covered, and else takes it as checked. */
static bool visit_access(struct facts *facts, const struct insn *insn)
{
    if (!has_plain_address(insn))
        return false;
    if (facts->stack & register_bit(insn->base) || is_known(facts, fact_of(insn)))
        return true;
    learn(facts, fact_of(insn));
    return false;
}

/* Steps over one instruction, and returns whether its access was covered. */
static inline bool step(struct facts *facts, const struct patched_operands *operands,
                        uint32_t index, bool is_wanted)
{
    const struct abi *abi = &operands->program->arch->abi;
    const struct insn *insn = SHAPE(operands->program->code, index);
    const bool is_covered = is_wanted && visit_access(facts, PATCHED(operands, index));
    const bool points_to_stack = (insn->operation == OP_LINEAR) & (insn->index == NO_REGISTER) &
                                 !(insn->traits & TRAIT_NARROW) &
                                 ((facts->stack & register_bit(insn->base)) != 0);
    facts->stack = (facts->stack & ~insn->changes) | register_bit(abi->stack_pointer) |
                   (register_bit(insn->result) & (0U - points_to_stack));
    if (insn_is_call(insn)) {
        facts->count = 0;
        facts->registers = 0;
        facts->stack &= abi->callee_saved;
    } else if (insn->changes & facts->registers) {
        forget(facts, operands, index);
    }
    return is_covered;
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
struct job {
    const struct patched_operands *operands;
    const struct code *code;
    bool remembers;
    uint8_t *needs;
    uint32_t *node_of;     /* By block: its node in its family's solver, counted from 1; or 0. */
    uint32_t *next_entry;  /* By block: the next in its family's list of entries, plus 2; or 0. */
    uint32_t *first_entry; /* By the head of a family: that list, whose end is 1. */
};

struct node {
    struct facts facts, exit; /* On entry and at the end. */
    uint32_t block;
    bool is_stacked, is_stale;
};

struct solver {
    const struct job *job;
    struct context *scratch;
    uint32_t family;
    VEC(struct node) nodes;
    index_vec stack;
};

static struct node *node_at(const struct solver *solver, uint32_t block)
{
    const struct job *job = solver->job;
    return block < job->code->blocks.count && family_at(job->code, block) == solver->family &&
                   job->node_of[block]
               ? &solver->nodes.at[job->node_of[block] - 1]
               : NULL;
}

static void arrive(struct solver *solver, uint32_t block, const struct facts *facts)
{
    uint32_t *number = &solver->job->node_of[block];
    if (!*number) {
        RESERVE(solver->scratch, &solver->nodes, 1);
        struct node *added = &solver->nodes.at[solver->nodes.count++];
        added->facts = *facts;
        added->block = block;
        added->is_stacked = false;
        *number = (uint32_t)solver->nodes.count;
    } else if (!meet(&solver->nodes.at[*number - 1].facts, facts)) {
        return;
    }
    struct node *node = &solver->nodes.at[*number - 1];
    if (!node->is_stacked)
        PUSH(solver->scratch, &solver->stack, block);
    node->is_stacked = node->is_stale = true;
}

/* The last time that a block is solved, its facts are final. */
static void solve_block(struct solver *solver, struct node *node)
{
    const struct job *job = solver->job;
    const struct code *code = job->code;
    const struct block *block = &code->blocks.at[node->block];
    struct facts facts = node->facts;
    node->is_stale = false;
    for (uint32_t i = block->first; i < block->first + block->count; i++) {
        const bool is_covered = step(&facts, job->operands, i, job->needs[i]);
        if (job->needs[i])
            job->needs[i] = is_covered ? NEED_COVERED : NEED_CHECK;
        facts.count = job->remembers ? facts.count : 0;
    }
    node->exit = facts;
    for (uint32_t i = 0; i < successor_count(block); i++) {
        const uint32_t next = code->successors[block->first_successor + i];
        if (family_at(code, next) == solver->family)
            arrive(solver, next, &facts);
    }
}

/* Whether the block before does nothing but fall into this one. */
static bool only_falls_in(const struct code *code, uint32_t from, uint32_t to)
{
    if (from + 1 != to || !code->blocks.at[from].count)
        return false;
    const struct insn *last = INSN(code, block_last(&code->blocks.at[from]));
    return insn_falls_through(last) &&
           (last->flow != FLOW_BRANCH || last->target != insn_end(last));
}

static void find_covered_by_jumps(const struct solver *solver, const struct node *node)
{
    const struct job *job = solver->job;
    const struct code *code = job->code;
    const struct block *block = &code->blocks.at[node->block];
    struct facts facts;
    bool is_jumped_to = false;
    for (uint32_t i = 0; i < predecessor_count(block); i++) {
        const uint32_t from = block_predecessor(code, block, i);
        const struct node *source = node_at(solver, from);
        if (!source || only_falls_in(code, from, node->block))
            continue;
        if (is_jumped_to)
            meet(&facts, &source->exit);
        else
            facts = source->exit;
        is_jumped_to = true;
    }
    for (uint32_t i = block->first; is_jumped_to && facts.count && i <= block_last(block); i++)
        if (step(&facts, job->operands, i, job->needs[i]) && job->needs[i] == NEED_CHECK)
            job->needs[i] = NEED_ON_FALLING_IN;
}

static void solve_family(struct solver *solver)
{
    const struct job *job = solver->job;
    const struct facts nothing = {register_bit(job->code->arch->abi.stack_pointer), .count = 0};
    solver->nodes.count = 0;
    for (uint32_t entry = job->first_entry[solver->family]; entry > 1;
         entry = job->next_entry[entry - 2]) {
        arrive(solver, entry - 2, &nothing);
    }
    while (solver->stack.count) {
        uint32_t block = solver->stack.at[--solver->stack.count];
        struct node *node = node_at(solver, block);
        node->is_stacked = false;
        /* Going on in address order reads memory in order, however far the branches lead. */
        for (; node && node->is_stale; node = node_at(solver, ++block))
            solve_block(solver, node);
    }
    EACH(const struct node, node, &solver->nodes) {
        const struct block *block = &job->code->blocks.at[node->block];
        if (!job->next_entry[node->block] && block->count && predecessor_count(block) > 1)
            find_covered_by_jumps(solver, node);
    }
}

static void solve_shard(void *argument, size_t shard, struct buffer *out)
{
    struct solver solver = {argument, .scratch = context_child(out->ctx)};
    const index_vec *shards = &solver.job->code->shards;
    for (solver.family = shards->at[shard]; solver.family < shards->at[shard + 1]; solver.family++)
        solve_family(&solver);
    context_free(solver.scratch);
}

/* Control may come to a block with nothing known. */
static void enter(const struct job *job, uint32_t block)
{
    uint32_t *first = &job->first_entry[family_at(job->code, block)];
    if (job->next_entry[block])
        return;
    job->next_entry[block] = MAX(*first, 1);
    *first = block + 2;
}

void lower_needs(const struct patched_operands *operands, bool remembers, uint8_t *needs)
{
    const struct code *code = operands->program->code;
    struct context *scratch = context_child(code->ctx);
    struct job job = {operands,
                      code,
                      remembers,
                      .node_of = NEW_TOUCHED(scratch, uint32_t, code->blocks.count),
                      NEW(scratch, uint32_t, code->blocks.count),
                      NEW(scratch, uint32_t, code->functions.count)};
    job.needs = needs;
    EACH(const uint64_t, entry, &code->entries) {
        uint32_t insn = insn_starting_at(code, *entry);
        if (insn != NONE)
            enter(&job, block_of(code, insn));
    }
    EACH(const struct block, block, &code->blocks) {
        if (block->callee != NONE)
            enter(&job, block->callee);
        for (uint32_t i = 0; block->is_reached && i < successor_count(block); i++) {
            uint32_t next = code->successors[block->first_successor + i];
            if (family_at(code, next) != code->functions.at[block->function].family)
                enter(&job, next);
        }
    }
    for_each_shard(code, (struct parallel_work){"following registers", .produce = solve_shard,
                                                .argument = &job});
    context_free(scratch);
}
