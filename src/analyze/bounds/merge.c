/* The values at the start of a block. Where paths disagree on an origin, a new root starts there.
 * If what comes back round a loop was made from that very root, the loop only steps it, and the
 * origin is that of the value which entered. */
#include "analyze/bounds/flow.h"

struct merge {
    struct dataflow *flow;
    struct graph *graph;
    const struct block *block;
    uint32_t index;
    struct node *node;
    location_set wanted;
    location_set lost, impure; /* Of the lost ones: a path brings no plain pointer. */
};

static const struct value *packed_value(const struct graph *graph,
                                        const struct packed_state *packed, unsigned location)
{
    static const struct value unknown;
    location_set bit = (location_set)1 << location;
    return packed->known & bit
               ? &graph->values.at[packed->first + count_bits(packed->known & (bit - 1))]
               : &unknown;
}

bool store_state(struct context *ctx, struct graph *graph, struct node *node,
                 const struct state *state)
{
    struct packed_state *out = &node->out;
    const location_set known = state->known & locations_with(node->wanted_later);
    uint8_t count = (uint8_t)count_bits(known);
    bool has_changed = !out->is_set || out->known != known;
    if (count > out->room) {
        RESERVE(ctx, &graph->values, count);
        out->first = (uint32_t)graph->values.count;
        graph->values.count += out->room = count;
    }
    uint32_t next = out->first;
    for (location_set rest = known; rest; rest &= rest - 1, next++) {
        const struct value *value = &state->at[__builtin_ctzll(rest)];
        has_changed = has_changed || !values_equal(&graph->values.at[next], value);
        graph->values.at[next] = *value;
    }
    out->known = known;
    out->is_set = true;
    return has_changed;
}

static uint64_t own_root(const struct merge *m, unsigned location)
{
    return m->block->count ? root_id(ROOT_MERGE, m->block->first, location, false)
                           : root_id(ROOT_DISPATCH_NODE, m->index, location, false);
}

/* Control comes from outside the graph: from a caller, or else from the unwinder. */
static void enter(const struct merge *m, struct state *state)
{
    const struct program *program = m->flow->program;
    const struct abi *abi = &program->arch->abi;
    if (m->block->first != program->code->functions.at[m->block->function].first)
        return;
    value_set(state, abi->stack_pointer, (struct value){FRAME_ENTRY, .kind = VALUE_FRAME});
    for (unsigned i = 0; i < abi->argument_count; i++)
        value_set(
            state, abi->arguments[i],
            value_pointer(root_id(ROOT_ARGUMENT, m->block->first, abi->arguments[i], true), 0));
}

static void lose(struct merge *m, struct state *state, unsigned location, const struct value *other)
{
    const struct value *mine = value_at(state, location);
    location_set bit = (location_set)1 << location;
    if (!(m->impure & bit) &&
        (!value_is_plain(m->flow, other) || (!(m->lost & bit) && !value_is_plain(m->flow, mine))))
        m->impure |= bit;
    value_escape(m->flow, mine);
    value_escape(m->flow, other);
    const bool is_unknown = !mine->kind || !other->kind;
    const unsigned flags = (is_unknown ? VALUE_DISTANCE : 0) |
                           ((mine->flags | other->flags) & (VALUE_DISTANCE | VALUE_STEPPED));
    /* Most slots that some path leaves unknown are dead. */
    if (is_unknown && location >= REGISTER_COUNT)
        value_forget(state, location);
    else
        value_set(state, location, value_pointer(0, flags));
    m->lost |= bit;
}

/* Compiled code has one depth of stack at each place, unless it has moved its stack pointer. */
static bool join_stack_pointer(struct state *state, unsigned location, const struct value *other)
{
    const struct value *mine = value_at(state, location);
    if (!mine->kind)
        value_set(state, location, *other);
    else if (other->kind && !values_equal(mine, other)) {
        value_set(state, location, (struct value){FRAME_MOVED, .kind = VALUE_FRAME});
        return false;
    }
    return true;
}

static void join_forward(struct merge *m, struct state *state, const struct packed_state *from)
{
    const uint8_t sp = m->flow->program->arch->abi.stack_pointer;
    for (location_set rest = (state->known | from->known) & m->wanted; rest; rest &= rest - 1) {
        unsigned location = (unsigned)__builtin_ctzll(rest);
        const struct value *mine = value_at(state, location);
        const struct value *other = packed_value(m->graph, from, location);
        if (values_equal(mine, other))
            continue;
        if (location == sp) {
            if (!join_stack_pointer(state, sp, other))
                m->wanted &= UINT32_MAX;
        } else if (!mine->kind && location >= REGISTER_COUNT) {
            value_escape(m->flow, other);
        } else if (!values_share_origin(m->flow, mine, other)) {
            lose(m, state, location, other);
        } else {
            state->at[location] = value_either(m->flow, *mine, *other);
        }
    }
}

