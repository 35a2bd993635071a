#include "analyze/track.h"

#include "analyze/libc.h"
#include "analyze/values.h"

enum {
    CALL_DEPTH = 4,
    HOLDER_LIMIT = 8,
    ARGUMENT_LIMIT = 8,
};

/* From most to least known. */
enum precision {
    VALUE_EXACT,   /* The address plus `offset`. */
    VALUE_GUESSED, /* The same, on a loop's first trip. */
    VALUE_INDEXED, /* The address plus something unknown. */
    VALUE_ENTRY,   /* Not the address, but 32 bits read through it. */
    VALUE_TARGET,  /* The address plus such an entry. */
};

struct value {
    int64_t offset;
    int32_t stride;
    uint32_t step_block;
    uint8_t precision;
    bool is_downward;
};

/* A register, or a stack slot at a displacement from one. */
struct holder {
    uint8_t number;
    bool is_slot;
    int32_t displacement;
    struct value value;
};

struct state {
    uint32_t block, insn;
    bool is_conditional;
    unsigned count;
    struct holder holders[HOLDER_LIMIT];
};

/* A block still to be seen. The successors of one block share a state. */
struct pending {
    uint32_t block, state;
};

struct tracker {
    struct context *ctx;
    const struct program *program;
    const struct uses **summaries; /* By function and argument. */
    uint32_t stamp;
    struct level {
        uint32_t *visited; /* By block: the stamp of the last search that came by. */
        VEC(struct pending) queue;
        VEC(struct state) states;
    } levels[CALL_DEPTH];
};

struct search {
    struct tracker *tracker;
    unsigned depth, budget;
    struct state now;
    struct uses uses;
};

static void explore(struct search *search);

static const struct value *held(const struct state *state, uint8_t number, bool is_slot,
                                int32_t displacement)
{
    for (const struct holder *h = state->holders; h < state->holders + state->count; h++)
        if (h->number == number && h->is_slot == is_slot && h->displacement == displacement)
            return &h->value;
    return NULL;
}

/* A register's value, if it is some form of the address. */
static const struct value *pointer_in(const struct state *state, uint8_t number)
{
    const struct value *value = held(state, number, false, 0);
    return value && value->precision != VALUE_ENTRY ? value : NULL;
}

