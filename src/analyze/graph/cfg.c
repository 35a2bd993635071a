/* The control flow graph of the whole file. A jump into another function is an edge like any
 * other, since compilers split functions into hot and cold fragments. */
#include "analyze/code/retpoline.h"
#include "analyze/graph/graph.h"
#include "analyze/known/libc.h"

static uint32_t case_insn(const struct code *code, const struct jump_table *table, uint32_t entry)
{
    uint64_t target = table_target(code, table, entry);
    const struct function *function = function_at(code, target);
    bool is_kin = function && (function->family == table->family || !function->name);
    return is_kin ? insn_starting_at(code, target) : NONE;
}

static void mark(bool *is_target, uint32_t insn)
{
    if (insn != NONE)
        is_target[insn] = true;
}

struct builder {
    struct code *code;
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
    struct code *code = builder->code;
    EACH_IN_SHARD(struct function, function, code, shard) {
        bool leaves = !function->count || function->uncopyable.all;
        for (uint32_t i = function->first, end = i + function->count; i < end; i++) {
            const struct insn *before = i == function->first ? NULL : SHAPE(code, i - 1);
            builder->is_cut_off[i] =
                !before || before->flow != FLOW_NEXT ||
                insn_address(code, i - 1) + before->length != insn_address(code, i);
            builder->goes_to[i] = NONE;
            if (SHAPE(code, i)->flow == FLOW_NEXT && i + 1 < end)
                continue;
            const struct insn *insn = INSN(code, i);
            if (insn_is_direct_branch(insn))
                builder->goes_to[i] = insn_starting_at(code, insn->target);
            leaves = leaves || may_leave(function, insn, i + 1 == end);
        }
        function->never_returns = !leaves;
    }
}

static bool *find_targets(const struct code *code, struct context *scratch, const uint32_t *goes_to)
{
    bool *is_target = NEW(scratch, bool, code->insns.count);
    for (size_t i = 0; i < code->insns.count; i++)
        mark(is_target, goes_to[i]);
    EACH(const uint64_t, entry, &code->entries)
        mark(is_target, insn_starting_at(code, *entry));
    EACH(const struct label, label, &code->labels)
        mark(is_target, insn_starting_at(code, label->address));
    EACH(const struct jump_table, table, &code->tables)
        for (uint32_t entry = 0; entry < table->count; entry++)
            mark(is_target, case_insn(code, table, entry));
    return is_target;
}

static uint32_t add_block(struct code *code, uint32_t function, uint32_t first, bool is_target)
{
    PUSH(code->ctx, &code->blocks,
         (struct block){
             .first = first, .function = function, .callee = NONE, .is_target = is_target});
    return (uint32_t)code->blocks.count - 1;
}

static void split_blocks(struct code *code, const bool *is_target, const bool *is_cut_off)
{
    for (uint32_t f = 0; f < code->functions.count; f++) {
        const struct function *function = &code->functions.at[f];
        for (uint32_t i = function->first; i < function->first + function->count; i++) {
            if (is_target[i] || is_cut_off[i])
                add_block(code, f, i, is_target[i]);
            LAST(&code->blocks)->count++;
        }
    }
    code->block_index = KEY_INDEX(code->ctx, &code->blocks, first);
}

static bool continues(const struct code *code, const struct block *block, uint32_t last)
{
    const struct insn *insn = INSN(code, last);
    if (!insn_falls_through(insn) || last + 1 == code->insns.count ||
        insn_address(code, last + 1) != insn_end(insn))
        return false;
    if (!insn_is_call(insn))
        return true;
    if (block[1].function != block->function)
        return false;
    /* What follows a call that never returns is another path's code. If it is nobody's, the edge
     * costs nothing, and keeps that code safe should the call return after all. */
    if (!block[1].is_target && !(SHAPE(code, last + 1)->traits & TRAIT_PADDING))
        return true;
    if (block->callee != NONE)
        return !code->functions.at[code->blocks.at[block->callee].function].never_returns;
    return !libc_never_returns(name_called(code, insn));
}

/* A family's dispatch node leads to its labels, and to a dispatch node for each of its tables. */
static void add_dispatch_nodes(const struct builder *builder)
{
    struct code *code = builder->code;
    for (uint32_t f = 0; f < code->functions.count; f++)
        if (code->functions.at[f].family == f && code->functions.at[f].jumps_indirectly)
            builder->dispatch_nodes[f] = add_block(code, f, 0, false);
    EACH(struct jump_table, table, &code->tables)
        table->dispatch_node = add_block(code, table->family, 0, false);
}

/* Until store_successors(), a block's `first_successor` is their count. */
static void add_successor(struct block *block, struct buffer *out, uint32_t next)
{
    buffer_append(out, &next, sizeof next);
    block->first_successor++;
}

