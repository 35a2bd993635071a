/* Arithmetic on values: what a sum, a product or a choice keeps of an origin. */
#include "analyze/bounds/flow.h"

uint16_t step_shared(uint16_t step, int64_t other)
{
    uint64_t a = step, b = (uint64_t)(other < 0 ? -other : other);
    if (a == 1 || b == 1)
        return 1;
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return (uint16_t)MIN(a, UINT16_MAX);
}

void value_record_use(struct dataflow *flow, const struct value *value, bool escapes)
{
    const struct program *program = flow->program;
    uint64_t offset = program->arch->anchor_reach ? (uint64_t)(int64_t)value->offset : 0;
    struct address_use use = {program->references->at[value->root].target + offset,
                              (uint32_t)value->root, escapes};
    PUSH(flow->scratch, &flow->uses, use);
}

static struct value lose(struct dataflow *flow, const struct value *a, const struct value *b,
                         unsigned flags)
{
    value_escape(flow, a);
    value_escape(flow, b);
    return value_pointer(0, flags | ((a->flags | b->flags) & VALUE_STEPPED));
}

static struct value plus_index(struct value sum, const struct value *index)
{
    sum.offset = (int32_t)((uint32_t)sum.offset + (uint32_t)index->offset);
    sum.step = step_shared(sum.step, index->step);
    sum.flags |= index->flags & (VALUE_VARIES | VALUE_DOWNWARD | VALUE_CHOICE);
    if (index->offset || index->step)
        sum.flags &= (uint16_t) ~(VALUE_ACCESSED | VALUE_ENTRY);
    return sum;
}

/* What was taken for a pointer is an index after all. */
static struct value as_index(const struct value *pointer)
{
    struct value index = value_number();
    index.offset = pointer->offset;
    index.flags |= pointer->flags & (VALUE_STEPPED | VALUE_DOWNWARD);
    return index;
}

static struct value plus_number(struct dataflow *flow, struct value a, struct value number)
{
    if (a.kind == VALUE_NUMBER && !a.step && !a.offset)
        return number;
    if (a.kind == VALUE_NUMBER)
        return plus_index(a, &number);
    if (number.flags & VALUE_ENTRY && number.root == a.root) /* It leads to another object. */
        return lose(flow, &a, &number, 0);
    /* The constants that are added to an anchor choose its global. An index's own do not. */
    if (a.kind == VALUE_THREAD || (a.kind == VALUE_STATIC && flow->program->arch->anchor_reach)) {
        if (number.flags & VALUE_CHOICE)
            return lose(flow, &a, &number, 0);
        if (number.flags & VALUE_INDEXED)
            number.offset = 0;
        else if (number.offset < 0 && a.step && (a.kind == VALUE_STATIC || a.root))
            number.flags |= VALUE_STEPPED; /* It holds a bias, so trust it as little as a loop. */
    }
    if (a.kind == VALUE_FRAME && number.step)
        value_escape(flow, &a);
    return plus_index(a, &number);
}

/* A word that is added to the pointer it was read through may be a self-relative pointer. */
static bool leads_from(const struct value *base, const struct value *word)
{
    return word->via && word->via == value_tag(base);
}

struct value value_add(struct dataflow *flow, struct value a, struct value b)
{
    if (b.kind == VALUE_NUMBER && a.kind != VALUE_UNKNOWN)
        return plus_number(flow, a, b);
    if (a.kind == VALUE_NUMBER && b.kind != VALUE_UNKNOWN)
        return plus_number(flow, b, a);
    if (a.kind == VALUE_POINTER && b.kind != VALUE_POINTER)
        return value_add(flow, b, a);
    if (a.kind == VALUE_UNKNOWN || b.kind != VALUE_POINTER)
        return lose(flow, &a, &b, VALUE_DISTANCE);
    bool may_leave = (a.flags | b.flags) & VALUE_DISTANCE;
    if (a.kind == VALUE_POINTER ? may_leave || a.other || b.other || !a.root || !b.root
                                : may_leave && flow->subtracts_reference)
        return lose(flow, &a, &b, VALUE_DISTANCE);
    if (leads_from(&a, &b) || leads_from(&b, &a))
        return lose(flow, &a, &b, 0);
    struct value sum = plus_number(flow, a, as_index(&b));
    sum.flags |= a.kind == VALUE_POINTER ? b.flags & VALUE_SUSPENDED : 0;
    sum.other = a.kind == VALUE_POINTER ? b.root : 0;
    return sum;
}

static void note_subtraction(struct dataflow *flow, const struct value *value)
{
    if ((value->kind == VALUE_STATIC || value->kind == VALUE_THREAD) &&
        !flow->subtracts_reference) {
        flow->subtracts_reference = true;
        flow->news |= NEWS_SUBTRACTION;
    }
}

