/* Recognises checks, stubs and copied instructions. check.c and emit.c show their forms. */
#include "arch/aarch64/aarch64.h"

#define PUSH_SCRATCH 0xa9bf47f0U /* stp x16, x17, [sp, #-16]! */
#define POP_SCRATCH 0xa8c147f0U

enum {
    LONGEST_TEST = 12 /* In instructions. */
};

/* Takes a word whose bits under `mask` are `bits`. */
static bool take_masked(struct code_view *code, uint32_t mask, uint32_t bits, uint32_t *word)
{
    if (code->size < 4 || (a64_word(code->bytes) & mask) != bits)
        return false;
    *word = a64_word(code->bytes);
    view_skip(code, 4);
    return true;
}

static bool take(struct code_view *code, uint32_t word)
{
    return take_masked(code, UINT32_MAX, word, &word);
}

/* The bits of a direct branch that hold its distance. */
static uint32_t distance_mask(uint32_t word)
{
    return (word & 0x7c000000) == A64_B        ? 0x03ffffff
           : (word & 0x7e000000) == 0x36000000 ? 0x0007ffe0
                                               : 0x00ffffe0;
}

/* A branch that differs from `like` only in its distance. */
static bool take_branch(struct code_view *code, uint32_t like, uint64_t *target)
{
    uint32_t mask = distance_mask(like), word;
    if (!take_masked(code, ~mask, like & ~mask, &word))
        return false;
    int64_t words =
        a64_signed(word, (unsigned)__builtin_ctz(mask), (unsigned)__builtin_popcount(mask));
    *target = code->address - 4 + (uint64_t)words * 4;
    return true;
}

/* adr or adrp */
static bool take_page(struct code_view *code, uint32_t to, uint64_t *address)
{
    uint64_t place = code->address;
    uint32_t word;
    if (!take_masked(code, 0x1f00001f, A64_ADR | to, &word))
        return false;
    uint64_t distance = (uint64_t)a64_signed(word, 5, 19) << 2 | a64_bits(word, 29, 2);
    *address = word >> 31 ? align_down(place, A64_PAGE) + distance * A64_PAGE : place + distance;
    return true;
}

static bool take_address(struct code_view *code, uint32_t to, uint64_t *address)
{
    struct code_view in = *code;
    uint32_t word;
    if (!take_page(&in, to, address) ||
        !take_masked(&in, 0xffc003ff, A64_ADD | to << 5 | to, &word))
        return false;
    *address += a64_bits(word, 10, 12);
    return view_commit(code, &in, true);
}

/* One of the instructions that checks compute with, if it writes a register among `allowed`. */
static bool take_step(struct code_view *code, regset allowed, uint32_t *word)
{
    static const uint32_t forms[][2] = {
        {0x1f000000, A64_ADR},    {0xbf800000, A64_ADD},    /* And adrp, and sub. */
        {0xbf000000, 0x8b000000}, {0xffe0fc00, 0x8a200000}, /* add and sub of a register; bic */
        {0xffc0fc00, 0xd340fc00}, {0xff800000, 0xd2800000}, /* lsr; movz */
        {0x3fc00000, 0x39400000},                           /* ldr */
    };
    if (code->size < 4 || !(allowed & register_bit(a64_register_or_sp(a64_word(code->bytes), 0))))
        return false;
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (take_masked(code, forms[i][0], forms[i][1], word))
            return true;
    return false;
}

static bool read_check(struct code_view *code, uint64_t *stub)
{
    struct code_view in = *code;
    bool spills = take(&in, PUSH_SCRATCH);
    regset written = 0;
    uint32_t word = 0;
    for (unsigned i = 0;
         i < LONGEST_TEST && take_step(&in, spills ? 3 << A64_IP0 : A64_SCRATCH, &word); i++)
        written |= register_bit(word & 31);
    if (!written || __builtin_popcount(written) > 2)
        return false;
    /* cbz, cbnz, or a test of the sign, on the last result and past the branch to the stub. */
    uint32_t operands = (spills ? 3U : 2U) << 5 | (word & 31);
    if (!take_masked(&in, 0xfeffffff, A64_CBZ | operands, &word) &&
        !take_masked(&in, 0xfeffffff, 0xb6f80000 | operands, &word))
        return false;
    return view_commit(code, &in,
                       (!spills || take(&in, POP_SCRATCH)) && take_branch(&in, A64_B, stub) &&
                           (!spills || take(&in, POP_SCRATCH)));
}

