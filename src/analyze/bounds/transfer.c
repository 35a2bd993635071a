/* What each instruction does to the values in registers and in the frame. */
#include "analyze/bounds/flow.h"
#include "analyze/bounds/range_check.h"

enum {
    WORD = sizeof(uint64_t)
};

struct step {
    struct dataflow *flow;
    const struct program *program;
    const struct abi *abi;
    struct state *state;
    const struct block *block;
    uint32_t index;
    const struct insn *insn;
    struct frame_base frame; /* Before it. */
    /* The addresses that the instruction itself holds, in its operand and in its immediate. */
    struct value in_operand, in_immediate;
    struct value address; /* Of its access. */
    struct thread_use thread;
};

static struct value register_value(const struct step *s, uint8_t number)
{
    if (number >= REGISTER_COUNT)
        return number == NO_REGISTER ? value_constant(0) : value_number();
    return value_in(s->state, number);
}

static void move_frame(const struct step *s)
{
    for (unsigned i = 0; i < LOCATION_COUNT; i++)
        if (i < REGISTER_COUNT
                ? value_at(s->state, i)->kind == VALUE_FRAME && s->state->at[i].root == FRAME_MOVED
                : s->flow->slots[i - REGISTER_COUNT].frame == FRAME_MOVED)
            value_forget(s->state, i);
    s->state->at[s->abi->stack_pointer] = (struct value){FRAME_MOVED, .kind = VALUE_FRAME};
}

/* Follows a write of a register's value. A pointer whose origin is lost gets a root of its own. */
static void settle_register(const struct step *s, uint8_t number)
{
    struct value *value = &s->state->at[number];
    if (value->kind == VALUE_POINTER && !value->root)
        value->root = root_id(ROOT_RESULT, s->index, number, false);
    if (value->kind == VALUE_THREAD && !value->root && value->offset)
        value->root = (uint64_t)s->index + 1;
    if (number == s->abi->stack_pointer && (value->kind != VALUE_FRAME || value->step))
        move_frame(s);
    if (value->kind == VALUE_FRAME && number != s->abi->stack_pointer &&
        number != s->abi->frame_pointer)
        value_escape(s->flow, value);
    value_settle(s->state, number);
}

static inline void set_register(const struct step *s, uint8_t number, struct value value)
{
    if (number < REGISTER_COUNT) {
        s->state->at[number] = value;
        settle_register(s, number);
    }
}

static struct value new_pointer(const struct step *s, uint8_t number, bool is_trusted)
{
    return value_pointer(root_id(ROOT_RESULT, s->index, number, is_trusted),
                         is_trusted ? 0 : VALUE_DISTANCE);
}

/* Whether a range check on an index leads out of the global that a reference points into. */
static bool is_biased_for(const struct step *s, const struct value *base, uint8_t index, int scale)
{
    const struct program *program = s->program;
    int64_t floor = range_check_floor(program, s->index, index) * scale;
    uint64_t target = program->references->at[base->root].target;
    int64_t offset = base->offset + (s->in_operand.kind ? 0 : (int64_t)s->insn->displacement);
    return floor > 0 && object_at(program->objects, target) !=
                            object_at(program->objects, target + (uint64_t)(floor + offset));
}

static struct value add_register(const struct step *s, struct value sum, uint8_t from,
                                 uint8_t number, int scale)
{
    if (number == NO_REGISTER)
        return sum;
    struct value term = register_value(s, number);
    if (scale == -1)
        return value_subtract(s->flow, sum, term);
    if (sum.kind == VALUE_STATIC && !sum.step && term.step + (term.kind == VALUE_POINTER))
        sum.flags |= is_biased_for(s, &sum, number, scale) ? VALUE_BIASED : 0;
    else if (term.kind == VALUE_STATIC && !term.step && sum.step + (sum.kind == VALUE_POINTER))
        term.flags |= is_biased_for(s, &term, from, 1) ? VALUE_BIASED : 0;
    return value_add(s->flow, sum, value_scale(s->flow, term, scale));
}

