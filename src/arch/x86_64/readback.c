/* Recognises checks, detours, stubs and copied instructions. check.c shows their forms. */
#include "arch/x86_64/x86_64.h"

#define MATCH(code, text) view_match(code, text, sizeof(text) - 1)
/* Keeps the views of a reader and its helpers in registers. */
#define WHOLE __attribute__((flatten))
#define BELOW_RED_ZONE "\x48\x8d\x64\x24\x80"             /* lea -128(%rsp), %rsp */
#define ABOVE_RED_ZONE "\x48\x8d\xa4\x24\x80\x00\x00\x00" /* lea 128(%rsp), %rsp */
#define SPILL "\x48\x89\x44\x24\x80"                      /* mov %rax, -128(%rsp) */
#define RELOAD "\x48\x8b\x44\x24\x80"

/* An instruction that consists of prefixes, one opcode byte and a ModRM operand. */
struct operation_form {
    uint8_t opcode, reg;
    uint8_t base; /* The register itself, if it is no memory operand. */
    bool is_wide, is_memory, is_global;
};

static bool skip(struct code_view *code, unsigned size)
{
    uint64_t ignored;
    return view_number(code, size, &ignored);
}

static bool take_distance(struct code_view *code, unsigned width, uint64_t *target)
{
    if (!view_number(code, width, target))
        return false;
    *target = code->address + (uint64_t)sign_extend(*target, 8 * width);
    return true;
}

static bool take_operation(struct code_view *code, struct operation_form *form)
{
    uint64_t rex = 0, word, sib = 0;
    if (code->size && (code->bytes[0] & 0xf0) == 0x40)
        view_number(code, 1, &rex);
    if (!view_number(code, 2, &word))
        return false;
    unsigned mode = word >> 14 & 3, base = word >> 8 & 7;
    bool has_sib = mode != 3 && base == RSP;
    if (has_sib && !view_number(code, 1, &sib))
        return false;
    base = has_sib ? sib & 7 : base;
    bool has_no_base = mode == 0 && base == RBP;
    *form = (struct operation_form){.opcode = (uint8_t)word,
                                    .reg = (uint8_t)((word >> 11 & 7) | (rex & 4) << 1),
                                    .base = (uint8_t)(base | (rex & 1) << 3),
                                    .is_wide = rex & 8,
                                    .is_memory = mode != 3,
                                    .is_global = has_no_base && !has_sib};
    return skip(code, mode == 2 || has_no_base ? 4 : mode == 1);
}

/* lea, or mov from memory or a register. */
static bool take_address(struct code_view *code, uint8_t *to)
{
    struct operation_form form;
    if (!take_operation(code, &form) || !form.is_wide)
        return false;
    *to = form.is_memory ? form.reg : form.base;
    return X86_SCRATCH & register_bit(*to) &&
           (form.is_memory ? form.opcode == 0x8d || form.opcode == 0x8b : form.opcode == 0x89);
}

static bool take_on_global(struct code_view *code, uint8_t opcode, uint8_t reg)
{
    struct code_view in = *code;
    const uint8_t bytes[] = {(uint8_t)(0x48 | (reg >> 3) << 2), opcode,
                             (uint8_t)((reg & 7) << 3 | RBP)};
    return view_commit(code, &in, view_match(&in, bytes, sizeof bytes) && skip(&in, 4));
}

static bool take_on_register(struct code_view *code, uint8_t opcode, unsigned extension,
                             uint8_t reg)
{
    return view_match(
        code,
        (const uint8_t[]){0x48 | reg >> 3, opcode, (uint8_t)(0xc0 | extension << 3 | (reg & 7))},
        3);
}

static bool take_division(struct code_view *code, uint8_t reg)
{
    struct operation_form form;
    return take_operation(code, &form) && !form.is_memory && form.opcode == 0xc1 && form.reg == 5 &&
           form.base == reg && view_match(code, &(uint8_t){SHADOW_SCALE}, 1);
}

/* cmp of a constant with memory at `reg`, or at any register for NO_REGISTER. */
static bool take_shadow_test(struct code_view *code, uint8_t reg, uint8_t against)
{
    struct code_view in = *code;
    struct operation_form form;
    MATCH(&in, "\x66");
    return view_commit(code, &in,
                       take_operation(&in, &form) && (form.opcode == 0x80 || form.opcode == 0x83) &&
                           form.reg == 7 && form.is_memory &&
                           (reg == NO_REGISTER || form.base == reg) &&
                           view_match(&in, &against, 1));
}

static bool take_range_test(struct code_view *code, uint8_t reg)
{
    struct code_view in = *code;
    return view_commit(code, &in,
                       take_on_global(&in, 0x2b, reg) &&
                           (take_on_global(&in, 0x3b, reg) ||
                            (take_on_register(&in, 0x81, 7, reg) && skip(&in, 4))));
}

