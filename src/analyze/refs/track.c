#include "analyze/refs/track.h"

enum {
    HOLDER_LIMIT = 8
};

/* What a register or a stack slot holds. */
enum held {
    HELD_NOTHING,
    HELD_ADDRESS, /* The address, plus a constant. */
    HELD_INDEXED, /* The address plus something unknown. */
    HELD_ENTRY,   /* Not the address, but 32 bits read through it. */
    HELD_TARGET,  /* The address plus such an entry. */
};

/* A register, or a stack slot at a displacement from one. */
struct holder {
    uint8_t number;
    bool is_slot;
    uint8_t held; /* enum held */
    int32_t displacement;
};

struct state {
    unsigned count;
    struct holder holders[HOLDER_LIMIT];
};

/* A block still to be seen. The successors of one block share a state. */
struct pending {
    uint32_t block, state;
};

struct tracker {
    struct context *ctx;
    const struct code *code;
    uint32_t *visited; /* By block: the stamp of the last search that came by. */
    VEC(struct pending) queue;
    VEC(struct state) states;

    /* The search in hand. */
    uint32_t stamp, block;
    unsigned budget;
    struct state now;
    struct uses uses;
};

static enum held held_in(const struct state *state, uint8_t number, bool is_slot,
                         int32_t displacement)
{
    for (const struct holder *h = state->holders; h < state->holders + state->count; h++)
        if (h->number == number && h->is_slot == is_slot && h->displacement == displacement)
            return h->held;
    return HELD_NOTHING;
}

/* What a register holds, if it is some form of the address. */
static enum held pointer_in(const struct state *state, uint8_t number)
{
    enum held held = held_in(state, number, false, 0);
    return held == HELD_ENTRY ? HELD_NOTHING : held;
}

static void hold(struct state *state, struct holder holder)
{
    if (holder.held && state->count < HOLDER_LIMIT && holder.number != NO_REGISTER)
        state->holders[state->count++] = holder;
}

/* Drops the registers in a set with the slots that they address, and the slot `written`. */
static void forget(struct state *state, regset registers, const struct insn *written)
{
    unsigned kept = 0;
    for (const struct holder *h = state->holders; h < state->holders + state->count; h++)
        if (!(registers & register_bit(h->number)) &&
            !(written && h->is_slot && h->number == written->base &&
              h->displacement == written->displacement))
            state->holders[kept++] = *h;
    state->count = kept;
}

static void add_access(struct uses *uses, enum held through)
{
    uses->is_read |= through == HELD_ADDRESS || through == HELD_INDEXED;
    uses->is_indexed |= through == HELD_INDEXED;
}

static enum held add_register(struct tracker *tracker, enum held sum, uint8_t number, int factor)
{
    if (number == NO_REGISTER)
        return sum;
    if (held_in(&tracker->now, number, false, 0) != HELD_ENTRY || factor != 1)
        return MAX(sum, HELD_INDEXED);
    tracker->uses.is_relative_table = true;
    return HELD_TARGET;
}

/* base + index * scale + displacement, if the address is a part of it. In a `seed` instruction
 * the displacement is the address itself. */
static enum held evaluate(struct tracker *tracker, const struct insn *insn, bool is_seed)
{
    enum held base = pointer_in(&tracker->now, insn->base);
    enum held index = pointer_in(&tracker->now, insn->index);
    if (!is_seed && (index ? base || insn->scale != 1 : !base))
        return HELD_NOTHING;
    enum held sum = is_seed ? HELD_ADDRESS : base ? base : index;
    sum = add_register(tracker, sum, base ? NO_REGISTER : insn->base, 1);
    return add_register(tracker, sum, index ? NO_REGISTER : insn->index, insn->scale);
}

static bool is_stack_slot(const struct abi *abi, const struct insn *insn)
{
    return insn->index == NO_REGISTER && insn->size == 8 &&
           (insn->base == abi->stack_pointer || insn->base == abi->frame_pointer);
}

/* What an instruction leaves in its result. */
static enum held compute(const struct state *now, const struct insn *insn, enum held operand)
{
    switch (insn->operation) {
    case OP_LINEAR:
        return insn->index == NO_REGISTER && !insn->displacement && !operand
                   ? held_in(now, insn->base, false, 0)
                   : operand;
    case OP_SELECT:
        return pointer_in(now, pointer_in(now, insn->source) ? insn->source : insn->second);
    case OP_ADD_LOADED:
    case OP_SUB_LOADED:
        return pointer_in(now, insn->result) ? MAX(pointer_in(now, insn->result), HELD_INDEXED)
                                             : HELD_NOTHING;
    case OP_LOAD:
        if (operand && insn->size == 4)
            return operand == HELD_ADDRESS ? HELD_NOTHING : HELD_ENTRY;
        return insn->index == NO_REGISTER ? held_in(now, insn->base, true, insn->displacement)
                                          : HELD_NOTHING;
    default:
        return HELD_NOTHING;
    }
}