/* base + index * scale + displacement */
static struct value add_terms(const struct step *s)
{
    const struct insn *insn = s->insn;
    bool is_product = insn->base == insn->index;
    struct value sum = s->in_operand.kind ? s->in_operand : value_constant(0);
    if (insn->traits & TRAIT_PC_RELATIVE)
        return s->in_operand;
    if (s->thread.kind == THREAD_ACCESS)
        sum = (struct value){.offset = insn->displacement, .kind = VALUE_THREAD};
    sum = add_register(s, sum, NO_REGISTER, insn->base, is_product ? insn->scale + 1 : 1);
    if (!is_product)
        sum = add_register(s, sum, insn->base, insn->index, insn->scale);
    return s->in_operand.kind || s->thread.kind || !insn->displacement
               ? sum
               : value_add(s->flow, sum, value_constant(insn->displacement));
}

/* Most operands are a constant, or add one to a pointer. */
static inline void evaluate(const struct step *s, struct value *sum)
{
    const struct insn *insn = s->insn;
    const struct value *base = value_at(s->state, insn->base);
    const bool is_plain = insn->index == NO_REGISTER && !(insn->traits & TRAIT_PC_RELATIVE) &&
                          !s->in_operand.kind && !s->thread.kind;
    if (is_plain && insn->base == NO_REGISTER)
        *sum = value_constant(insn->displacement);
    else if (is_plain && (base->kind == VALUE_POINTER || base->kind == VALUE_FRAME))
        value_shift(sum, base, insn->displacement);
    else
        *sum = add_terms(s);
}

static bool is_fixed_in_frame(const struct value *address)
{
    return address->kind == VALUE_FRAME && !address->step;
}

/* The location of a word of the frame, or LOCATION_COUNT. */
static unsigned find_slot(struct dataflow *flow, const struct value *address, bool may_add)
{
    unsigned i = 0;
    while (i < flow->slot_count &&
           (flow->slots[i].offset != address->offset || flow->slots[i].frame != address->root))
        i++;
    if (i == flow->slot_count && may_add && i < SLOT_LIMIT) {
        flow->slots[flow->slot_count++] = (struct slot){address->offset, (uint8_t)address->root};
        flow->news |= address->root == FRAME_ENTRY && address->offset >= 0 ? NEWS_ARGUMENT : 0;
    }
    return i < flow->slot_count ? REGISTER_COUNT + i : LOCATION_COUNT;
}

static struct value word_after(struct value address, unsigned words)
{
    address.offset = (int32_t)((uint32_t)address.offset + words * WORD);
    return address;
}

/* Compilers keep biased pointers and distances in the frame, and nowhere else in memory. Above the
 * frame lie arguments. */
static inline void load_word(const struct step *s, const struct value *address, uint64_t root,
                             struct value *word)
{
    if (!is_fixed_in_frame(address)) {
        *word =
            (struct value){root | ROOT_TRUSTED, .via = value_tag(address), .kind = VALUE_POINTER};
        return;
    }
    const unsigned slot = find_slot(s->flow, address, false);
    const struct value *kept = value_at(s->state, slot);
    if (kept->kind)
        *word = *kept;
    else if (address->root == FRAME_ENTRY && address->offset >= 0 && slot == LOCATION_COUNT)
        *word = value_pointer(root | ROOT_TRUSTED, 0);
    else
        *word = value_pointer(root, VALUE_DISTANCE | VALUE_STEPPED);
}

static void forget_slots(const struct step *s, const struct value *address, int64_t size)
{
    for (location_set rest = s->state->known >> REGISTER_COUNT; rest; rest &= rest - 1) {
        unsigned i = (unsigned)__builtin_ctzll(rest);
        const struct slot *slot = &s->flow->slots[i];
        if (address ? slot->frame == address->root && slot->offset < address->offset + size &&
                          address->offset < (int64_t)slot->offset + WORD
                    : slot->offset >= s->flow->exposed_from[slot->frame]) {
            if (!address)
                value_escape(s->flow, &s->state->at[REGISTER_COUNT + i]);
            value_forget(s->state, REGISTER_COUNT + i);
        } else if (!address) {
            s->flow->trusted_frames |= 1U << slot->frame;
        }
    }
}