static void link_block(const struct builder *builder, struct block *block, struct buffer *out)
{
    struct code *code = builder->code;
    uint32_t last = block->first + block->count - 1, target = builder->goes_to[last];
    const struct insn *insn = INSN(code, last);
    bool falls = insn->flow == FLOW_NEXT || insn->flow == FLOW_BRANCH;
    if (insn->flow == FLOW_CALL && target != NONE)
        block->callee = block_of(code, target);
    if (continues(code, block, last))
        add_successor(block, out, (uint32_t)(block + 1 - code->blocks.at));
    block->is_plain = !(falls && !block->first_successor) &&
                      !(insn_is_direct_branch(insn) && target == NONE) &&
                      !insn_calls_inward(&code->functions.at[block->function], insn);
    if ((insn->flow == FLOW_JUMP || insn->flow == FLOW_BRANCH) && target != NONE)
        add_successor(block, out, block_of(code, target));
    if (insn_jumps_anywhere(code, insn))
        add_successor(block, out,
                      builder->dispatch_nodes[code->functions.at[block->function].family]);
    block->changes = insn_is_call(insn) ? code->arch->abi.results : 0;
    for (uint32_t i = block->first; i <= last; i++) {
        block->is_plain &= !(SHAPE(code, i)->traits & (TRAIT_IMMOVABLE | TRAIT_SCALABLE));
        block->changes |= SHAPE(code, i)->changes;
    }
}

static void link_shard(void *argument, size_t shard, struct buffer *out)
{
    const struct builder *builder = argument;
    struct code *code = builder->code;
    const struct block_range range = blocks_in_shard(code, shard);
    for (uint32_t i = range.first; i < range.end; i++)
        link_block(builder, &code->blocks.at[i], out);
}

static void collect_shard(void *argument, size_t shard, const struct buffer *out)
{
    (void)shard;
    struct builder *builder = argument;
    COLLECT(builder->code->ctx, &builder->successors, out);
}

/* With no `successors` yet, it only counts. With them, it fills a node's list from
 * `first_successor` on, which it leaves at the list's end. */
static void link_dispatch_node(struct code *code, uint32_t dispatch_node, uint32_t next)
{
    struct block *block = &code->blocks.at[dispatch_node];
    if (code->successors)
        code->successors[block->first_successor] = next;
    block->first_successor++;
}

static void link_dispatch_nodes(const struct builder *builder)
{
    struct code *code = builder->code;
    EACH(const struct jump_table, table, &code->tables) {
        if (builder->dispatch_nodes[table->family])
            link_dispatch_node(code, builder->dispatch_nodes[table->family], table->dispatch_node);
        for (uint32_t entry = 0; entry < table->count; entry++) {
            uint32_t insn = case_insn(code, table, entry);
            if (insn != NONE)
                link_dispatch_node(code, table->dispatch_node, block_of(code, insn));
        }
    }
    EACH(struct label, label, &code->labels) {
        uint32_t insn = insn_starting_at(code, label->address);
        label->block = block_of(code, insn);
        link_dispatch_node(code, builder->dispatch_nodes[function_of(code, insn)->family],
                           label->block);
    }
}

/* The dispatch nodes come last among the blocks, and so do their successors. */
static void store_successors(struct builder *builder)
{
    struct code *code = builder->code;
    link_dispatch_nodes(builder);
    struct block *blocks = code->blocks.at;
    uint32_t total = 0;
    size_t first_node = 0;
    for (size_t i = 0; i <= code->blocks.count; i++) {
        const uint32_t count = blocks[i].first_successor;
        blocks[i].first_successor = total;
        total += count;
        first_node += blocks[i].count != 0;
    }
    const uint32_t first_case = blocks[first_node].first_successor;
    RESERVE(code->ctx, &builder->successors, total + 1 - builder->successors.count);
    code->successors = builder->successors.at;
    link_dispatch_nodes(builder);
    for (size_t i = code->blocks.count; i-- > first_node;)
        blocks[i].first_successor = i == first_node ? first_case : blocks[i - 1].first_successor;
}

void build_graph(struct code *code)
{
    const char *stage = "following control flow";
    struct context *scratch = context_child(code->ctx);
    struct builder builder = {code, NEW(scratch, uint32_t, code->insns.count),
                              NEW(scratch, bool, code->insns.count),
                              .dispatch_nodes = NEW(scratch, uint32_t, code->functions.count)};
    for_each_shard(code,
                   (struct parallel_work){stage, .produce = survey_shard, .argument = &builder});
    split_blocks(code, find_targets(code, scratch, builder.goes_to), builder.is_cut_off);
    add_dispatch_nodes(&builder);
    add_block(code, 0, 0, false);
    code->blocks.count--;
    for_each_shard(code, (struct parallel_work){stage, .produce = link_shard,
                                                .collect = collect_shard, .argument = &builder});
    store_successors(&builder);
    context_free(scratch);
}

void link_predecessors(struct code *code)
{
    struct block *blocks = code->blocks.at;
    const uint32_t count = (uint32_t)code->blocks.count, total = blocks[count].first_successor;
    for (uint32_t i = 0; i < total; i++)
        blocks[code->successors[i]].first_predecessor++;
    /* Each list is filled from its end. */
    for (uint32_t i = 1; i <= count; i++)
        blocks[i].first_predecessor += blocks[i - 1].first_predecessor;
    code->predecessors = NEW(code->ctx, uint32_t, total);
    for (uint32_t from = count; from--;)
        for (uint32_t i = blocks[from].first_successor; i < blocks[from + 1].first_successor; i++)
            code->predecessors[--blocks[code->successors[i]].first_predecessor] = from;
}
