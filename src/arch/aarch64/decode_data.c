/* A64 instructions that compute. Only their effect on the general registers matters here. */
#include "arch/aarch64/aarch64.h"

static void set_linear(struct insn *insn, uint8_t base, uint8_t index, int64_t scale,
                       int64_t displacement)
{
    if (insn->result == NO_REGISTER || scale != (int16_t)scale ||
        displacement != (int32_t)displacement)
        return;
    insn->operation = OP_LINEAR;
    insn->base = base;
    insn->index = index;
    insn->scale = (int16_t)(index == NO_REGISTER ? 0 : scale);
    insn->displacement = (int32_t)displacement;
}

/* `shift` may be up to 63. */
static int64_t power_of_two(uint32_t shift, bool negated)
{
    int64_t value = INT64_C(1) << MIN(shift, 32);
    return negated ? -value : value;
}

static void set_result(struct insn *insn, uint32_t word, uint8_t number)
{
    insn->result = a64_writes(insn, number);
    insn->traits |= word >> 31 ? 0 : TRAIT_NARROW;
}

static void set_comparison(struct insn *insn, uint8_t source, uint8_t second)
{
    insn->operation = OP_COMPARE;
    insn->source = a64_reads(insn, source);
    insn->second = a64_reads(insn, second);
}

/* add or sub, where the forms that set the flags cannot write the stack pointer. */
static void set_sum(struct insn *insn, uint32_t word, uint8_t to, uint8_t base, uint8_t index,
                    int64_t scale, int64_t displacement)
{
    set_result(insn, word, a64_bits(word, 29, 1) ? a64_register(word, 0) : to);
    set_linear(insn, a64_reads(insn, base), index, scale, displacement);
    if (insn->result == NO_REGISTER)
        set_comparison(insn, base, index);
}

static void decode_address(uint32_t word, struct insn *insn)
{
    uint64_t distance = (uint64_t)a64_signed(word, 5, 19) * 4 + a64_bits(word, 29, 2);
    insn->result = a64_writes(insn, a64_register(word, 0));
    insn->target = word >> 31 ? align_down(insn->address, A64_PAGE) + distance * A64_PAGE
                              : insn->address + distance;
    /* GNU ld's cure for erratum 843419, which concerns the last two instructions of a page. */
    if (word >> 31 || (insn->address % A64_PAGE >= A64_PAGE - 8 && insn->target % A64_PAGE == 0)) {
        insn->traits = TRAIT_HIGH_HALF;
        insn->detail[A64_FORM] = A64_FORM_PAGE;
        return;
    }
    insn->traits = TRAIT_PC_RELATIVE;
    insn->operation = OP_LINEAR;
    insn->detail[A64_FORM] = A64_FORM_ADR;
}

static bool decode_move(uint32_t word, struct insn *insn)
{
    uint32_t opcode = a64_bits(word, 29, 2);
    uint64_t value = (uint64_t)a64_bits(word, 5, 16) << 16 * a64_bits(word, 21, 2);
    set_result(insn, word, a64_register(word, 0));
    if (opcode == 2 && value > UINT32_MAX) {
        insn->traits |= TRAIT_WIDE_IMMEDIATE;
        insn->target = value;
    }
    if (opcode == 3) /* movk */
        a64_reads(insn, insn->result);
    else
        set_linear(insn, NO_REGISTER, NO_REGISTER, 0,
                   sign_extend(opcode ? value : ~value, word >> 31 ? 64 : 32));
    return opcode != 1;
}

/* Left shifts and extensions of an index are written as bit-field moves. */
static bool decode_bit_field(uint32_t word, struct insn *insn)
{
    uint32_t opcode = a64_bits(word, 29, 2), width = word >> 31 ? 64 : 32;
    uint32_t rotation = a64_bits(word, 16, 6), top = a64_bits(word, 10, 6);
    uint8_t from = a64_reads(insn, a64_register(word, 5));
    set_result(insn, word, a64_register(word, 0));
    insn->operation = opcode == 1 ? OP_OTHER : OP_NUMBER;
    if (opcode == 1) {
        a64_reads(insn, insn->result);
    } else if (!rotation && top == 31) {
        insn->traits |= TRAIT_NARROW;
        set_linear(insn, from, NO_REGISTER, 0, 0);
    } else if (top < rotation && rotation < width && (top == 31 || top + 1 == rotation)) {
        insn->traits |= top == 31 ? TRAIT_NARROW : 0;
        set_linear(insn, NO_REGISTER, from, power_of_two(width - rotation, false), 0);
    } else if (opcode == 2 && top + 1 == width && rotation < width && width - rotation < 32 &&
               insn->result != NO_REGISTER) { /* lsr */
        insn->operation = OP_TOP_BITS;
        insn->displacement = (int32_t)((1U << (width - rotation)) - 1);
    }
    return opcode != 3;
}