/* A push, a vector copy or an indexed load takes what a slot holds out of sight. */
static void escape_slots_read(const struct step *s)
{
    const struct insn *insn = s->insn;
    const struct value *address = &s->address;
    bool is_fixed = is_fixed_in_frame(address) && !(insn->traits & TRAIT_BLOCK);
    if (address->kind != VALUE_FRAME && !(insn->traits & TRAIT_BLOCK))
        return;
    if (is_fixed && insn->operation != OP_PUSH && insn->size <= WORD &&
        (insn->result != NO_REGISTER || insn->operation != OP_OTHER))
        return;
    for (location_set rest = s->state->known >> REGISTER_COUNT; rest; rest &= rest - 1) {
        unsigned i = (unsigned)__builtin_ctzll(rest);
        int64_t distance = (int64_t)s->flow->slots[i].offset - address->offset;
        if (!is_fixed || (distance > -WORD && distance < insn->size))
            value_escape(s->flow, &s->state->at[REGISTER_COUNT + i]);
    }
}

/* What is stored by the stack pointer just before a call may be in a struct passed by value. */
static bool may_be_argument(const struct step *s)
{
    return s->insn->base == s->abi->stack_pointer &&
           insn_is_call(SHAPE(s->program->code, block_last(s->block)));
}

/* `address` is NULL if the value is not stored as a word of its own. */
static void store_word(const struct step *s, const struct value *address, const struct value *value)
{
    bool is_followed = value->kind && (value->kind != VALUE_POINTER || value->root);
    unsigned slot = address && is_fixed_in_frame(address) && is_followed
                        ? find_slot(s->flow, address, true)
                        : LOCATION_COUNT;
    if (slot == LOCATION_COUNT || value->kind == VALUE_FRAME || may_be_argument(s))
        value_escape(s->flow, value);
    if (slot != LOCATION_COUNT)
        value_set(s->state, slot, *value);
}

static struct value stored_value(const struct step *s)
{
    const struct insn *insn = s->insn;
    if (insn->operation != OP_ADD_STORED && insn->operation != OP_SUB_STORED)
        return insn->source != NO_REGISTER ? register_value(s, insn->source)
               : s->in_immediate.kind      ? s->in_immediate
                                           : value_number();
    struct value old = is_fixed_in_frame(&s->address)
                           ? value_in(s->state, find_slot(s->flow, &s->address, false))
                           : (struct value){0};
    struct value amount = insn->source != NO_REGISTER ? register_value(s, insn->source)
                          : s->in_immediate.kind      ? s->in_immediate
                                                      : value_constant((int32_t)insn->target);
    return (insn->operation == OP_ADD_STORED ? value_add : value_subtract)(s->flow, old, amount);
}

static void write_memory(const struct step *s)
{
    const struct insn *insn = s->insn;
    bool has_value = insn->operation == OP_STORE || insn->operation == OP_ADD_STORED ||
                     insn->operation == OP_SUB_STORED;
    const bool holds_words = insn->size == (insn->second == NO_REGISTER ? WORD : 2 * WORD);
    const bool copies = insn->operation == OP_STORE && insn->source < REGISTER_COUNT;
    struct value computed;
    if (has_value && !copies)
        computed = stored_value(s);
    if (is_fixed_in_frame(&s->address) && !(insn->traits & TRAIT_BLOCK))
        forget_slots(s, &s->address, insn->size);
    else if (s->address.kind != VALUE_STATIC && !(insn->traits & TRAIT_PC_RELATIVE))
        forget_slots(s, NULL, 0);
    if (has_value)
        store_word(s, holds_words ? &s->address : NULL,
                   copies ? value_at(s->state, insn->source) : &computed);
    if (insn->operation == OP_STORE && insn->second != NO_REGISTER) {
        const struct value next = word_after(s->address, 1),
                           second = register_value(s, insn->second);
        store_word(s, holds_words ? &next : NULL, &second);
    }
}

/* Whether an access at a constant offset leaves what the linker's records give its reference, or
 * else the global that it starts in. */
static bool may_stray(const struct step *s)
{
    if (s->address.kind != VALUE_STATIC)
        return false;
    const struct reference *reference = &s->program->references->at[s->address.root];
    const uint64_t at = reference->target + (uint64_t)(int64_t)s->address.offset;
    const struct scope *scope = &reference->scope;
    if (scope->kind >= SCOPE_INPUT_SECTION)
        return !range_fits(at - scope->start, s->insn->size, scope->end - scope->start);
    const struct object *object = object_at(s->program->objects, at);
    return object && s->insn->size > object->end - at;
}

