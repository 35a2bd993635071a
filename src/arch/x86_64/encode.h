/* The few instruction forms that checks, stubs and lookups are made of. */
#ifndef ARCH_X86_64_ENCODE_H
#define ARCH_X86_64_ENCODE_H

#include "arch/x86_64/x86_64.h"

enum {
    RED_ZONE = X86_RED_ZONE,
    REX_W = 0x48,
    OPCODE_STORE = 0x89,
    OPCODE_LOAD = 0x8b,

    DWARF_RDI = 5,
    DWARF_RSP = 7,
    DWARF_RIP = 16,
};

struct operand {
    uint8_t base, index;
    int scale;
    int64_t displacement;
};

static inline unsigned high_bit(uint8_t number)
{
    return number != NO_REGISTER && number >= R8;
}

/* REX, opcode and operand. `padded` gives every operand one size: a SIB byte and four more. */
static inline void put_operation(struct assembly *out, bool wide, uint8_t opcode, uint8_t reg,
                                 struct operand operand, bool padded)
{
    unsigned rex = (wide ? REX_W : 0) | high_bit(reg) << 2 | high_bit(operand.index) << 1 |
                   high_bit(operand.base);
    if (rex)
        assembly_put(out, 1, 0x40 | rex);
    assembly_put(out, 1, opcode);

    bool has_base = operand.base != NO_REGISTER, has_index = operand.index != NO_REGISTER;
    unsigned base = has_base ? operand.base & 7U : RBP;
    unsigned width = padded || !has_base || operand.displacement != (int8_t)operand.displacement
                         ? 4
                         : operand.displacement || base == RBP;
    unsigned mode = !has_base || !width ? 0x00 : width == 1 ? 0x40 : 0x80;
    bool has_sib = padded || has_index || !has_base || base == RSP;
    assembly_put(out, 1, mode | (reg & 7U) << 3 | (has_sib ? RSP : base));
    if (has_sib) {
        unsigned shift = has_index ? (unsigned)__builtin_ctz((unsigned)operand.scale) : 0;
        assembly_put(out, 1, shift << 6 | (has_index ? operand.index & 7U : RSP) << 3 | base);
    }
    if (width)
        assembly_put(out, width, (uint64_t)operand.displacement);
}

static inline struct operand at_register(uint8_t base, int64_t displacement)
{
    return (struct operand){base, NO_REGISTER, 0, displacement};
}

/* An operation on a 64-bit register; `reg` is another one, or extends the opcode. */
static inline void put_on_register(struct assembly *out, uint8_t opcode, uint8_t reg,
                                   uint8_t number)
{
    assembly_put(out, 1, REX_W | high_bit(reg) << 2 | high_bit(number));
    assembly_put(out, 1, opcode);
    assembly_put(out, 1, 0xc0 | (reg & 7U) << 3 | (number & 7U));
}

static inline void put_on_global(struct assembly *out, uint8_t opcode, uint8_t reg,
                                 uint64_t address)
{
    assembly_put(out, 1, REX_W | high_bit(reg) << 2);
    assembly_put(out, 1, opcode);
    assembly_put(out, 1, (reg & 7U) << 3 | RBP);
    x86_put_distance(out, 4, address);
}

static inline void move_stack(struct assembly *out, int distance)
{
    put_operation(out, true, 0x8d, RSP, at_register(RSP, distance), false);
}

/* A register that holds no argument is less likely to be where a debugger looks for a variable. */
static inline uint8_t dead_register(regset live)
{
    const regset preferred = 1 << RAX | 1 << R10 | 1 << R11;
    regset dead = X86_SCRATCH & ~live;
    if (dead & preferred)
        dead &= preferred;
    else if (dead & ~X86_SAVED_SCRATCH)
        dead &= ~X86_SAVED_SCRATCH;
    return dead ? (uint8_t)__builtin_ctz(dead) : NO_REGISTER;
}

/* For a branch with a distance of one byte, which ends at the offset `branch_end`. */
static inline void land_short_branch(struct assembly *out, unsigned branch_end)
{
    out->bytes[branch_end - 1] = (uint8_t)(out->size - branch_end);
}

/* From check.c: lea, or else mov, for a stack pointer that stands `depth` bytes low. */
void x86_load_address(struct assembly *out, const struct check *check, uint8_t to, int depth,
                      bool padded);

#endif
