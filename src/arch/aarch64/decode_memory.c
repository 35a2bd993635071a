/* A64 loads and stores. */
#include "arch/aarch64/aarch64.h"

static void set_access(struct insn *insn, uint32_t word, enum access access, uint32_t size,
                       int64_t displacement)
{
    insn->base = a64_reads(insn, a64_register_or_sp(word, 5));
    insn->access = (uint8_t)access;
    insn->size = (uint16_t)size;
    insn->displacement = (int32_t)displacement;
}

/* A step that is not known is given as 0. */
static void write_back(struct insn *insn, int64_t step, bool is_before)
{
    insn->changes |= register_bit(insn->base);
    insn->step = (int16_t)step;
    insn->displacement = is_before ? (int32_t)step : 0;
}

static void transfer(struct insn *insn, uint8_t first, uint8_t second)
{
    if (insn->access == ACCESS_WRITE) {
        insn->operation = OP_STORE;
        insn->source = a64_reads(insn, first);
        insn->second = a64_reads(insn, second);
    } else if (insn->access) {
        insn->operation = first == NO_REGISTER ? OP_OTHER : OP_LOAD;
        insn->result = a64_writes(insn, first);
        a64_writes(insn, second);
    }
}

static void decode_unknown(uint32_t word, struct insn *insn)
{
    a64_assume_worst(word, insn);
    insn->changes |= register_bit(a64_register_or_sp(word, 5)); /* It may write its base back. */
    if ((word & 0xfffffc00) == 0xf83fd000) /* ld64b names the first of eight registers. */
        insn->changes |= (regset)0xff << a64_bits(word, 0, 5);
    insn->access = ACCESS_READ | ACCESS_WRITE;
    insn->traits |= TRAIT_UNCHECKABLE;
}

static regset pair_from(uint8_t number)
{
    return register_bit(number) | register_bit(number >= A64_LR ? NO_REGISTER : number + 1U);
}

static void decode_exclusive(uint32_t word, struct insn *insn)
{
    bool is_ordered = a64_bits(word, 23, 1), loads = a64_bits(word, 22, 1);
    bool is_double = a64_bits(word, 21, 1);
    uint32_t size = 1U << (word >> 30);
    uint8_t value = a64_register(word, 0), status = a64_register(word, 16);
    if (is_double && (is_ordered || size < 4)) { /* cas and casp */
        set_access(insn, word, ACCESS_READ | ACCESS_WRITE, is_ordered ? size : 8 * size, 0);
        insn->changes = is_ordered ? register_bit(status) : pair_from(status);
        insn->reads |= insn->changes | (is_ordered ? register_bit(value) : pair_from(value));
        return;
    }
    set_access(insn, word, loads ? ACCESS_READ : ACCESS_WRITE, size << is_double, 0);
    transfer(insn, value, is_double ? a64_register(word, 10) : NO_REGISTER);
    if (is_ordered)
        return;
    /* The load's check must stand for the store's. */
    insn->access |= ACCESS_WRITE;
    insn->traits = loads ? TRAIT_RESERVES : TRAIT_NO_INSERT;
    a64_writes(insn, loads ? NO_REGISTER : status);
}

/* The bytes that ld1 to ld4 or their stores move; 0 for an unallocated form. */
static uint32_t structure_size(uint32_t word)
{
    static const uint8_t registers[16] = {4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2};
    if (!a64_bits(word, 24, 1))
        return (uint32_t)registers[a64_bits(word, 12, 4)] << (3 + a64_bits(word, 30, 1));
    uint32_t elements = (a64_bits(word, 13, 1) << 1 | a64_bits(word, 21, 1)) + 1;
    uint32_t scale = a64_bits(word, 14, 2), size = a64_bits(word, 10, 2);
    return elements << (scale == 3 ? size : scale == 2 ? 2 + (size & 1) : scale);
}

static void decode_structures(uint32_t word, struct insn *insn)
{
    uint32_t size = structure_size(word);
    if (!size) {
        decode_unknown(word, insn);
        return;
    }
    set_access(insn, word, a64_bits(word, 22, 1) ? ACCESS_READ : ACCESS_WRITE, size, 0);
    insn->detail[A64_FORM] = A64_FORM_SEVERAL;
    if (a64_bits(word, 23, 1))
        write_back(insn, a64_reads(insn, a64_register(word, 16)) == NO_REGISTER ? size : 0, false);
}

static void decode_literal(uint32_t word, struct insn *insn)
{
    uint32_t opcode = word >> 30;
    bool is_vector = a64_bits(word, 26, 1);
    insn->target = insn->address + (uint64_t)a64_signed(word, 5, 19) * 4;
    insn->traits = TRAIT_PC_RELATIVE;
    insn->detail[A64_FORM] = A64_FORM_LITERAL;
    if (opcode == 3) /* prfm */
        return;
    insn->access = ACCESS_READ;
    insn->size = (uint16_t)(4U << (is_vector ? opcode : opcode & 1));
    transfer(insn, is_vector ? NO_REGISTER : a64_register(word, 0), NO_REGISTER);
}