static void note_access(const struct step *s)
{
    const struct insn *insn = s->insn;
    const struct value *address = &s->address;
    bool is_checkable = !(insn->traits & (TRAIT_UNCHECKABLE | TRAIT_NO_INSERT | TRAIT_BLOCK));
    if (!is_checkable && address->kind == VALUE_STATIC)
        value_escape(s->flow, address);
    else
        value_use(s->flow, address);
    if (!is_checkable || !(insn->access & s->flow->checked) || (!address->step && !may_stray(s)) ||
        address->flags & VALUE_SUSPENDED ||
        (address->kind != VALUE_STATIC && (address->kind != VALUE_POINTER || !address->root)))
        return;
    /* The fields of one element need one check between them. */
    bool is_static = address->kind == VALUE_STATIC;
    if (insn->index == NO_REGISTER && insn->base < REGISTER_COUNT && !s->in_operand.kind) {
        bool was_accessed = s->state->at[insn->base].flags & VALUE_ACCESSED;
        s->state->at[insn->base].flags |= VALUE_ACCESSED;
        if (was_accessed && !is_static)
            return;
    }
    struct derived_access access = {
        .insn = s->index,
        .reference = is_static ? (uint32_t)address->root : NONE,
        .offset = address->offset,
        .step = address->step,
        .is_in_loop = address->flags & VALUE_STEPPED,
        .starts_at_offset = !(address->flags & VALUE_INDEXED),
        .is_downward = address->flags & VALUE_DOWNWARD,
        .is_biased = address->flags & VALUE_BIASED,
        .frame = s->frame,
    };
    PUSH(s->flow->scratch, &s->flow->accesses,
         (struct found_access){access, {is_static ? 0 : address->root, address->other}});
}

static void note_thread_access(const struct step *s, const struct value *address)
{
    const struct insn *insn = s->insn;
    const bool is_absolute = s->thread.kind != THREAD_ACCESS;
    const uint8_t access = is_absolute ? insn->access : s->thread.access;
    if (address->kind != VALUE_THREAD || !address->step || !(access & s->flow->checked) ||
        insn->traits & (TRAIT_UNCHECKABLE | TRAIT_NO_INSERT | TRAIT_BLOCK))
        return;
    PUSH(s->flow->scratch, &s->flow->thread_accesses,
         (struct thread_access){
             .insn = s->index,
             .offset = address->offset,
             .step = address->step,
             .size = is_absolute ? insn->size : s->thread.size,
             .is_absolute = is_absolute,
             .is_in_loop = address->flags & VALUE_STEPPED,
         });
}

/* The ranges of the C library's functions start at their first two arguments. */
static void note_thread_call(const struct step *s)
{
    if (value_in(s->state, s->abi->arguments[0]).kind == VALUE_THREAD ||
        value_in(s->state, s->abi->arguments[1]).kind == VALUE_THREAD)
        PUSH(s->flow->scratch, &s->flow->thread_accesses, (struct thread_access){.insn = s->index});
}

static void escape_registers(const struct step *s, regset registers)
{
    registers &= (regset)s->state->known & ~register_bit(s->abi->stack_pointer);
    for (; registers; registers &= registers - 1)
        value_escape(s->flow, &s->state->at[__builtin_ctz(registers)]);
}

/* A 32-bit value is a number, but for an address that position-dependent code spells out. */
static void narrow(const struct step *s, struct value *value)
{
    if (value->kind == VALUE_NUMBER || (value->kind == VALUE_STATIC && s->in_operand.kind))
        return;
    if (value->kind == VALUE_STATIC)
        value_escape(s->flow, value);
    const uint16_t flags = value->flags & (VALUE_STEPPED | VALUE_DOWNWARD);
    const int32_t offset = value->kind == VALUE_POINTER ? value->offset : 0;
    *value = value_number();
    value->flags |= flags;
    value->offset = offset;
}