static void hold(struct state *state, struct holder holder)
{
    if (state->count < HOLDER_LIMIT && holder.number != NO_REGISTER)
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

static void widen(struct span *span, struct span more, int64_t shift)
{
    if (!more.is_set)
        return;
    span->low = span->is_set ? MIN(span->low, more.low + shift) : more.low + shift;
    span->high = span->is_set ? MAX(span->high, more.high + shift) : more.high + shift;
    span->is_set = true;
}

static void add_comparison(struct uses *uses, struct comparison comparison)
{
    if (uses->comparison_count < COUNT_OF(uses->comparisons))
        uses->comparisons[uses->comparison_count++] = comparison;
}

static void add_index(struct uses *uses, struct index_shape shape, int64_t offset)
{
    shape.floor += shape.floor ? offset : 0;
    shape.limit += shape.limit ? offset : 0;
    uses->index = index_shape_merge(uses->index, shape);
}

/* Records that a value is used in the ways that `more` describes. */
static void add_uses(struct search *search, const struct value *value, const struct uses *more)
{
    struct uses *uses = &search->uses;
    bool accesses = more->exact.is_set || more->guessed.is_set;
    if (value->precision > VALUE_INDEXED)
        return;
    if (more->is_indexed || (accesses && value->precision == VALUE_INDEXED)) {
        uses->is_indexed = true;
        uses->is_downward |= more->is_downward || value->is_downward;
    }
    if (value->precision == VALUE_INDEXED)
        return;
    widen(value->precision == VALUE_EXACT ? &uses->exact : &uses->guessed, more->exact,
          value->offset);
    widen(&uses->guessed, more->guessed, value->offset);
    if (value->precision == VALUE_EXACT && !search->now.is_conditional)
        widen(&uses->certain, more->certain, value->offset);
    add_index(uses, more->index, value->offset);
    uses->is_relative_table |= more->is_relative_table;
    for (unsigned i = 0; i < more->comparison_count; i++)
        add_comparison(uses, more->comparisons[i]);
}

static void add_access(struct search *search, const struct value *value)
{
    add_uses(search, value, &(struct uses){.exact.is_set = true, .certain.is_set = true});
}

static void compare(struct search *search, const struct value *value)
{
    if (value && value->precision == VALUE_EXACT)
        add_comparison(&search->uses, (struct comparison){search->now.insn, value->stride,
                                                          value->step_block == search->now.block});
}

static void add_register(struct search *search, struct value *sum, uint8_t number, int factor)
{
    if (number == NO_REGISTER)
        return;
    const struct value *other = held(&search->now, number, false, 0);
    if (other && other->precision == VALUE_ENTRY && factor == 1) {
        search->uses.is_relative_table = true;
        sum->precision = VALUE_TARGET;
        return;
    }
    struct first_value first = first_value(search->tracker->program, search->now.insn, number);
    sum->precision = (uint8_t)MAX(sum->precision, first.is_known ? VALUE_GUESSED : VALUE_INDEXED);
    sum->offset += first.is_known ? first.value * factor : 0;
    sum->is_downward |= first.is_negated || factor < 0;
    sum->stride = 0;
}

/* base + index * scale + displacement, if the address is a part of it. In a `seed` instruction
 * the displacement is the address itself. */
static bool evaluate(struct search *search, const struct insn *insn, bool is_seed,
                     struct value *sum)
{
    const struct value *base = pointer_in(&search->now, insn->base);
    const struct value *index = pointer_in(&search->now, insn->index);
    if (insn->scale == -1 && insn->operation == OP_LINEAR) {
        compare(search, index);
        compare(search, index ? NULL : base);
    }
    if (!is_seed && (index ? base || insn->scale != 1 : !base))
        return false;
    *sum = is_seed ? (struct value){.step_block = NONE} : *(base ? base : index);
    sum->offset += is_seed ? 0 : insn->displacement;
    const struct value before = *sum;
    uint8_t added = base ? NO_REGISTER : insn->base, scaled = index ? NO_REGISTER : insn->index;
    add_register(search, sum, added, 1);
    add_register(search, sum, scaled, insn->scale);
    if (before.precision < VALUE_INDEXED && sum->precision == VALUE_INDEXED)
        add_index(
            &search->uses,
            index_shape(search->tracker->program, search->now.insn, added, scaled, insn->scale),
            before.offset);
    return true;
}

static const struct uses *summary_of(struct search *caller, const struct block *entry,
                                     unsigned position)
{
    static const struct uses nothing;
    struct tracker *tracker = caller->tracker;
    const struct program *program = tracker->program;
    const struct uses **summary = &tracker->summaries[entry->function * ARGUMENT_LIMIT + position];
    if (entry->first != program->functions.at[entry->function].first)
        return &nothing;
    if (*summary || caller->depth + 1 == CALL_DEPTH)
        return *summary ? *summary : &nothing;
    *summary = &nothing; /* While it is being worked out, for a function that calls itself. */
    struct search search = {.tracker = tracker, .depth = caller->depth + 1, .budget = TRACK_NEARBY};
    search.now =
        (struct state){.block = (uint32_t)(entry - program->blocks.at), .insn = entry->first};
    hold(&search.now, (struct holder){.number = program->arch->abi.arguments[position],
                                      .value.step_block = NONE});
    explore(&search);
    return *summary = context_copy(tracker->ctx, &search.uses, sizeof search.uses);
}

/* The arguments that a constant printf format prints with %s. */
static unsigned string_arguments(const struct search *search, unsigned position)
{
    const struct program *program = search->tracker->program;
    struct first_value format =
        first_value(program, search->now.insn, program->arch->abi.arguments[position - 1]);
    const struct section *section = image_section_at(program->image, (uint64_t)format.value);
    if (!format.is_known || !section || section->flags & SHF_WRITE)
        return 0;
    const char *at = image_string(program->image, image_section_index(program->image, section),
                                  (uint64_t)format.value - section->address);
    unsigned strings = 0;
    while (at && position < ARGUMENT_LIMIT && (at = strchr(at, '%')) != NULL) {
        at += 1 + strspn(at + 1, "-+ #'0123456789hljzt");
        if (!*at || !strchr("%diuoxXcspfeg", *at)) /* Precisions, stars and positions stop it. */
            break;
        strings |= (unsigned)(*at == 's') << position;
        position += !strchr("%feg", *at++);
    }
    return strings;
}

static void follow_call(struct search *search, const struct insn *insn)
{
    const struct program *program = search->tracker->program;
    const struct abi *abi = &program->arch->abi;
    uint32_t callee = program->blocks.at[search->now.block].callee;
    struct libc_arguments known = {0};
    bool is_looked_up = false;
    for (unsigned i = 0; i < abi->argument_count; i++) {
        const struct value *value = pointer_in(&search->now, abi->arguments[i]);
        if (value && !is_looked_up) {
            known = libc_arguments(name_called(program, insn));
            known.used |= known.format ? string_arguments(search, known.format) : 0;
            is_looked_up = true;
        }
        /* With a length of zero, an end pointer may be passed too: so this is never certain. */
        if (value && known.used >> i & 1)
            add_uses(search, value, &(struct uses){.exact.is_set = true});
        else if (value && callee != NONE)
            add_uses(search, value, summary_of(search, &program->blocks.at[callee], i));
    }
    /* gcc keeps values in scratch registers across a call to a function that it can see. */
    forget(&search->now, callee != NONE ? abi->results : ~abi->callee_saved, NULL);
}

static bool is_stack_slot(const struct abi *abi, const struct insn *insn)
{
    return insn->index == NO_REGISTER && insn->size == 8 &&
           (insn->base == abi->stack_pointer || insn->base == abi->frame_pointer);
}

/* The value that an instruction leaves in its result, if that is one to follow. */
static bool compute(struct search *search, const struct insn *insn, const struct value *operand,
                    struct value *result)
{
    const struct state *now = &search->now;
    const struct value *from = NULL;
    if (insn->operation == OP_LINEAR) {
        bool is_move = insn->index == NO_REGISTER && !insn->displacement;
        from = is_move && !operand ? held(now, insn->base, false, 0) : operand;
    } else if (insn->operation == OP_SELECT) {
        from = pointer_in(now, insn->source);
        from = from ? from : pointer_in(now, insn->second);
        search->now.is_conditional = true;
    } else if (insn->operation == OP_ADD_LOADED || insn->operation == OP_SUB_LOADED) {
        from = pointer_in(now, insn->result);
    } else if (insn->operation == OP_LOAD && operand && insn->size == 4) {
        *result = (struct value){.precision = VALUE_ENTRY};
        return operand->precision != VALUE_EXACT;
    } else if (insn->operation == OP_LOAD && insn->index == NO_REGISTER) {
        from = held(now, insn->base, true, insn->displacement);
    }
    if (!from)
        return false;
    *result = *from;
    if (insn->operation == OP_ADD_LOADED || insn->operation == OP_SUB_LOADED) {
        result->precision = (uint8_t)MAX(result->precision, VALUE_INDEXED);
        result->is_downward |= insn->operation == OP_SUB_LOADED;
    } else if (insn->operation == OP_LINEAR && insn->base == insn->result &&
               insn->index == NO_REGISTER && pointer_in(now, insn->base) && insn->displacement) {
        result->stride = insn->displacement;
        result->step_block = now->block;
    }
    return true;
}

/* `seed` is the reference that the search starts from, at its own instruction only. */
static void step(struct search *search, const struct reference *seed)
{
    const struct program *program = search->tracker->program;
    const struct insn *insn = &program->insns.at[search->now.insn];
    struct state *now = &search->now;
    const struct value address = {.step_block = NONE};
    bool in_immediate = seed && seed->field == FIELD_IMMEDIATE && insn->operation != OP_LINEAR;
    struct value operand, result;
    bool has_operand = (insn->access || insn->operation == OP_LINEAR) &&
                       evaluate(search, insn, seed && !in_immediate, &operand);
    if (has_operand && insn->access)
        add_access(search, &operand);

    const struct value *source = in_immediate ? &address : pointer_in(now, insn->source);
    if (insn->operation == OP_COMPARE) {
        compare(search, source);
        compare(search, pointer_in(now, insn->second));
    } else if (source && insn->traits & TRAIT_BLOCK) {
        add_uses(search, source, &(struct uses){.exact.is_set = true});
    } else if (source && insn->flow == FLOW_JUMP_INDIRECT && source->precision != VALUE_EXACT) {
        if (search->uses.jump_count++ < COUNT_OF(search->uses.jumps))
            search->uses.jumps[search->uses.jump_count - 1] = now->block;
    }

    struct holder slot = {insn->base, true, insn->displacement, source ? *source : address};
    bool is_spill =
        source && insn->operation == OP_STORE && is_stack_slot(&program->arch->abi, insn);
    const struct value *base = insn->step ? pointer_in(now, insn->base) : NULL;
    struct holder stepped = {.number = base ? insn->base : NO_REGISTER};
    if (base) {
        stepped.value = *base;
        stepped.value.offset += insn->step;
        stepped.value.stride = insn->step;
        stepped.value.step_block = now->block;
    }
    bool has_result = compute(search, insn, has_operand ? &operand : NULL, &result);
    if (insn_is_call(insn) ||
        (insn->flow != FLOW_NEXT && import_called(program, insn) && insn->flow != FLOW_BRANCH))
        follow_call(search, insn);
    else
        forget(now, insn->changes, insn->access & ACCESS_WRITE ? insn : NULL);
    hold(now, stepped);
    if (is_spill)
        hold(now, slot);
    if (has_result)
        hold(now, (struct holder){.number = insn->result, .value = result});
}

static void enqueue_successors(struct search *search, struct level *level, uint32_t stamp)
{
    struct tracker *tracker = search->tracker;
    const struct program *program = tracker->program;
    const struct block *block = &program->blocks.at[search->now.block];
    for (uint32_t i = 0; i < MIN(block->successor_count, search->budget); i++) {
        uint32_t next = program->successors[block->first_successor + i];
        __builtin_prefetch(&program->insns.at[program->blocks.at[next].first]);
        if (level->visited[next] != stamp)
            PUSH(tracker->ctx, &level->queue,
                 (struct pending){next, (uint32_t)level->states.count});
        level->visited[next] = stamp;
    }
    PUSH(tracker->ctx, &level->states, search->now);
}

/* Moves a state from the end of its block to the start of a successor. */
static void enter(const struct program *program, struct state *state, uint32_t successor)
{
    const struct block *from = &program->blocks.at[state->block];
    const struct block *to = &program->blocks.at[successor];
    /* A call that falls into a branch's target may be one that never returns. */
    state->is_conditional |= from->successor_count > 1 || !from->count ||
                             (insn_is_call(&program->insns.at[state->insn - 1]) && to->is_target);
    state->block = successor;
    state->insn = to->first;
}

/* Breadth first, so that each block is seen with the state of the shortest way to it. */
static void explore(struct search *search)
{
    struct tracker *tracker = search->tracker;
    const struct program *program = tracker->program;
    struct level *level = &tracker->levels[search->depth];
    struct state *now = &search->now;
    uint32_t stamp = ++tracker->stamp;
    if (!level->visited)
        level->visited = NEW_TOUCHED(tracker->ctx, uint32_t, program->blocks.count);
    level->queue.count = level->states.count = 0;
    for (size_t next = 0;; next++) {
        const struct block *block = &program->blocks.at[now->block];
        for (; now->count && search->budget && now->insn < block->first + block->count;
             now->insn++) {
            step(search, NULL);
            search->budget--;
        }
        if (now->count)
            enqueue_successors(search, level, stamp);
        if (next == level->queue.count || !search->budget)
            return;
        *now = level->states.at[level->queue.at[next].state];
        enter(program, now, level->queue.at[next].block);
    }
}

struct uses track_reference(struct tracker *tracker, const struct reference *reference,
                            enum track_budget budget)
{
    /* Jump tables and labels are not passed to other functions. */
    struct search search = {
        .tracker = tracker, .depth = budget == TRACK_NEARBY ? 0 : CALL_DEPTH - 1, .budget = budget};
    search.now.block = tracker->program->block_of[reference->insn];
    search.now.insn = reference->insn;
    step(&search, reference);
    search.now.insn++;
    explore(&search);
    return search.uses;
}

struct tracker *tracker_new(struct context *ctx, const struct program *program)
{
    struct tracker *tracker = NEW(ctx, struct tracker, 1);
    tracker->ctx = ctx;
    tracker->program = program;
    tracker->summaries = NEW(ctx, const struct uses *, program->functions.count *ARGUMENT_LIMIT);
    return tracker;
}