/* The immediate is a run of ones, rotated; in its other forms it repeats across the register. */
static void decode_mask(uint32_t word, struct insn *insn)
{
    uint32_t opcode = a64_bits(word, 29, 2), width = word >> 31 ? 64 : 32;
    uint32_t low = (width - a64_bits(word, 16, 6)) % width, count = a64_bits(word, 10, 6) + 1;
    uint8_t from = a64_reads(insn, a64_register(word, 5));
    set_result(insn, word, opcode == 3 ? a64_register(word, 0) : a64_register_or_sp(word, 0));
    if ((opcode != 0 && opcode != 3) || a64_bits(word, 22, 1) != word >> 31)
        return;
    bool rounds = low + count == 64 && insn->result != NO_REGISTER;
    insn->operation = rounds ? OP_ROUND : OP_NUMBER;
    insn->source = rounds ? from : NO_REGISTER;
}

bool a64_decode_immediate(uint32_t word, struct insn *insn)
{
    bool is_shifted = a64_bits(word, 22, 1);
    int64_t amount = (int64_t)a64_bits(word, 10, 12) << (is_shifted ? 12 : 0);
    switch (a64_bits(word, 23, 3)) {
    case 0:
    case 1:
        decode_address(word, insn);
        return true;
    case 2:
        set_sum(insn, word, a64_register_or_sp(word, 0), a64_register_or_sp(word, 5), NO_REGISTER,
                0, a64_bits(word, 30, 1) ? -amount : amount);
        if (!a64_bits(word, 29, 2) && !is_shifted)
            insn->detail[A64_FORM] = A64_FORM_ADD;
        return true;
    case 3: /* Tags, minimum and maximum. */
        a64_assume_worst(word, insn);
        insn->changes |= register_bit(a64_register_or_sp(word, 0));
        return true;
    case 4:
        decode_mask(word, insn);
        return true;
    case 5:
        return decode_move(word, insn);
    case 6:
        return decode_bit_field(word, insn);
    default: /* extr */
        a64_reads(insn, a64_register(word, 5));
        a64_reads(insn, a64_register(word, 16));
        set_result(insn, word, a64_register(word, 0));
        return !a64_bits(word, 29, 2);
    }
}

static void decode_logic(uint32_t word, struct insn *insn)
{
    uint8_t left = a64_reads(insn, a64_register(word, 5));
    uint8_t right = a64_reads(insn, a64_register(word, 16));
    set_result(insn, word, a64_register(word, 0));
    if (a64_bits(word, 29, 2) != 1 || left != NO_REGISTER || a64_bits(word, 10, 6))
        return;
    if (a64_bits(word, 21, 1))
        set_linear(insn, NO_REGISTER, right, -1, -1); /* mvn */
    else
        set_linear(insn, right, NO_REGISTER, 0, 0); /* mov */
}

static void decode_sum(uint32_t word, struct insn *insn)
{
    uint8_t right = a64_reads(insn, a64_register(word, 16));
    bool subtracts = a64_bits(word, 30, 1), shifts_right = a64_bits(word, 22, 2);
    if (a64_bits(word, 21, 1))
        set_sum(insn, word, a64_register_or_sp(word, 0), a64_register_or_sp(word, 5), right,
                power_of_two(a64_bits(word, 10, 3), subtracts), 0);
    else
        set_sum(insn, word, a64_register(word, 0), a64_register(word, 5),
                shifts_right ? UNKNOWN_REGISTER : right,
                power_of_two(shifts_right ? 0 : a64_bits(word, 10, 6), subtracts), 0);
}