struct value value_scale(struct dataflow *flow, struct value value, int factor)
{
    if (factor == 1)
        return value;
    if (value.kind != VALUE_NUMBER) {
        note_subtraction(flow, &value);
        value_use(flow, &value);
        if (factor == -1)
            return value_pointer(0, VALUE_DISTANCE | (value.flags & VALUE_STEPPED));
        value = value.kind == VALUE_POINTER ? as_index(&value) : value_number();
    }
    return (struct value){
        .offset = (int32_t)((uint32_t)value.offset * (uint32_t)factor),
        .step = step_shared(0, (int64_t)value.step * factor),
        .kind = VALUE_NUMBER,
        .flags = (uint16_t)((value.flags & (VALUE_VARIES | VALUE_DOWNWARD | VALUE_CHOICE)) ^
                            (factor < 0 && value.step ? VALUE_DOWNWARD : 0)),
    };
}

struct value value_subtract(struct dataflow *flow, struct value a, struct value b)
{
    if (b.kind == VALUE_NUMBER)
        return value_add(flow, a, value_scale(flow, b, -1));
    if (a.kind == b.kind && a.kind != VALUE_UNKNOWN && a.root == b.root && a.root &&
        !flow->program->arch->anchor_reach)
        return value_number();
    if (b.kind == VALUE_POINTER && (a.kind == VALUE_STATIC || a.kind == VALUE_FRAME) &&
        !(b.flags & VALUE_DISTANCE))
        return value_add(flow, a, value_scale(flow, as_index(&b), -1));
    /* Adding a pointer to the difference may bring the first back. */
    note_subtraction(flow, &b);
    value_escape(flow, &a);
    return value_pointer(0, VALUE_DISTANCE | ((a.flags | b.flags) & VALUE_STEPPED));
}

/* Of two references to where two arrays meet, one may mean each. */
static bool is_between_arrays(const struct program *program, const struct reference *reference)
{
    const struct object *before = object_at(program->objects, reference->target - 1);
    return reference->scope.kind < SCOPE_INPUT_SECTION && before &&
           before->end == reference->target && before->end - before->start > sizeof(uint64_t);
}

bool values_share_origin(const struct dataflow *flow, const struct value *a, const struct value *b)
{
    const struct program *program = flow->program;
    if (a->kind != b->kind || a->kind == VALUE_UNKNOWN)
        return false;
    if (a->kind == VALUE_THREAD) /* One array may be another with a bias. */
        return a->root == b->root && a->offset == b->offset;
    if (a->kind == VALUE_STATIC)
        return program->references->at[a->root].target == program->references->at[b->root].target &&
               program->references->at[a->root].owner == program->references->at[b->root].owner &&
               (program->arch->anchor_reach
                    ? a->offset == b->offset
                    : a->root == b->root ||
                          !is_between_arrays(program, &program->references->at[a->root]));
    return a->kind == VALUE_NUMBER ||
           (a->root == b->root && a->root && (a->other == b->other || !a->other || !b->other));
}

struct value value_either(struct dataflow *flow, struct value a, struct value b)
{
    if (!values_share_origin(flow, &a, &b)) {
        bool is_unknown = a.kind == VALUE_UNKNOWN || b.kind == VALUE_UNKNOWN;
        return lose(flow, &a, &b,
                    is_unknown ? VALUE_DISTANCE : (a.flags | b.flags) & VALUE_DISTANCE);
    }
    unsigned of_both = a.flags & b.flags & (VALUE_ACCESSED | VALUE_ENTRY);
    bool are_constants = a.kind == VALUE_NUMBER && !a.step && !b.step;
    if (a.root != b.root) {
        value_use(flow, &b);
        of_both &= ~(unsigned)VALUE_ENTRY;
    }
    a.flags =
        (uint16_t)(((unsigned)(a.flags | b.flags) & ~(unsigned)(VALUE_ACCESSED | VALUE_ENTRY)) |
                   of_both);
    a.other = MAX(a.other, b.other);
    a.step = step_shared(step_shared(a.step, b.step), (int64_t)a.offset - b.offset);
    if (a.offset != b.offset)
        a.flags |= VALUE_INDEXED | (are_constants ? VALUE_CHOICE : 0);
    a.offset = MIN(a.offset, b.offset);
    if (a.kind == VALUE_FRAME && a.step)
        value_escape(flow, &a);
    return a;
}

bool value_is_plain(const struct dataflow *flow, const struct value *value)
{
    const struct program *program = flow->program;
    if (value->step)
        return false;
    if (value->kind == VALUE_STATIC) {
        uint64_t address =
            program->references->at[value->root].target + (uint64_t)(int64_t)value->offset;
        const struct object *object = object_at(program->objects, address);
        return object && object->start == address && !program->arch->anchor_reach;
    }
    return value->kind == VALUE_FRAME ||
           (!value->offset && (value->kind == VALUE_NUMBER ||
                               (value->kind == VALUE_POINTER && value->root & ROOT_TRUSTED)));
}