static inline void load(const struct step *s, uint64_t root, unsigned words, struct value *value)
{
    if (s->insn->size == words * WORD) {
        load_word(s, &s->address, root, value);
        return;
    }
    *value = value_number();
    if (s->insn->size == sizeof(int32_t) && s->address.kind >= VALUE_STATIC) {
        value->root = s->address.root;
        value->flags |= VALUE_ENTRY;
    }
}

static struct value loaded_operand(const struct step *s)
{
    struct value value;
    load(s, root_id(ROOT_OPERAND, s->index, 0, false), 1, &value);
    return value;
}

static struct value selected(const struct step *s)
{
    const struct insn *insn = s->insn;
    struct value a = insn->access ? loaded_operand(s) : register_value(s, insn->source);
    struct value b = register_value(s, insn->second), either = value_either(s->flow, a, b);
    return either.kind == VALUE_POINTER && !either.root && value_is_plain(s->flow, &a) &&
                   value_is_plain(s->flow, &b)
               ? new_pointer(s, insn->result, true)
               : either;
}

/* What the instruction leaves in `result`, which may be that register's own value. */
static void compute(const struct step *s, bool loads_pair, struct value *result)
{
    const struct insn *insn = s->insn;
    if (s->thread.kind == THREAD_LOADED || s->thread.kind == THREAD_ADDED) {
        const struct value thread = {.kind = VALUE_THREAD};
        *result = s->thread.kind == THREAD_LOADED
                      ? thread
                      : value_add(s->flow, thread, register_value(s, insn->result));
        return;
    }
    switch (insn->operation) {
    case OP_LINEAR:
        evaluate(s, result);
        break;
    case OP_LOAD:
        load(s, root_id(ROOT_RESULT, s->index, insn->result, false), loads_pair ? 2 : 1, result);
        break;
    case OP_ADD_LOADED:
    case OP_SUB_LOADED:
        *result = (insn->operation == OP_ADD_LOADED ? value_add : value_subtract)(
            s->flow, register_value(s, insn->result), loaded_operand(s));
        break;
    case OP_SELECT:
        *result = selected(s);
        break;
    case OP_ROUND:
        *result = value_add(s->flow, register_value(s, insn->source), value_number());
        break;
    case OP_POP:
        *result = (struct value){0};
        break;
    case OP_TOP_BITS:
    case OP_NUMBER:
        *result = value_number();
        break;
    default:
        *result = new_pointer(s, insn->result, false);
    }
}

/* The registers whose values an instruction takes where they cannot be followed. */
static regset consumed_by(const struct insn *insn)
{
    regset addressing = insn->access ? register_bit(insn->base) | register_bit(insn->index) : 0;
    if (insn->traits & TRAIT_BLOCK)
        return insn->reads;
    if (insn->operation == OP_PUSH)
        return register_bit(insn->source);
    bool has_effect = insn->access & ACCESS_WRITE || insn->result != NO_REGISTER ||
                      (insn->flow == FLOW_NEXT && !insn->changes) || insn->changes & insn->reads;
    return insn->operation == OP_OTHER && has_effect ? insn->reads & ~addressing : 0;
}

static void add_constant(const struct step *s, uint8_t number, int32_t constant)
{
    if (value_at(s->state, number)->kind == VALUE_FRAME) {
        value_shift(&s->state->at[number], &s->state->at[number], constant);
        settle_register(s, number);
    } else {
        set_register(s, number,
                     value_add(s->flow, register_value(s, number), value_constant(constant)));
    }
}

/* Sets the registers that an instruction changes beside its result. */
static void compute_others(const struct step *s, regset others, uint8_t second)
{
    const struct insn *insn = s->insn;
    struct value second_value = value_number();
    if (second != NO_REGISTER && insn->size == 2 * WORD) {
        const struct value next = word_after(s->address, 1);
        load_word(s, &next, root_id(ROOT_RESULT, s->index, second, false), &second_value);
    }
    if (insn->operation == OP_PUSH || insn->operation == OP_POP) {
        add_constant(s, s->abi->stack_pointer, insn->operation == OP_PUSH ? -WORD : WORD);
        others &= ~register_bit(s->abi->stack_pointer);
    } else if (insn->step) {
        add_constant(s, insn->base, insn->step);
        others &= ~register_bit(insn->base);
    }
    for (; others; others &= others - 1) {
        uint8_t number = (uint8_t)__builtin_ctz(others);
        set_register(s, number,
                     number == second               ? second_value
                     : insn->operation == OP_NUMBER ? value_number()
                                                    : new_pointer(s, number, false));
    }
}

