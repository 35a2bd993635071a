/* The data flow of one function with its fragments: what value.c, transfer.c, merge.c and
 * provenance.c share. */
#ifndef ANALYZE_BOUNDS_FLOW_H
#define ANALYZE_BOUNDS_FLOW_H

#include "analyze/bounds/provenance.h"

/* A location is a register, or from REGISTER_COUNT on, a slot of the frame. */
enum {
    SLOT_LIMIT = 32,
    LOCATION_COUNT = REGISTER_COUNT + SLOT_LIMIT,
};
typedef uint64_t location_set;

enum value_kind {
    VALUE_UNKNOWN,
    VALUE_NUMBER,
    VALUE_FRAME,   /* `root` is an enum frame. */
    VALUE_STATIC,  /* `root` is a reference. */
    VALUE_POINTER, /* `root` is from root_id(). It may yet prove to be a number. */
    /* From the thread pointer. `root` is the instruction that chose a global by adding a constant,
     * counted from 1. */
    VALUE_THREAD,
};

enum frame {
    FRAME_ENTRY = 1, /* Offsets count from the stack pointer on entry... */
    FRAME_MOVED,     /* ...or from where an alignment or an alloca last left it. */
};

enum value_flag {
    VALUE_INDEXED = 1 << 0, /* Something unknown was added. */
    VALUE_STEPPED = 1 << 1, /* A loop adds to it, or may do so out of sight. */
    VALUE_DOWNWARD = 1 << 2,
    VALUE_BIASED = 1 << 3,
    /* It may be the distance between two objects, which compilers add to a pointer into one so as
     * to walk the other in the same loop. */
    VALUE_DISTANCE = 1 << 4,
    VALUE_CHOICE = 1 << 5,   /* A number that is one of several constants. */
    VALUE_ENTRY = 1 << 6,    /* A number that was read through `root`, as a relative offset is. */
    VALUE_ACCESSED = 1 << 7, /* Since it last changed. */
    /* A coroutine that takes turns on the same stack may have run its root since. */
    VALUE_SUSPENDED = 1 << 8,
};
#define VALUE_VARIES (VALUE_INDEXED | VALUE_STEPPED)

/* root + offset + a multiple of step */
struct value {
    uint64_t root;
    uint64_t other; /* A second pointer root in the sum, or 0. */
    int32_t offset;
    uint16_t via; /* From value_tag() of the address that a pointer was read from, or 0. */
    uint16_t step;
    uint16_t flags;
    uint8_t kind;
};

enum root_kind {
    ROOT_RESULT,  /* An instruction leaves it in a register. */
    ROOT_OPERAND, /* An instruction adds it from memory. */
    ROOT_ARGUMENT,
    ROOT_MERGE,         /* Paths with different values meet at an instruction... */
    ROOT_DISPATCH_NODE, /* ...or at a block that has none. */
};

enum {
    ROOT_TRUSTED = 1 << 7,
    ROOT_KIND_SHIFT = 8,
    ROOT_PLACE_SHIFT = 16,
};

static inline uint64_t root_id(enum root_kind kind, uint32_t place, unsigned location,
                               bool is_trusted)
{
    return ((uint64_t)place + 1) << ROOT_PLACE_SHIFT | (uint64_t)kind << ROOT_KIND_SHIFT |
           (is_trusted ? ROOT_TRUSTED : 0) | location;
}

struct state {
    location_set known;
    struct value at[LOCATION_COUNT];
};

struct slot {
    int32_t offset;
    uint8_t frame;
};

/* A derived access whose roots are still ids. */
struct found_access {
    struct derived_access access;
    uint64_t roots[2];
};

/* What a call to a function does to its caller's values. */
struct callee {
    regset changes;
    bool may_suspend; /* By switching to another coroutine. */
    bool returns_twice;
};

/* The bits 1 << FRAME_ENTRY and 1 << FRAME_MOVED say that a frame has been exposed. */
enum news {
    NEWS_ARGUMENT = 1 << (FRAME_MOVED + 1), /* A word above the frame has become a slot. */
    NEWS_SUBTRACTION = NEWS_ARGUMENT << 1,
};

struct dataflow {
    struct context *scratch;
    const struct program *program;
    unsigned checked;
    bool follows_threads;
    const struct callee *callees; /* By function. */

    /* Facts of the whole function. When one changes, the blocks that it concerns are solved again.
     */
    struct slot slots[SLOT_LIMIT];
    unsigned slot_count;
    int32_t exposed_from[FRAME_MOVED + 1]; /* Other code may write the slots from here up. */
    bool subtracts_reference;
    unsigned news;           /* Which of them the blocks in hand have changed: enum news. */
    unsigned trusted_frames; /* They have kept a slot of these where other code could run. */

    /* What all passes have found. Each node knows its own latest part. */
    VEC(struct found_access) accesses;
    VEC(struct address_use) uses;
    VEC(struct thread_access) thread_accesses;
};

static inline const struct value *value_at(const struct state *state, unsigned location)
{
    static const struct value unknown;
    return location < LOCATION_COUNT && state->known >> location & 1 ? &state->at[location]
                                                                     : &unknown;
}

static inline struct value value_in(const struct state *state, unsigned location)
{
    return *value_at(state, location);
}

static inline void value_forget(struct state *state, unsigned location)
{
    state->known &= ~((location_set)1 << location);
}

