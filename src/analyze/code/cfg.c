/* The control flow graph of the whole file. A jump into another function is an edge like any
 * other, since compilers split functions into hot and cold fragments. */
#include "analyze/known/libc.h"
#include "analyze/passes.h"

static uint32_t case_insn(const struct program *program, const struct jump_table *table,
                          uint32_t entry)
{
    uint64_t target = table_target(program, table, entry);
    const struct function *function = function_at(program, target);
    bool is_kin = function && (function->family == table->family || !function->name);
    return is_kin ? insn_starting_at(program, target) : NONE;
}

static void mark(bool *is_target, uint32_t insn)
{
    if (insn != NONE)
        is_target[insn] = true;
}

struct builder {
    struct program *program;
    uint32_t *goes_to; /* By instruction: the target of a direct branch, or NONE. */
    bool *is_cut_off;  /* By instruction: whether it does not simply follow the one before. */
    uint32_t *dispatch_nodes; /* By the head of a family. */
    index_vec successors;
};

/* Only the plain case: no return, and no way out but a last call or a trap. */
static bool may_leave(const struct function *function, const struct insn *insn, bool is_last)
{
    bool jumps = insn->flow == FLOW_JUMP || insn->flow == FLOW_BRANCH;
    return insn->flow == FLOW_RETURN || insn->flow == FLOW_JUMP_INDIRECT ||
           (jumps && (insn->target < function->start || insn->target >= function->end)) ||
           (is_last && (insn->flow == FLOW_NEXT || insn->flow == FLOW_BRANCH));
}

static void survey_shard(void *argument, size_t shard, struct buffer *out)
{
    (void)out;
    const struct builder *builder = argument;
    const struct program *program = builder->program;
    EACH_IN_SHARD(function, program, shard)
    {
        bool leaves = !function->count || function->unchecked.reason;
        for (uint32_t i = function->first, end = i + function->count; i < end; i++) {
            const struct insn *insn = &program->insns.at[i];
            builder->goes_to[i] =
                insn_is_direct_branch(insn) ? insn_starting_at(program, insn->target) : NONE;
            builder->is_cut_off[i] = i == function->first || insn[-1].flow != FLOW_NEXT ||
                                     insn_end(insn - 1) != insn->address;
            leaves = leaves || may_leave(function, insn, i + 1 == end);
        }
        function->never_returns = !leaves;
    }
}

static bool *find_targets(const struct program *program, struct context *scratch,
                          const uint32_t *goes_to)
{
    bool *is_target = NEW(scratch, bool, program->insns.count);
    for (size_t i = 0; i < program->insns.count; i++)
        mark(is_target, goes_to[i]);
    EACH(const uint64_t, entry, &program->entries)
        mark(is_target, insn_starting_at(program, *entry));
    EACH(const struct label, label, &program->labels)
        mark(is_target, insn_starting_at(program, label->address));
    EACH(const struct jump_table, table, &program->tables)
        for (uint32_t entry = 0; entry < table->count; entry++)
            mark(is_target, case_insn(program, table, entry));
    return is_target;
}

static uint32_t add_block(struct program *program, uint32_t function, uint32_t first,
                          bool is_target)
{
    PUSH(program->ctx, &program->blocks,
         (struct block){
             .first = first, .function = function, .callee = NONE, .is_target = is_target});
    return (uint32_t)program->blocks.count - 1;
}

static void split_blocks(struct program *program, const bool *is_target, const bool *is_cut_off)
{
    program->block_of = NEW(program->ctx, uint32_t, program->insns.count);
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const struct function *function = &program->functions.at[f];
        for (uint32_t i = function->first; i < function->first + function->count; i++) {
            if (is_target[i] || is_cut_off[i])
                add_block(program, f, i, is_target[i]);
            LAST(&program->blocks)->count++;
            program->block_of[i] = (uint32_t)program->blocks.count - 1;
        }
    }
}

static bool continues(const struct program *program, const struct block *block, uint32_t last)
{
    const struct insn *insn = &program->insns.at[last];
    if (!insn_falls_through(insn) || last + 1 == program->insns.count ||
        insn[1].address != insn_end(insn))
        return false;
    if (!insn_is_call(insn))
        return true;
    if (function_of(program, last + 1) != function_of(program, last))
        return false;
    /* What follows a call that never returns is another path's code. If it is nobody's, the edge
     * costs nothing, and keeps that code safe should the call return after all. */
    if (!block[1].is_target && !(insn[1].traits & TRAIT_PADDING))
        return true;
    if (block->callee != NONE)
        return !program->functions.at[program->blocks.at[block->callee].function].never_returns;
    return !libc_never_returns(name_called(program, insn));
}

/* A family's dispatch node leads to its labels, and to a dispatch node for each of its tables. */
static void add_dispatch_nodes(const struct builder *builder)
{
    struct program *program = builder->program;
    for (uint32_t f = 0; f < program->functions.count; f++)
        if (program->functions.at[f].family == f && program->functions.at[f].jumps_indirectly)
            builder->dispatch_nodes[f] = add_block(program, f, 0, false);
    EACH(struct jump_table, table, &program->tables)
        table->dispatch_node = add_block(program, table->family, 0, false);
}

static void add_successor(struct block *block, struct buffer *out, uint32_t next)
{
    buffer_append(out, &next, sizeof next);
    block->successor_count++;
}