/* `start` is the offset that the value had when this trip round the loop began. */
static void add_trip(struct value *value, const struct value *back, int32_t start)
{
    int64_t stride = (int64_t)back->offset - start;
    uint16_t step = step_shared(step_shared(value->step, back->step), stride);
    if (stride || back->step != value->step)
        value->flags |= VALUE_STEPPED;
    value->flags |= (back->flags & (step ? VALUE_VARIES | VALUE_DOWNWARD | VALUE_BIASED : 0)) |
                    (back->flags & VALUE_SUSPENDED) | (stride < 0 ? VALUE_DOWNWARD : 0);
    value->flags &= (uint16_t)(back->flags | ~(VALUE_ACCESSED | VALUE_ENTRY));
    value->step = step;
}

/* Returns false if what comes back round a loop has another origin than what entered it. */
static bool comes_round(const struct merge *m, struct value *mine, const struct value *back,
                        location_set bit, bool is_own)
{
    bool is_carried = m->node->carried & bit && back->kind;
    if (is_own && !(m->graph->is_settling && m->node->merged & bit))
        add_trip(mine, back, 0);
    else if (values_share_origin(m->flow, mine, back) ||
             (is_carried && mine->kind == back->kind && mine->root == back->root))
        add_trip(mine, back, mine->offset);
    else if (!is_carried)
        return false;
    else if (mine->kind == VALUE_NUMBER) /* The loop adds what was taken for a pointer. */
        add_trip(mine, &(struct value){.step = 1, .flags = VALUE_VARIES}, 0);
    return true;
}

static void join_back(struct merge *m, struct state *state, const struct packed_state *from,
                      location_set *carried)
{
    const uint8_t sp = m->flow->program->arch->abi.stack_pointer;
    for (location_set rest = state->known & m->wanted; rest; rest &= rest - 1) {
        unsigned location = (unsigned)__builtin_ctzll(rest);
        location_set bit = (location_set)1 << location;
        struct value *mine = &state->at[location];
        const struct value *back = packed_value(m->graph, from, location);
        uint64_t own = own_root(m, location);
        bool is_own = back->kind == VALUE_POINTER && (back->root == own || back->other == own);
        *carried &= is_own ? UINT64_MAX : ~bit;
        if (location == sp) {
            if (!join_stack_pointer(state, sp, back))
                m->wanted &= UINT32_MAX;
        } else if (m->lost & bit || !comes_round(m, mine, back, bit, is_own)) {
            lose(m, state, location, back);
        }
        if (state->known & bit && mine->kind == VALUE_FRAME && mine->step)
            value_escape(m->flow, mine);
    }
}

static void start_from(const struct graph *graph, const struct packed_state *from,
                       location_set wanted, struct state *state)
{
    uint32_t next = from->first;
    for (location_set rest = from->known; rest; rest &= rest - 1)
        state->at[__builtin_ctzll(rest)] = graph->values.at[next++];
    state->known = from->known & wanted;
}

void merge_into(struct dataflow *flow, struct graph *graph, struct node *node, struct state *state)
{
    const struct program *program = flow->program;
    const struct block *block = &program->code->blocks.at[node->block];
    const uint32_t family = program->code->functions.at[block->function].family;
    struct merge m = {flow,        graph, block,
                      node->block, node,  .wanted = locations_with(node->wanted)};
    bool has_start = node->is_entry, is_loop = false;
    location_set carried = UINT64_MAX;
    bool has_come_round = false;
    state->known = 0;
    if (node->is_entry)
        enter(&m, state);
    for (int is_back = 0; is_back <= is_loop; is_back++) {
        for (uint32_t i = 0; i < predecessor_count(block); i++) {
            uint32_t from = block_predecessor(program->code, block, i);
            if (program->code->functions.at[program->code->blocks.at[from].function].family !=
                family)
                continue;
            const struct node *source = &graph->nodes.at[graph->order[from]];
            is_loop |= source >= node;
            if (!source->out.is_set || (source >= node) != is_back)
                continue;
            if (is_back)
                join_back(&m, state, &source->out, &carried);
            else if (has_start)
                join_forward(&m, state, &source->out);
            else
                start_from(graph, &source->out, m.wanted, state);
            has_start = true;
            has_come_round |= is_back;
        }
    }
    node->carried |= has_come_round && !graph->is_settling ? carried & state->known : 0;
    state->known &= m.wanted;
    for (location_set rest = graph->is_settling ? node->merged & state->known & ~m.lost : 0; rest;
         rest &= rest - 1)
        lose(&m, state, (unsigned)__builtin_ctzll(rest), &state->at[__builtin_ctzll(rest)]);
    node->merged = m.lost;
    for (location_set rest = m.lost & state->known; rest; rest &= rest - 1) {
        unsigned location = (unsigned)__builtin_ctzll(rest);
        state->at[location].flags |= is_loop ? VALUE_STEPPED : 0;
        state->at[location].root =
            own_root(&m, location) | (is_loop || m.impure >> location & 1 ? 0 : ROOT_TRUSTED);
    }
}