/* Follows a write of a value in place. */
static inline void value_settle(struct state *state, unsigned location)
{
    value_forget(state, location);
    state->known |= (location_set)(state->at[location].kind != VALUE_UNKNOWN) << location;
}

static inline void value_set(struct state *state, unsigned location, struct value value)
{
    state->at[location] = value;
    value_settle(state, location);
}

/* value_add() of a constant to a pointer or to an address in the frame. It may work in place. */
static inline void value_shift(struct value *sum, const struct value *value, int32_t constant)
{
    const int32_t offset = (int32_t)((uint32_t)value->offset + (uint32_t)constant);
    const uint16_t flags = value->flags & (uint16_t) ~(constant ? VALUE_ACCESSED | VALUE_ENTRY : 0);
    if (sum != value)
        *sum = *value;
    sum->offset = offset;
    sum->flags = flags;
}

static inline struct value value_constant(int32_t constant)
{
    return (struct value){.offset = constant, .kind = VALUE_NUMBER};
}

static inline struct value value_number(void)
{
    return (struct value){.step = 1, .kind = VALUE_NUMBER, .flags = VALUE_INDEXED};
}

static inline struct value value_pointer(uint64_t root, unsigned flags)
{
    return (struct value){root, .kind = VALUE_POINTER, .flags = (uint16_t)flags};
}

static inline bool values_equal(const struct value *a, const struct value *b)
{
    return a->root == b->root && a->other == b->other && a->offset == b->offset &&
           a->via == b->via && a->step == b->step && a->kind == b->kind && a->flags == b->flags;
}

/* Tells most pointer roots apart. */
static inline uint16_t value_tag(const struct value *value)
{
    return value->kind == VALUE_POINTER ? (uint16_t)(value->root % UINT16_MAX + 1) : 0;
}

/* value.c. A result whose origin is lost is a pointer with no root yet. */
uint16_t step_shared(uint16_t step, int64_t other);
struct value value_add(struct dataflow *flow, struct value a, struct value b);
struct value value_scale(struct dataflow *flow, struct value value, int factor);
struct value value_subtract(struct dataflow *flow, struct value a, struct value b);
/* One of two values, which is only chosen when the program runs. */
struct value value_either(struct dataflow *flow, struct value a, struct value b);
bool values_share_origin(const struct dataflow *flow, const struct value *a, const struct value *b);
/* Whether it is a pointer as the source made it, or null. */
bool value_is_plain(const struct dataflow *flow, const struct value *value);
void value_record_use(struct dataflow *flow, const struct value *value, bool escapes);

/* Record that memory is accessed through a value, or that it goes out of sight. */
static inline void value_use(struct dataflow *flow, const struct value *value)
{
    if (value->kind == VALUE_STATIC)
        value_record_use(flow, value, false);
}

static inline void value_escape(struct dataflow *flow, const struct value *value)
{
    if (value->kind == VALUE_STATIC) {
        value_record_use(flow, value, true);
    } else if (value->kind == VALUE_FRAME && flow->exposed_from[value->root] != INT32_MIN) {
        /* It may be an end pointer, a later member or a static link, and so lead downward too. */
        flow->exposed_from[value->root] = INT32_MIN;
        flow->news |= 1U << value->root;
    }
}

/* callees.c */
struct callee *describe_callees(struct context *ctx, const struct program *program);
/* The same for the call that ends a block. Its `changes` is 0 unless the callee is in the file. */
struct callee describe_call(const struct dataflow *flow, const struct block *block,
                            const struct insn *call);

/* transfer.c */
/* `reference` is the first whose site is not before the block. It fills `frames`, by instruction.
 */
void transfer_block(struct dataflow *flow, const struct block *block, size_t reference,
                    struct frame_base *frames, struct state *state);

/* merge.c */
/* The values that leave a block, without the unknown ones. */
struct packed_state {
    location_set known;
    uint32_t first; /* In `values`. */
    uint8_t room;
    bool is_set;
};

/* Where the findings of a chain start or end in the lists of struct dataflow. */
struct finding_marks {
    uint32_t accesses, uses, thread_accesses;
};

/* A chain is a run of nodes in which each has no other predecessor than the one before. It is
 * solved as a whole. */
struct node {
    struct packed_state out;
    uint32_t block, first_reference, first_frame;
    regset wanted;        /* The registers that matter on entry... */
    regset wanted_later;  /* ...and to the successors that read `out`, or 0 if none does. */
    location_set carried; /* What comes round a loop was made from what went in. */
    location_set merged;
    bool is_entry, extends_chain;

    /* These are set on a chain's first node. */
    bool is_stale;
    uint8_t trusted_frames;
    struct finding_marks first, end;
};

struct graph {
    uint32_t *order; /* By block: from 1, in reverse postorder; 0 if control never comes there. */
    VEC(struct node) nodes; /* By order, for the family in hand. The first is empty. */
    VEC(struct value) values;
    bool is_settling; /* Values no longer come out of a merge, so that the passes end. */
};

/* The state at a node's start, from what its predecessors left. */
void merge_into(struct dataflow *flow, struct graph *graph, struct node *node, struct state *state);
/* Keeps the state at a node's end, and returns whether it changed. */
bool store_state(struct context *ctx, struct graph *graph, struct node *node,
                 const struct state *state);

/* All slots, and some registers. */
static inline location_set locations_with(regset registers)
{
    return ~(location_set)UINT32_MAX | registers;
}

#endif
