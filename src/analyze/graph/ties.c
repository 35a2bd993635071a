/* Functions without unwind records, and whether direct calls tie them to the rest of the program.
 *
 * One that is tied is surely code, and runs where it lies. One that is not may be data that happens
 * to decode, or part of a block that the program copies elsewhere, as V8 does with its builtins. A
 * jump written into either would break the program. */
#include "analyze/graph/graph.h"
#include "analyze/graph/infer.h"

enum use {
    USE_BRANCHED_TO = 1 << 0,
    USE_TAKEN = 1 << 1,
    USE_LISTED = 1 << 2, /* For the loader. */
};

/* Sets of functions that calls connect. The last element stands for all that have records. */
struct ties {
    struct code *code;
    uint32_t *parent, known;
    uint8_t *uses; /* By function: enum use. */
};

static uint32_t set_of(const struct ties *ties, const struct function *function)
{
    uint32_t at =
        function && !function->has_unwind ? function_number(ties->code, function) : ties->known;
    while (ties->parent[at] != at)
        at = ties->parent[at] = ties->parent[ties->parent[at]];
    return at;
}

/* NULL stands for the rest of the program. */
static void tie(const struct ties *ties, const struct function *a, const struct function *b)
{
    uint32_t first = set_of(ties, a), second = set_of(ties, b);
    ties->parent[MIN(first, second)] = MAX(first, second);
}

static bool is_tied(const struct ties *ties, const struct function *function)
{
    return set_of(ties, function) == ties->known;
}

/* Returns the function that starts at the address, or NULL. */
static const struct function *note_use(const struct ties *ties, uint64_t address, enum use use)
{
    const struct function *function = function_at(ties->code, address);
    if (!function || function->start != address)
        return NULL;
    ties->uses[function_number(ties->code, function)] |= (uint8_t)use;
    return function;
}

static void tie_callees(const struct ties *ties, const struct function *function)
{
    const struct code *code = ties->code;
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        if (SHAPE(code, i)->flow == FLOW_NEXT)
            continue;
        const struct insn *insn = INSN(code, i);
        if (insn->target >= function->start && insn->target < function->end)
            continue;
        if (!function->has_unwind && import_called(code, insn))
            tie(ties, function, NULL);
        const struct function *callee =
            insn_is_direct_branch(insn) ? note_use(ties, insn->target, USE_BRANCHED_TO) : NULL;
        /* Misread bytes often hold a call, whose target then became a function for that alone. */
        if (callee && !callee->is_adrift && is_far_transfer(insn))
            tie(ties, function, callee);
    }
}

static struct ties find_ties(struct context *ctx, struct code *code,
                             const reference_vec *references)
{
    const struct ties ties = {code, NEW(ctx, uint32_t, code->functions.count + 1),
                              (uint32_t)code->functions.count,
                              NEW(ctx, uint8_t, code->functions.count)};
    for (uint32_t i = 0; i <= ties.known; i++)
        ties.parent[i] = i;
    address_vec listed = {0};
    add_header_entries(ctx, code->image, &listed);
    EACH(const struct symbol, symbol, &code->image->dynamic_symbols)
        if (symbol->type == STT_FUNC && symbol_in_section(symbol))
            PUSH(ctx, &listed, symbol->value);
    EACH(const uint64_t, address, &listed)
        tie(&ties, note_use(&ties, *address, USE_LISTED), NULL);
    EACH(const struct function, function, &code->functions)
        tie_callees(&ties, function);
    EACH(const struct reference, reference, references)
        if (reference->kind != REFERENCE_ACCESS)
            note_use(&ties, reference->target, USE_TAKEN);
    return ties;
}

/* A table that stands just before code may read as that code's first instructions. Real ones hold
 * no padding and no byte of zeros for an opcode, and address nothing but what they were given. */
static bool starts_like_code(const struct code *code, const struct function *function)
{
    const struct abi *abi = &code->arch->abi;
    regset defined = register_bit(abi->stack_pointer);
    for (unsigned i = 0; i < abi->argument_count; i++)
        defined |= register_bit(abi->arguments[i]);
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const struct insn *insn = INSN(code, i);
        const regset needed =
            (insn->access ? register_bit(insn->base) | register_bit(insn->index) : 0) |
            (insn->flow == FLOW_BRANCH ? insn->reads & abi->flags : 0);
        if (needed & ~defined || insn->traits & TRAIT_PADDING ||
            !load_le(insn_bytes(code, insn), code->arch->insn_align))
            return false;
        if (insn->flow != FLOW_NEXT)
            break;
        defined |= insn->changes;
    }
    return true;
}

/* A function that is only called needs no entry: the copy of its caller calls its own. */
static void enter_inferred_functions(const struct ties *ties)
{
    struct code *code = ties->code;
    EACH(const struct function, function, &code->functions) {
        const uint8_t uses = ties->uses[function_number(code, function)];
        if (function->is_inferred && is_tied(ties, function) &&
            (uses & USE_LISTED ||
             (uses & USE_TAKEN && !function->is_adrift && starts_like_code(code, function))))
            PUSH(code->ctx, &code->entries, function->start);
    }
    addresses_sort(&code->entries);
}

/* Whether one symbol covers several stubs that no branch connects, as libffi's trampolines are. */
static bool holds_stubs(const struct code *code, const struct function *function)
{
    bool has_ended = false, goes_on = false;
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const struct insn *insn = INSN(code, i);
        if (insn_is_direct_branch(insn))
            return false;
        goes_on |= has_ended && !(insn->traits & TRAIT_PADDING);
        has_ended |= !insn_falls_through(insn);
    }
    return goes_on;
}

/* Such a block is a run of untied functions. The program takes its address, and reaches some of its
 * members only by offsets from that. */
static void spare_movable_blocks(const struct ties *ties)
{
    struct function *functions = ties->code->functions.at;
    for (uint32_t first = 0, end; first < ties->known; first = end + 1) {
        bool is_taken = false, has_orphan = false;
        for (end = first; end < ties->known && !is_tied(ties, &functions[end]); end++) {
            is_taken |= (ties->uses[end] & USE_TAKEN) != 0;
            has_orphan |=
                is_taken && (!ties->uses[end] || holds_stubs(ties->code, &functions[end]));
        }
        for (uint32_t i = first; has_orphan && i < end; i++)
            if (!functions[i].is_inferred)
                doubt_raise(&functions[i].uncopyable, REASON_MAYBE_COPIED, 0);
    }
}

void judge_unrecorded_functions(struct code *code, const reference_vec *references)
{
    struct context *scratch = context_child(code->ctx);
    const struct ties ties = find_ties(scratch, code, references);
    enter_inferred_functions(&ties);
    spare_movable_blocks(&ties);
    context_free(scratch);
}