static void decode_pair(uint32_t word, struct insn *insn)
{
    uint32_t opcode = word >> 30, mode = a64_bits(word, 23, 2);
    bool is_vector = a64_bits(word, 26, 1), loads = a64_bits(word, 22, 1);
    if (opcode == 3 || (opcode == 1 && !is_vector && !loads)) { /* stgp */
        decode_unknown(word, insn);
        return;
    }
    uint32_t size = 4U << (is_vector ? opcode : opcode >> 1);
    set_access(insn, word, loads ? ACCESS_READ : ACCESS_WRITE, 2 * size,
               a64_signed(word, 15, 7) * size);
    insn->detail[A64_FORM] = A64_FORM_SEVERAL;
    if (mode & 1)
        write_back(insn, insn->displacement, mode == 3);
    if (!is_vector)
        transfer(insn, a64_register(word, 0), a64_register(word, 10));
}

/* What all forms with one register share. Returns the logarithm of the size. */
static uint8_t decode_single(uint32_t word, struct insn *insn)
{
    uint32_t opcode = a64_bits(word, 22, 2);
    bool is_vector = a64_bits(word, 26, 1);
    uint8_t shift = (uint8_t)(is_vector && opcode & 2 ? 4 : word >> 30);
    enum access access = (is_vector ? opcode & 1 : opcode) ? ACCESS_READ : ACCESS_WRITE;
    bool prefetches = !is_vector && shift == 3 && opcode == 2;
    set_access(insn, word, prefetches ? ACCESS_NONE : access, 1U << shift, 0);
    if (!is_vector)
        transfer(insn, a64_register(word, 0), NO_REGISTER);
    if (prefetches) /* A range prefetch takes a second register. */
        a64_reads(insn, a64_bits(word, 24, 1) ? NO_REGISTER : a64_register(word, 16));
    return shift;
}

static void decode_atomic(uint32_t word, struct insn *insn)
{
    uint32_t opcode = a64_bits(word, 12, 4);
    bool only_loads = opcode == 12; /* ldapr */
    if (a64_bits(word, 26, 1) || (opcode > 8 && !only_loads)) {
        decode_unknown(word, insn);
        return;
    }
    set_access(insn, word, only_loads ? ACCESS_READ : ACCESS_READ | ACCESS_WRITE,
               1U << (word >> 30), 0);
    a64_reads(insn, a64_register(word, 16));
    a64_writes(insn, a64_register(word, 0));
}

static void decode_indexed(uint32_t word, struct insn *insn)
{
    uint8_t shift = decode_single(word, insn), option = (uint8_t)a64_bits(word, 13, 3);
    insn->index = a64_reads(insn, a64_register(word, 16));
    if (insn->index == NO_REGISTER)
        return;
    insn->scale = (int16_t)(a64_bits(word, 12, 1) ? 1 << shift : 1);
    insn->detail[A64_EXTEND] = option;
    insn->traits |= option & 1 ? 0 : TRAIT_NARROW_INDEX;
}

static void decode_one_register(uint32_t word, struct insn *insn)
{
    uint32_t mode = a64_bits(word, 10, 2);
    if (a64_bits(word, 24, 1)) {
        insn->detail[A64_FORM] = A64_FORM_OFFSET;
        insn->detail[A64_SHIFT] = decode_single(word, insn);
        insn->displacement = (int32_t)(a64_bits(word, 10, 12) << insn->detail[A64_SHIFT]);
    } else if (!a64_bits(word, 21, 1)) {
        decode_single(word, insn);
        insn->displacement = (int32_t)a64_signed(word, 12, 9);
        if (mode & 1)
            write_back(insn, insn->displacement, mode == 3);
    } else if (mode == 0) {
        decode_atomic(word, insn);
    } else if (mode == 2) {
        decode_indexed(word, insn);
    } else { /* ldraa, whose base is signed. */
        decode_unknown(word, insn);
    }
}

void a64_decode_memory(uint32_t word, struct insn *insn)
{
    if ((word & 0x3f000000) == 0x08000000) {
        decode_exclusive(word, insn);
    } else if ((word & 0xbe000000) == 0x0c000000) {
        decode_structures(word, insn);
    } else if ((word & 0x3b000000) == 0x18000000) {
        decode_literal(word, insn);
    } else if ((word & 0x3f200c00) == 0x19000000) { /* ldapur and stlur */
        decode_single(word, insn);
        insn->displacement = (int32_t)a64_signed(word, 12, 9);
    } else if (a64_bits(word, 28, 2) == 2) {
        decode_pair(word, insn);
    } else if (a64_bits(word, 28, 2) == 3) {
        decode_one_register(word, insn);
    } else { /* Memory tags, and the three-step copies and fills. */
        decode_unknown(word, insn);
    }
}