/* As sets of condition codes: those that may lead from each kind of test to the slow path. */
enum {
    AFTER_SHADOW = 1 << 0x5,
    AFTER_RANGE = 1 << 0x2 | 1 << 0x3,
    AFTER_SCREEN = 1 << 0xc,
    AFTER_TRIPS = 1 << 0xd | 1 << 0xe,
};

static bool take_branch_on(struct code_view *code, unsigned conditions, uint64_t *target)
{
    uint64_t opcode;
    return view_number(code, 2, &opcode) && (opcode & 0xf0ff) == 0x800f &&
           conditions >> (opcode >> 8 & 0xf) & 1 && take_distance(code, 4, target);
}

/* A test that forms the address in `*reg`. Returns the conditions that may follow, or 0. */
static unsigned take_test(struct code_view *code, uint8_t *reg)
{
    if (!take_address(code, reg))
        return 0;
    if (code->size && code->bytes[0] == 0x64) { /* sub %fs:0 */
        const uint8_t from_thread[] = {0x64, (uint8_t)(0x48 | (*reg >> 3) << 2), 0x2b,
                                       (uint8_t)((*reg & 7) << 3 | RSP), 0x25};
        return view_match(code, from_thread, sizeof from_thread) && MATCH(code, "\0\0\0\0") &&
                       take_range_test(code, *reg)
                   ? AFTER_RANGE
                   : 0;
    }
    if (take_range_test(code, *reg))
        return AFTER_RANGE;
    if (take_on_global(code, 0x3b, *reg))
        return AFTER_SCREEN;
    return take_division(code, *reg) && take_shadow_test(code, *reg, 0) ? AFTER_SHADOW : 0;
}

/* A test that needs no register of its own. */
static unsigned take_bare_test(struct code_view *code)
{
    if (code->size < 3)
        return 0;
    if (take_on_global(code, 0x3b,
                       (uint8_t)((code->bytes[0] & 4) << 1 | (code->bytes[2] >> 3 & 7))))
        return AFTER_SCREEN;
    return take_shadow_test(code, NO_REGISTER, 0) ? AFTER_SHADOW : 0;
}

/* It changes the flags, and may subtract one register from another that it then adds back. */
static bool take_trip_test(struct code_view *code)
{
    struct operation_form first, compare;
    if (!take_operation(code, &first) || first.is_memory)
        return false;
    if (first.opcode != 0x29)
        return first.opcode == 0x81 && first.reg == 7 && skip(code, 4);
    const unsigned from = first.base, amount = first.reg;
    const uint8_t sum[] = {(uint8_t)(0x48 | (from >> 3) * 5 | amount >> 3 << 1), 0x8d,
                           (uint8_t)(0x44 | (from & 7) << 3),
                           (uint8_t)((amount & 7) << 3 | (from & 7)), 0};
    return first.is_wide && from != amount && from != RSP && amount != RSP &&
           take_operation(code, &compare) && !compare.is_memory && compare.opcode == 0x81 &&
           compare.reg == 7 && skip(code, 4) && view_match(code, sum, sizeof sum);
}

WHOLE static bool read_gate(struct code_view *code, uint64_t *target)
{
    struct code_view in = *code;
    return view_commit(code, &in,
                       MATCH(&in, "\x80\x7c\x24\x88\0\x0f\x85") && take_distance(&in, 4, target));
}

WHOLE static bool read_check(struct code_view *code, uint64_t *stub)
{
    struct code_view in = *code;
    uint8_t reg = RAX;
    unsigned conditions;
    if (MATCH(&in, "\xe9"))
        return view_commit(code, &in, take_distance(&in, 4, stub));
    if (MATCH(&in, "\xc6\x44\x24\x88\0")) { /* movb $0, -120(%rsp) */
        conditions = take_trip_test(&in) ? AFTER_TRIPS : 0;
    } else if (MATCH(&in, SPILL)) {
        conditions = take_test(&in, &reg);
        conditions = reg == RAX && MATCH(&in, RELOAD) ? conditions : 0;
    } else if (MATCH(&in, BELOW_RED_ZONE "\x50")) {
        conditions = take_test(&in, &reg);
        conditions = reg == RAX && MATCH(&in, "\x58" ABOVE_RED_ZONE) ? conditions : 0;
    } else {
        conditions = take_bare_test(&in);
        conditions = conditions ? conditions : take_test(&in, &reg);
    }
    return view_commit(code, &in, take_branch_on(&in, conditions, stub));
}

static bool take_no_op(struct code_view *code)
{
    struct code_view in = *code;
    struct operation_form form;
    MATCH(&in, "\x66");
    return view_commit(code, &in,
                       MATCH(&in, "\x90") || (MATCH(&in, "\x0f") && take_operation(&in, &form) &&
                                              form.opcode == 0x1f));
}

