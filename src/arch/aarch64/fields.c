/* The addresses that A64 instructions hold: reading, completing and patching them. */
#include "arch/aarch64/aarch64.h"

static bool fits(uint64_t value, unsigned bits)
{
    return sign_extend(value, bits) == (int64_t)value;
}

static void set_bits(uint32_t *word, unsigned low, unsigned count, uint64_t value)
{
    uint32_t mask = ((1U << count) - 1) << low;
    *word = (*word & ~mask) | ((uint32_t)value << low & mask);
}

bool a64_set_distance(uint32_t *word, uint64_t distance)
{
    bool is_long = (*word & 0x7c000000) == A64_B, tests_bit = (*word & 0x7e000000) == 0x36000000;
    unsigned bits = is_long ? 26 : tests_bit ? 14 : 19;
    set_bits(word, is_long ? 0 : 5, bits, distance >> 2);
    return distance % 4 == 0 && fits(distance, bits + 2);
}

bool a64_set_address(uint32_t *word, uint64_t place, uint64_t address)
{
    /* A biased base may lie below address 0. */
    int64_t pages =
        (int64_t)(align_down(address, A64_PAGE) - align_down(place, A64_PAGE)) / A64_PAGE;
    uint64_t distance = *word >> 31 ? (uint64_t)pages : address - place;
    set_bits(word, 29, 2, distance);
    set_bits(word, 5, 19, distance >> 2);
    return fits(distance, 21);
}

bool a64_low_half(const struct insn *insn, uint64_t *offset)
{
    *offset = (uint64_t)insn->displacement;
    return insn->detail[A64_FORM] >= A64_FORM_ADD && !(insn->traits & TRAIT_LOW_HALF) &&
           *offset < A64_PAGE;
}

/* Undoes lld's relaxation, since the address may soon be out of an adr's reach. */
static bool complete_relaxed(struct insn *insn, uint64_t address)
{
    struct insn *nop = insn - 1;
    if (insn->target != address || insn->result == NO_REGISTER)
        return false;
    nop->result = a64_writes(nop, insn->result);
    nop->target = address;
    nop->traits = TRAIT_HIGH_HALF;
    nop->detail[A64_FORM] = A64_FORM_PAGE;
    a64_reads(insn, insn->result);
    insn->traits = TRAIT_PC_RELATIVE | TRAIT_LOW_HALF;
    insn->operation = OP_LINEAR;
    insn->detail[A64_FORM] = A64_FORM_ADD;
    return true;
}

bool a64_complete(struct insn *insn, const uint8_t *bytes, enum address_half half, uint64_t address)
{
    uint64_t offset;
    if (half == HALF_RELAXED)
        return a64_word(bytes - 4) == A64_NOP && a64_is_adr(bytes) &&
               complete_relaxed(insn, address);
    if (half == HALF_HIGH) {
        if (!(insn->traits & TRAIT_HIGH_HALF) || insn->target / A64_PAGE != address / A64_PAGE)
            return false;
        insn->target = address;
        return true;
    }
    if (!a64_low_half(insn, &offset) || offset != address % A64_PAGE)
        return false;
    insn->traits |= TRAIT_PC_RELATIVE | TRAIT_LOW_HALF;
    insn->target = address;
    insn->base = NO_REGISTER;
    insn->displacement = 0;
    return true;
}

bool a64_read_field(const struct insn *insn, const uint8_t *bytes, unsigned offset,
                    enum field *field, uint64_t *address)
{
    (void)bytes;
    *field = FIELD_PC_RELATIVE;
    *address = insn->target;
    return !offset && (insn->traits & TRAIT_PC_RELATIVE || insn_is_direct_branch(insn));
}

static bool set_page(uint32_t *word, uint8_t to, uint64_t place, uint64_t address)
{
    /* Erratum 843419 needs an adrp as one of a page's last two instructions. */
    *word = A64_ADR | (to & 31U);
    if (place % A64_PAGE >= A64_PAGE - 8 &&
        a64_set_address(word, place, align_down(address, A64_PAGE)))
        return true;
    *word |= A64_ADRP;
    return a64_set_address(word, place, address);
}

bool a64_patch(const struct insn *insn, uint8_t *bytes, uint64_t place, enum field field,
               uint64_t address)
{
    uint32_t word = a64_word(bytes);
    uint64_t low = address % A64_PAGE;
    bool is_in_range = field == FIELD_PC_RELATIVE;
    switch (insn->detail[A64_FORM]) {
    case A64_FORM_PAGE:
        is_in_range &= set_page(&word, insn->result, place, address);
        break;
    case A64_FORM_ADR:
        is_in_range &= a64_set_address(&word, place, address);
        break;
    case A64_FORM_ADD:
        if (a64_is_adr(bytes))
            word = A64_ADD | (uint32_t)insn->result << 5 | insn->result;
        set_bits(&word, 10, 12, low);
        break;
    case A64_FORM_OFFSET:
        is_in_range &= low % (1U << insn->detail[A64_SHIFT]) == 0;
        set_bits(&word, 10, 12, low >> insn->detail[A64_SHIFT]);
        break;
    default:
        is_in_range &= a64_set_distance(&word, address - place);
    }
    if (is_in_range)
        store_le(bytes, 4, word);
    return is_in_range;
}

/*     gcc                               clang
 *     ldrb w1, [table, w0, uxtw]        adr  x10, base
 *     adr  x0, base                     ldrb w11, [table, x8]
 *     add  x1, x0, w1, sxtb #2          add  x10, x10, x11, lsl #2
 *
 * Both compilers keep the three together, and use entries of one, two or four bytes. */
bool a64_read_dispatch(const struct insn insns[DISPATCH_LENGTH], const uint8_t *bytes,
                       struct dispatch *dispatch)
{
    uint8_t first_loads = insns[0].operation == OP_LOAD;
    const struct insn *load = &insns[!first_loads], *base = &insns[first_loads], *sum = &insns[2];
    if (load->operation != OP_LOAD || load->index == NO_REGISTER || load->scale != load->size ||
        load->size > 4 || !a64_is_adr(bytes + 4 * (size_t)first_loads) ||
        sum->operation != OP_LINEAR || sum->base != base->result || sum->index != load->result ||
        sum->scale <= 0)
        return false;
    uint32_t addition = a64_word(bytes + 8);
    bool load_extends = a64_bits(a64_word(bytes + 4 * (size_t)!first_loads), 23, 1);
    bool sum_extends = a64_bits(addition, 21, 1) && a64_bits(addition, 15, 1) &&
                       1U << a64_bits(addition, 13, 2) == load->size;
    *dispatch = (struct dispatch){
        .form = {base->target, (uint8_t)load->size, (uint8_t)__builtin_ctz((unsigned)sum->scale),
                 .is_unsigned = !load_extends && !sum_extends},
        .load = !first_loads,
        .base = first_loads,
    };
    return true;
}