static void link_block(const struct builder *builder, struct block *block, struct buffer *out)
{
    const struct program *program = builder->program;
    uint32_t last = block->first + block->count - 1, target = builder->goes_to[last];
    const struct insn *insn = &program->insns.at[last];
    bool falls = insn->flow == FLOW_NEXT || insn->flow == FLOW_BRANCH;
    if (insn->flow == FLOW_CALL && target != NONE)
        block->callee = program->block_of[target];
    if (continues(program, block, last))
        add_successor(block, out, program->block_of[last + 1]);
    block->is_plain = !(falls && !block->successor_count) &&
                      !(insn_is_direct_branch(insn) && target == NONE) &&
                      !insn_calls_inward(&program->functions.at[block->function], insn);
    if ((insn->flow == FLOW_JUMP || insn->flow == FLOW_BRANCH) && target != NONE)
        add_successor(block, out, program->block_of[target]);
    if (insn_jumps_anywhere(program, insn))
        add_successor(block, out,
                      builder->dispatch_nodes[program->functions.at[block->function].family]);
    block->changes = insn_is_call(insn) ? program->arch->abi.results : 0;
    for (insn = &program->insns.at[block->first]; insn <= &program->insns.at[last]; insn++) {
        block->is_plain &= !(insn->traits & (TRAIT_IMMOVABLE | TRAIT_SCALABLE));
        block->changes |= insn->changes;
    }
}

static void link_shard(void *argument, size_t shard, struct buffer *out)
{
    const struct builder *builder = argument;
    const struct program *program = builder->program;
    EACH_IN_SHARD(function, program, shard)
    for (uint32_t i = function->first; i < function->first + function->count;
         i += program->blocks.at[program->block_of[i]].count)
        link_block(builder, &program->blocks.at[program->block_of[i]], out);
}

static void collect_shard(void *argument, size_t shard, const struct buffer *out)
{
    (void)shard;
    struct builder *builder = argument;
    COLLECT(builder->program->ctx, &builder->successors, out);
}

/* With no `successors` yet, it only counts. */
static void link_dispatch_node(const struct program *program, uint32_t dispatch_node, uint32_t next)
{
    struct block *block = &program->blocks.at[dispatch_node];
    if (program->successors)
        program->successors[block->first_successor + block->successor_count] = next;
    block->successor_count++;
}

static void link_dispatch_nodes(const struct builder *builder)
{
    const struct program *program = builder->program;
    EACH(const struct jump_table, table, &program->tables) {
        if (builder->dispatch_nodes[table->family])
            link_dispatch_node(program, builder->dispatch_nodes[table->family],
                               table->dispatch_node);
        for (uint32_t entry = 0; entry < table->count; entry++) {
            uint32_t insn = case_insn(program, table, entry);
            if (insn != NONE)
                link_dispatch_node(program, table->dispatch_node, program->block_of[insn]);
        }
    }
    EACH(struct label, label, &program->labels) {
        uint32_t insn = insn_starting_at(program, label->address);
        label->block = program->block_of[insn];
        link_dispatch_node(program, builder->dispatch_nodes[function_of(program, insn)->family],
                           label->block);
    }
}

/* The dispatch nodes come last among the blocks, and so do their successors. */
static void store_successors(struct builder *builder)
{
    struct program *program = builder->program;
    link_dispatch_nodes(builder);
    uint32_t total = 0;
    EACH(struct block, block, &program->blocks) {
        block->first_successor = total;
        total += block->successor_count;
        block->successor_count = block->count ? block->successor_count : 0;
    }
    RESERVE(program->ctx, &builder->successors, total + 1 - builder->successors.count);
    program->successors = builder->successors.at;
    link_dispatch_nodes(builder);
}

void build_graph(struct program *program)
{
    const char *stage = "following control flow";
    struct context *scratch = context_child(program->ctx);
    struct builder builder = {program, NEW(scratch, uint32_t, program->insns.count),
                              NEW(scratch, bool, program->insns.count),
                              .dispatch_nodes = NEW(scratch, uint32_t, program->functions.count)};
    for_each_shard(program,
                   (struct parallel_work){stage, .produce = survey_shard, .argument = &builder});
    split_blocks(program, find_targets(program, scratch, builder.goes_to), builder.is_cut_off);
    add_dispatch_nodes(&builder);
    for_each_shard(program, (struct parallel_work){stage, .produce = link_shard,
                                                   .collect = collect_shard, .argument = &builder});
    store_successors(&builder);
    context_free(scratch);
}

void link_predecessors(struct program *program)
{
    struct block *blocks = program->blocks.at;
    uint32_t total = 0;
    EACH(const struct block, block, &program->blocks)
        for (uint32_t i = 0; i < block->successor_count; i++)
            blocks[program->successors[block->first_successor + i]].predecessor_count++;
    EACH(struct block, block, &program->blocks) {
        block->first_predecessor = total;
        total += block->predecessor_count;
        block->predecessor_count = 0;
    }
    program->predecessors = NEW(program->ctx, uint32_t, total);
    for (uint32_t from = 0; from < program->blocks.count; from++) {
        for (uint32_t i = 0; i < blocks[from].successor_count; i++) {
            struct block *to = &blocks[program->successors[blocks[from].first_successor + i]];
            if (to->predecessor_count < COUNT_OF(to->near_predecessors))
                to->near_predecessors[to->predecessor_count] = from;
            program->predecessors[to->first_predecessor + to->predecessor_count++] = from;
        }
    }
}