static bool take_window_shadow(struct code_view *code, uint8_t reg, uint8_t against)
{
    return take_division(code, reg) && take_on_global(code, 0x03, reg) &&
           take_shadow_test(code, reg, against);
}

/* What follows a screen: the test of a zone, or those of the window and of its shadow. */
static bool take_screened_test(struct code_view *code)
{
    const bool spills = MATCH(code, SPILL);
    uint8_t reg;
    uint64_t outside;
    return take_address(code, &reg) && take_range_test(code, reg) &&
           (!MATCH(code, "\x73") ||
            (take_distance(code, 1, &outside) && take_window_shadow(code, reg, 1) &&
             MATCH(code, "\xf5") && outside == code->address)) &&
           (!spills || (reg == RAX && MATCH(code, RELOAD)));
}

WHOLE static bool read_detour(struct code_view *code, struct detour_exits *exits)
{
    struct code_view in = *code;
    if (in.size < 3)
        return false;
    const uint8_t reg = (uint8_t)((in.bytes[0] & 1) << 3 | (in.bytes[2] & 7));
    const bool tests = in.bytes[1] == 0xc1
                           ? X86_SCRATCH & register_bit(reg) && take_window_shadow(&in, reg, 0) &&
                                 MATCH(&in, "\x0f\x84")
                           : take_screened_test(&in) && MATCH(&in, "\x0f\x83");
    return view_commit(code, &in,
                       tests && take_distance(&in, 4, &exits->pass) && MATCH(&in, "\xe9") &&
                           take_distance(&in, 4, &exits->stub));
}

WHOLE static bool read_stub(struct code_view *code, struct stub_exits *exits)
{
    struct code_view in = *code;
    uint8_t reg = RDI;
    if (!MATCH(&in, BELOW_RED_ZONE "\x57"))
        return false;
    take_no_op(&in);
    if (!MATCH(&in, "\xe8") && !(take_address(&in, &reg) && reg == RDI && MATCH(&in, "\xe8")))
        return false;
    return view_commit(code, &in,
                       take_distance(&in, 4, &exits->handler) && MATCH(&in, "\xe9") &&
                           take_distance(&in, 4, &exits->resume) && skip(&in, 8));
}

static bool take_conditional(struct code_view *code, const struct insn *insn, const uint8_t *bytes,
                             uint64_t *target)
{
    unsigned field = insn->detail[IMMEDIATE_AT], width = insn->detail[IMMEDIATE_WIDTH];
    uint8_t opcode = bytes[field - 1], condition = opcode & 0x0f;
    if (opcode >= 0x70 && opcode < 0x90) {
        if (view_match(code, &(uint8_t){0x70 | condition}, 1))
            return take_distance(code, 1, target);
        return view_match(code, (const uint8_t[]){0x0f, 0x80 | condition}, 2) &&
               take_distance(code, 4, target);
    }
    if (!view_match(code, bytes, field))
        return false;
    bool takes_detour = width == 1 && MATCH(code, "\x02\xeb\x05\xe9");
    return take_distance(code, takes_detour ? 4 : width, target);
}

WHOLE static bool read_branch(struct code_view *code, const struct insn *insn, const uint8_t *bytes,
                              uint64_t *target)
{
    struct code_view in = *code;
    bool matches;
    if (insn && insn->flow == FLOW_BRANCH)
        matches = take_conditional(&in, insn, bytes, target);
    else if (insn && insn_is_call(insn))
        matches = MATCH(&in, "\xe8") && take_distance(&in, 4, target);
    else if (MATCH(&in, "\xeb"))
        matches = take_distance(&in, 1, target);
    else
        matches = MATCH(&in, "\xe9") && take_distance(&in, 4, target);
    return view_commit(code, &in, matches);
}

WHOLE static bool read_copy(struct code_view *code, const struct insn *insn,
                            const struct code_view *original, uint64_t *target)
{
    if (!(insn->traits & TRAIT_PC_RELATIVE))
        return view_match(code, original->bytes, insn->length);
    struct code_view in = *code;
    unsigned field = insn->detail[DISPLACEMENT_AT], rest = insn->length - field - 4U;
    if (!view_match(&in, original->bytes, field) || !take_distance(&in, 4, target))
        return false;
    *target += rest;
    return view_commit(code, &in, view_match(&in, original->bytes + field + 4, rest));
}

/* A 64-bit operation on `reg` and memory at base + index * 2^shift, up to its displacement. */
static bool take_indexed(struct code_view *code, uint8_t opcode, uint8_t reg, uint8_t base,
                         unsigned shift, unsigned mode)
{
    const uint8_t bytes[] = {(uint8_t)(0x48 | (reg >> 3) * 6 | base >> 3), opcode,
                             (uint8_t)((unsigned)mode << 6 | (reg & 7U) << 3 | (unsigned)RSP),
                             (uint8_t)((unsigned)shift << 6 | (reg & 7U) << 3 | (base & 7U))};
    return view_match(code, bytes, sizeof bytes);
}