/* madd, msub and their long forms add a product to a pointer. */
static void decode_product(uint32_t word, struct insn *insn)
{
    a64_reads(insn, a64_register(word, 5));
    a64_reads(insn, a64_register(word, 16));
    set_result(insn, word, a64_register(word, 0));
    uint8_t base = a64_bits(word, 22, 1) ? NO_REGISTER : a64_reads(insn, a64_register(word, 10));
    insn->operation = base == NO_REGISTER ? OP_NUMBER : OP_OTHER;
    if (base != NO_REGISTER)
        set_linear(insn, base, UNKNOWN_REGISTER, a64_bits(word, 15, 1) ? -1 : 1, 0);
}

static void decode_other_arithmetic(uint32_t word, struct insn *insn)
{
    uint8_t left = a64_register(word, 5), right = a64_register(word, 16);
    uint32_t group = a64_bits(word, 21, 3), opcode = a64_bits(word, 10, 6);
    bool is_unary = group == 6 && a64_bits(word, 30, 1);
    bool is_plain = group == 4 || (group == 0 && !opcode) || (is_unary && !right) ||
                    (group == 6 && !is_unary && opcode != 0 && opcode != 4 && opcode != 5 &&
                     opcode != 12); /* Those four take tagged or signed pointers. */
    if (group == 2) {
        set_comparison(insn, left, a64_bits(word, 11, 1) ? NO_REGISTER : right);
    } else if (!is_plain) {
        a64_assume_worst(word, insn);
        if (group == 6 && !is_unary && opcode == 4) /* irg */
            insn->changes |= register_bit(a64_register_or_sp(word, 0));
    } else {
        a64_reads(insn, left);
        a64_reads(insn, is_unary ? NO_REGISTER : right);
        set_result(insn, word, a64_register(word, 0));
        insn->operation = group == 6 && !is_unary ? OP_NUMBER : OP_OTHER; /* Divisions, shifts. */
    }
    if (group == 4 && !a64_bits(word, 30, 1) && !a64_bits(word, 10, 2)) {
        insn->operation = OP_SELECT;
        insn->source = left;
        insn->second = right;
    }
}

bool a64_decode_register(uint32_t word, struct insn *insn)
{
    bool second_half = a64_bits(word, 28, 1), adds = a64_bits(word, 24, 1);
    if (!second_half)
        (adds ? decode_sum : decode_logic)(word, insn);
    else if (adds)
        decode_product(word, insn);
    else
        decode_other_arithmetic(word, insn);
    return !second_half || !adds || !a64_bits(word, 29, 2);
}

/* Only conversions and copies of an element touch a general register. */
void a64_decode_vector(uint32_t word, struct insn *insn)
{
    bool converts =
        (word & 0x5f000000) == 0x1e000000 && (!a64_bits(word, 21, 1) || !a64_bits(word, 10, 6));
    bool copies = (word & 0xbfe08c00) == 0x0e000c00;
    uint32_t opcode = a64_bits(word, 16, 3);
    if (!converts && !copies)
        return;
    if (converts ? opcode == 2 || opcode == 3 || opcode == 7 : !a64_bits(word, 13, 1))
        a64_reads(insn, a64_register(word, 5));
    else
        a64_writes(insn, a64_register(word, 0));
}

/* SVE. Any field that could name a general register is taken to be read. */
void a64_decode_scalable(uint32_t word, struct insn *insn)
{
    uint32_t top = word >> 24;
    insn->reads =
        register_bit(a64_register_or_sp(word, 5)) | register_bit(a64_register_or_sp(word, 16));
    if (word >> 31) {
        insn->access = word >> 29 == 7 ? ACCESS_WRITE : ACCESS_READ;
        insn->traits = TRAIT_UNCHECKABLE | TRAIT_SCALABLE;
    } else if ((word & 0xff20c000) == 0x25204000) { /* psel takes one of w12 to w15. */
        a64_reads(insn, (uint8_t)(12 + a64_bits(word, 16, 2)));
    } else if ((word & 0xff20f000) == 0x04205000) { /* addvl, addpl and rdvl */
        insn->changes = register_bit(a64_register_or_sp(word, 0));
    } else if ((top == 0x04 && (word & 0x20e000) == 0x20e000) || /* Element counts. */
               (top == 0x05 && (word & 0x2ee000) == 0x20a000) || /* Last elements. */
               (top == 0x25 && (word & 0x30c000) == 0x208000)) { /* Predicate counts. */
        insn->changes = register_bit(a64_reads(insn, a64_register(word, 0)));
    }
}