static bool read_stub(struct code_view *code, struct stub_exits *exits)
{
    struct code_view in = *code;
    uint32_t word;
    if (!take(&in, 0xa9bf7be0)) /* stp x0, x30, [sp, #-16]! */
        return false;
    for (unsigned i = 0; i < 3; i++)
        if (!take(&in, A64_NOP) && !take_step(&in, register_bit(0), &word))
            return false;
    if (!take_branch(&in, A64_BL, &exits->handler) || !take(&in, 0xa8c17be0) ||
        !take_branch(&in, A64_B, &exits->resume))
        return false;
    return view_commit(code, &in, take_masked(&in, 0, 0, &word));
}

static bool take_unconditional(struct code_view *code, bool calls, uint64_t *target)
{
    const uint32_t by_ip0 = A64_IP0 << 5, ret = 0xd65f0000 | by_ip0;
    if (take_branch(code, calls ? A64_BL : A64_B, target))
        return true;
    if (!take_address(code, A64_IP0, target))
        return false;
    if (calls) /* blr, or adr x30 past a ret */
        return take(code, 0xd63f0000 | by_ip0) || (take(code, 0x1000005e) && take(code, ret));
    return take(code, 0xd61f0000 | by_ip0) || take(code, ret);
}

static bool read_branch(struct code_view *code, const struct insn *insn, const uint8_t *bytes,
                        uint64_t *target)
{
    struct code_view in = *code;
    if (!insn || insn->flow != FLOW_BRANCH)
        return view_commit(code, &in, take_unconditional(&in, insn && insn_is_call(insn), target));
    uint32_t word = a64_word(bytes), opposite = word ^ (word >> 24 == 0x54 ? 1U : 1U << 24);
    uint64_t otherwise;
    return view_commit(code, &in,
                       take_branch(&in, word, target) ||
                           (take_branch(&in, opposite, &otherwise) &&
                            take_unconditional(&in, false, target) && otherwise == in.address));
}

/* A load from a literal pool takes the address first, into x16 if it has no register for that. */
static bool take_literal(struct code_view *code, const struct insn *insn, uint32_t word,
                         uint64_t *target)
{
    bool borrows = insn->result == NO_REGISTER, is_vector = a64_bits(word, 26, 1);
    uint32_t via = borrows ? A64_IP0 : insn->result, kind = word >> 30;
    uint32_t load = kind < 2    ? 0xb9400000 | kind << 30 | (uint32_t)is_vector << 26
                    : is_vector ? 0x3dc00000
                                : 0xb9800000;
    return (!borrows || take(code, 0xf81f0ff0)) && take_address(code, via, target) &&
           take(code, load | via << 5 | (word & 31)) && (!borrows || take(code, 0xf84107f0));
}

static bool read_copy(struct code_view *code, const struct insn *insn,
                      const struct code_view *original, uint64_t *target)
{
    struct code_view in = *code;
    uint32_t word = a64_word(original->bytes);
    enum a64_form form = insn->detail[A64_FORM];
    uint64_t page;
    if ((form == A64_FORM_LITERAL && !insn->access) ||
        (form == A64_FORM_ADR && insn->result == NO_REGISTER))
        return take(code, A64_NOP);
    if (form == A64_FORM_LITERAL)
        return view_commit(code, &in, take_literal(&in, insn, word, target));
    if (form == A64_FORM_ADR || form == A64_FORM_PAGE) {
        /* An adr of a page stands for an adrp, so the two forms cannot be told apart. */
        struct code_view whole = in;
        bool has_low_half = a64_is_adr(original->bytes) && take_address(&whole, word & 31, target);
        if (has_low_half && *target == insn->target)
            return view_commit(code, &whole, true);
        return take_page(code, word & 31, target);
    }
    /* The no-op that a linker left of an adrp may be one again: the adr after it overwrites that.
     */
    if (word == A64_NOP && original->size >= 8 && a64_is_adr(original->bytes + 4) &&
        take_page(code, a64_word(original->bytes + 4) & 31, &page))
        return true;
    return take(code, word);
}

const struct readback a64_readback = {read_check, read_stub, read_branch, .copy = read_copy};