/* mov between a register and the stack. */
static bool take_spill(struct code_view *code, uint8_t opcode, uint8_t reg, int8_t offset)
{
    const uint8_t bytes[] = {(uint8_t)(0x48 | (reg >> 3) << 2), opcode,
                             (uint8_t)(0x44 | (reg & 7) << 3), 0x24, (uint8_t)offset};
    return view_match(code, bytes, sizeof bytes);
}

static bool take_between(struct code_view *code, uint8_t opcode, uint8_t from, uint8_t to)
{
    const uint8_t bytes[] = {(uint8_t)(0x48 | (from >> 3) << 2 | to >> 3), opcode,
                             (uint8_t)(0xc0 | (from & 7) << 3 | (to & 7))};
    return view_match(code, bytes, sizeof bytes);
}

/* Leaves in `reg` what the map says of the address in `source`, or goes to `*otherwise`. */
static bool take_search(struct code_view *code, uint8_t reg, uint8_t source,
                        struct lookup_range *range, uint64_t *otherwise)
{
    const uint8_t lea[] = {(uint8_t)(0x48 | (reg >> 3) << 2), 0x8d,
                           (uint8_t)((reg & 7) << 3 | RBP)};
    const bool has_displacement = (reg & 7) == RBP;
    uint64_t distance;
    if (!view_match(code, lea, sizeof lea) || !take_distance(code, 4, &range->last) ||
        !take_between(code, 0x29, source, reg) || !take_on_register(code, 0x81, 7, reg) ||
        !view_number(code, 4, &range->count) || !MATCH(code, "\x73") ||
        !take_distance(code, 1, otherwise) ||
        !take_indexed(code, 0x8d, reg, reg, 2, has_displacement) ||
        (has_displacement && !MATCH(code, "\0")) || !take_indexed(code, 0x63, reg, source, 0, 2) ||
        !view_number(code, 4, &distance))
        return false;
    range->map = range->last + (uint64_t)sign_extend(distance, 32);
    return range->count <= INT32_MAX;
}

/* This form changes the jump's own register, and may save the flags. */
static bool take_lookup_in_place(struct code_view *code, uint8_t source, struct lookup_range *range)
{
    struct code_view in = *code;
    const uint8_t reg = source == R11 ? R10 : R11, low = reg & 7;
    uint64_t otherwise;
    if (!MATCH(&in, BELOW_RED_ZONE) || !view_match(&in, (const uint8_t[]){0x41, 0x50 | low}, 2))
        return false;
    const bool saves_flags = MATCH(&in, "\x9c");
    return view_commit(
        code, &in,
        take_search(&in, reg, source, range, &otherwise) && take_between(&in, 0x01, reg, source) &&
            otherwise == in.address && (!saves_flags || MATCH(&in, "\x9d")) &&
            view_match(&in, (const uint8_t[]){0x41, 0x58 | low}, 2) && MATCH(&in, ABOVE_RED_ZONE));
}

static bool read_lookup(struct code_view *code, const struct insn *insn, const uint8_t *bytes,
                        struct lookup_range *range)
{
    struct code_view in = *code;
    if (in.size < 3 || insn->source == NO_REGISTER)
        return false;
    if (take_lookup_in_place(code, insn->source, range))
        return true;
    const uint8_t reg = (uint8_t)((in.bytes[0] & 4) << 1 | (in.bytes[2] >> 3 & 7));
    const bool spills = take_spill(&in, 0x89, reg, -128);
    uint64_t otherwise;
    if (reg == insn->source || !(X86_SCRATCH & register_bit(reg)) ||
        !take_search(&in, reg, insn->source, range, &otherwise) ||
        !take_between(&in, 0x01, insn->source, reg) ||
        (spills && !(take_spill(&in, 0x89, reg, -120) && take_spill(&in, 0x8b, reg, -128))) ||
        (bytes[0] == 0x3e && !MATCH(&in, "\x3e")))
        return false;
    bool jumps = spills ? MATCH(&in, "\xff\x64\x24\x88")
                        : (reg < R8 || MATCH(&in, "\x41")) &&
                              view_match(&in, (const uint8_t[]){0xff, 0xe0 | (reg & 7)}, 2);
    return view_commit(code, &in,
                       jumps && otherwise == in.address &&
                           (!spills || take_spill(&in, 0x8b, reg, -128)));
}

const struct readback x86_readback = {read_check,  read_stub, read_branch, read_copy,
                                      read_lookup, read_gate, read_detour};