static void compute_registers(const struct step *s)
{
    const struct insn *insn = s->insn;
    const regset others = insn->changes & ~s->abi->flags & ~register_bit(insn->result);
    const regset pair = insn->operation == OP_LOAD ? others & insn->kills : 0;
    const bool has_result = insn->result < REGISTER_COUNT;
    const bool has_others = others || insn->step || insn->operation == OP_POP;
    struct value apart;
    struct value *result = has_others || !has_result ? &apart : &s->state->at[insn->result];
    if (has_result)
        compute(s, pair, result);
    if (has_others)
        compute_others(s, others, pair ? (uint8_t)__builtin_ctz(pair) : NO_REGISTER);
    if (!has_result)
        return;
    if (insn->traits & TRAIT_NARROW)
        narrow(s, result);
    if (has_others)
        s->state->at[insn->result] = apart;
    settle_register(s, insn->result);
}

/* gcc keeps values in scratch registers across a call to a function that it can see. That may be
 * so even for the result's register, if the function leaves it alone. */
static void call(const struct step *s, const struct block *block)
{
    const struct abi *abi = s->abi;
    uint8_t result = (uint8_t)__builtin_ctz(abi->results);
    const struct value *before = value_at(s->state, result);
    const struct callee callee = describe_call(s->flow, block, s->insn);
    bool may_be_kept = block->callee != NONE && !(callee.changes & register_bit(result)) &&
                       before->kind >= VALUE_STATIC && !value_is_plain(s->flow, before);
    escape_registers(s,
                     abi->call_inputs & live_after_block(s->program, block) & ~abi->callee_saved);
    /* Arguments past the registers' lie at the bottom of the frame. */
    struct value bottom = register_value(s, abi->stack_pointer);
    for (unsigned slot; (slot = find_slot(s->flow, &bottom, false)) != LOCATION_COUNT;
         bottom.offset = (int32_t)((uint32_t)bottom.offset + WORD))
        value_escape(s->flow, value_at(s->state, slot));
    /* By its second return, any volatile local may have changed. */
    if (callee.returns_twice)
        for (uint64_t frame = FRAME_ENTRY; frame <= FRAME_MOVED; frame++)
            value_escape(s->flow, &(struct value){frame, .offset = INT32_MIN, .kind = VALUE_FRAME});
    forget_slots(s, NULL, 0);
    s->state->known &= ~(location_set)(block->callee != NONE ? abi->results | s->insn->kills
                                                             : ~abi->callee_saved) |
                       register_bit(abi->stack_pointer);
    for (location_set rest = callee.may_suspend ? s->state->known : 0; rest; rest &= rest - 1) {
        struct value *kept = &s->state->at[__builtin_ctzll(rest)];
        kept->flags |= kept->kind == VALUE_POINTER ? VALUE_SUSPENDED : 0;
    }
    for (regset rest = abi->results; rest; rest &= rest - 1) {
        uint8_t number = (uint8_t)__builtin_ctz(rest);
        set_register(s, number, new_pointer(s, number, number == result && !may_be_kept));
    }
}

/* A second result is rare, so what was last used as a base there is taken to be left over. */
static void leave(const struct step *s, const struct block *block)
{
    const struct program *program = s->program;
    const struct insn *insn = s->insn;
    regset first_result = s->abi->results & -s->abi->results;
    if (insn->flow == FLOW_RETURN) {
        regset returned = first_result;
        for (uint32_t i = block->first; i < s->index; i++) {
            const struct insn *at = SHAPE(program->code, i);
            returned = (returned & ~at->reads) | (at->changes & s->abi->results) | first_result;
        }
        escape_registers(s, returned);
    } else if (insn->flow == FLOW_JUMP_INDIRECT) {
        escape_registers(s, block_jumps_by_table(program->code, block) ? 0 : s->abi->call_inputs);
    } else if (insn->flow == FLOW_JUMP || insn->flow == FLOW_BRANCH) {
        const struct function *own = &program->code->functions.at[block->function];
        const struct function *target = function_near(program->code, own, insn->target);
        if (!target || target->family != own->family)
            escape_registers(s, s->abi->call_inputs & live_after_block(s->program, block));
    }
}