/* gcc keeps values in scratch registers across a call to a function that it can see. */
static regset changed_by(const struct tracker *tracker, const struct insn *insn)
{
    const struct code *code = tracker->code;
    if (code->blocks.at[tracker->block].callee != NONE && insn_is_call(insn))
        return code->arch->abi.results;
    return insn_is_call(insn) ? ~code->arch->abi.callee_saved : insn->changes;
}

/* `seed` is the reference that the search starts from, at its own instruction only. */
static void step(struct tracker *tracker, const struct insn *insn, const struct reference *seed)
{
    struct state *now = &tracker->now;
    struct uses *uses = &tracker->uses;
    bool in_immediate = seed && seed->field == FIELD_IMMEDIATE && insn->operation != OP_LINEAR;
    enum held operand = insn->access || insn->operation == OP_LINEAR
                            ? evaluate(tracker, insn, seed && !in_immediate)
                            : HELD_NOTHING;
    enum held source = in_immediate ? HELD_ADDRESS : pointer_in(now, insn->source);
    if (insn->access)
        add_access(uses, operand);
    if (insn->traits & TRAIT_BLOCK)
        add_access(uses, source);
    else if (source > HELD_ADDRESS && insn->flow == FLOW_JUMP_INDIRECT &&
             uses->jump_count++ < COUNT_OF(uses->jumps))
        uses->jumps[uses->jump_count - 1] = tracker->block;

    enum held stepped = insn->step ? pointer_in(now, insn->base) : HELD_NOTHING;
    enum held result = compute(now, insn, operand);
    forget(now, changed_by(tracker, insn), insn->access & ACCESS_WRITE ? insn : NULL);
    hold(now, (struct holder){insn->base, .held = (uint8_t)stepped});
    if (insn->operation == OP_STORE && is_stack_slot(&tracker->code->arch->abi, insn))
        hold(now, (struct holder){insn->base, true, (uint8_t)source, insn->displacement});
    hold(now, (struct holder){insn->result, .held = (uint8_t)result});
}

static void enqueue_successors(struct tracker *tracker)
{
    const struct code *code = tracker->code;
    const struct block *block = &code->blocks.at[tracker->block];
    for (uint32_t i = 0; i < MIN(successor_count(block), tracker->budget); i++) {
        uint32_t next = code->successors[block->first_successor + i];
        __builtin_prefetch(&code->insns.packed[code->blocks.at[next].first]);
        if (tracker->visited[next] != tracker->stamp)
            PUSH(tracker->ctx, &tracker->queue,
                 (struct pending){next, (uint32_t)tracker->states.count});
        tracker->visited[next] = tracker->stamp;
    }
    PUSH(tracker->ctx, &tracker->states, tracker->now);
}

/* Breadth first, so that each block is seen with the state of the shortest way to it. */
static void explore(struct tracker *tracker, uint32_t insn)
{
    const struct code *code = tracker->code;
    for (size_t next = 0;; next++) {
        const struct block *block = &code->blocks.at[tracker->block];
        for (; tracker->now.count && tracker->budget && insn < block->first + block->count;
             insn++) {
            step(tracker, INSN(code, insn), NULL);
            tracker->budget--;
        }
        if (tracker->now.count)
            enqueue_successors(tracker);
        if (next == tracker->queue.count || !tracker->budget)
            return;
        tracker->now = tracker->states.at[tracker->queue.at[next].state];
        tracker->block = tracker->queue.at[next].block;
        insn = code->blocks.at[tracker->block].first;
    }
}

struct uses track_reference(struct tracker *tracker, const struct reference *reference,
                            enum track_budget budget)
{
    tracker->stamp++;
    tracker->block = block_of(tracker->code, reference->insn);
    tracker->budget = budget;
    tracker->queue.count = tracker->states.count = 0;
    tracker->now.count = 0;
    tracker->uses = (struct uses){0};
    step(tracker, INSN(tracker->code, reference->insn), reference);
    explore(tracker, reference->insn + 1);
    return tracker->uses;
}

struct tracker *tracker_new(struct context *ctx, const struct code *code)
{
    struct tracker *tracker = NEW(ctx, struct tracker, 1);
    tracker->ctx = ctx;
    tracker->code = code;
    tracker->visited = NEW_TOUCHED(ctx, uint32_t, code->blocks.count);
    return tracker;
}