static struct frame_base frame_base_in(const struct state *state, const struct abi *abi)
{
    const uint8_t bases[] = {abi->stack_pointer, abi->frame_pointer};
    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        const struct value *base = &state->at[bases[i] % LOCATION_COUNT];
        if (state->known & register_bit(bases[i]) && is_fixed_in_frame(base) &&
            base->root == FRAME_ENTRY)
            return (struct frame_base){(int32_t)(0U - (uint32_t)base->offset), true, i != 0};
    }
    return (struct frame_base){0};
}

/* Takes the instruction's own references from those that start at *next. */
static void read_references(struct step *s, size_t *next)
{
    const struct program *program = s->program;
    if (s->in_operand.kind || s->in_immediate.kind)
        s->in_operand = s->in_immediate = (struct value){0};
    for (; *next < program->references->count &&
           program->references->at[*next].site <= s->insn->address;
         ++*next) {
        const struct reference *reference = &program->references->at[*next];
        if (reference->insn != s->index || reference->kind != REFERENCE_ADDRESS ||
            s->insn->traits & TRAIT_HIGH_HALF)
            continue;
        struct value address = {*next, .kind = VALUE_STATIC};
        if (reference->field == FIELD_IMMEDIATE && s->insn->operation != OP_LINEAR)
            s->in_immediate = address;
        else
            s->in_operand = address;
    }
}

static void follow_thread_pointer(struct step *s)
{
    s->thread = s->program->arch->thread_use(s->insn, insn_bytes(s->program->code, s->insn));
    if (s->thread.kind == THREAD_ACCESS) {
        const struct value address = add_terms(s);
        note_thread_access(s, &address);
    } else if (s->insn->flow != FLOW_NEXT && s->insn->flow != FLOW_BRANCH) {
        note_thread_call(s);
    }
}

static void transfer(struct step *s, const struct block *block)
{
    const struct insn *insn = s->insn;
    if (s->flow->follows_threads)
        follow_thread_pointer(s);
    if (insn->access) {
        evaluate(s, &s->address);
        if (s->address.kind == VALUE_THREAD)
            note_thread_access(s, &s->address);
        note_access(s);
        if (insn->access & ACCESS_READ || insn->traits & TRAIT_BLOCK)
            escape_slots_read(s);
    }
    if (insn->operation == OP_OTHER || insn->operation == OP_PUSH)
        value_escape(s->flow, &s->in_immediate);
    if (insn_is_call(insn)) {
        call(s, block);
    } else if (insn->flow != FLOW_NEXT) {
        leave(s, block);
        s->state->known &= ~(location_set)insn->changes | register_bit(s->abi->stack_pointer);
    } else {
        escape_registers(s, consumed_by(insn));
        if (insn->access & ACCESS_WRITE)
            write_memory(s);
        compute_registers(s);
    }
}

void transfer_block(struct dataflow *flow, const struct block *block, size_t reference,
                    struct frame_base *frames, struct state *state)
{
    const struct program *program = flow->program;
    const struct abi *abi = &program->arch->abi;
    const regset bases = register_bit(abi->stack_pointer) | register_bit(abi->frame_pointer);
    struct insn insn;
    struct step s; /* An initializer would zero all of it, for each block. */
    s.flow = flow;
    s.program = program;
    s.abi = abi;
    s.state = state;
    s.block = block;
    s.insn = &insn;
    s.frame = frame_base_in(state, abi);
    s.in_operand = s.in_immediate = s.address = (struct value){0};
    s.thread = (struct thread_use){0};
    for (s.index = block->first; s.index < block->first + block->count; s.index++) {
        insns_unpack(&program->code->insns, s.index, &insn);
        *frames++ = s.frame;
        read_references(&s, &reference);
        transfer(&s, block);
        if (insn.changes & bases)
            s.frame = frame_base_in(state, abi);
    }
}
