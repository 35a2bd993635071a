/* One decoded instruction, reduced to what the analyses need and free of any one architecture. */
#ifndef ARCH_INSN_H
#define ARCH_INSN_H

#include <stdbool.h>
#include <stdint.h>

/* General registers by the architecture's own numbers, with the condition flags in spare bits. */
typedef uint32_t regset;
#define ALL_REGISTERS UINT32_MAX
#define NO_REGISTER 0xff
#define UNKNOWN_REGISTER 0xfe /* Stands for a term that is not modelled, such as a product. */
#define REGISTER_COUNT 32

/* Empty for a number that sets do not track. */
static inline regset register_bit(unsigned number)
{
    return number < REGISTER_COUNT ? (regset)1 << number : 0;
}

enum flow {
    FLOW_NEXT,
    FLOW_BRANCH, /* To `target`, or on to the next instruction. */
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_JUMP_INDIRECT, /* Through `source`, or through the memory operand. */
    FLOW_CALL_INDIRECT,
    FLOW_RETURN,
    FLOW_STOP, /* Traps. */
};

/* What an instruction does to values, as far as following an address needs to know. */
enum operation {
    OP_OTHER,      /* The registers in `changes` become unknown. */
    OP_LINEAR,     /* result = base + index * scale + displacement, with no access. */
    OP_ADD_LOADED, /* result += memory */
    OP_SUB_LOADED, /* result -= memory */
    OP_ADD_STORED, /* memory += source, or `target` if that is NO_REGISTER. */
    OP_SUB_STORED, /* memory -= source */
    OP_PUSH,       /* Of source, or of something else if that is NO_REGISTER. */
    OP_POP,        /* Into result. */
    OP_ROUND,      /* result = source, with its low bits cleared. */
    OP_NUMBER,     /* What it changes is a product, a quotient or a count, and so no address. */
    OP_TOP_BITS,   /* result = the top bits of something: a number from 0 to displacement. */
    OP_SELECT,     /* result = source or second */
    OP_COMPARE,    /* source against second; either may be NO_REGISTER. */
    OP_LOAD,       /* result = memory */
    OP_STORE,      /* memory = source, or an immediate if that is NO_REGISTER. */
};

enum access {
    ACCESS_NONE = 0,
    ACCESS_READ = 1,
    ACCESS_WRITE = 2,
};

enum trait {
    TRAIT_PC_RELATIVE = 1 << 0,    /* The operand's address is `target`. */
    TRAIT_PADDING = 1 << 1,        /* A no-op or trap, of the kind that fills gaps. */
    TRAIT_LANDING = 1 << 2,        /* Marks a legal target of indirect branches; must stay first. */
    TRAIT_UNCHECKABLE = 1 << 3,    /* The bytes accessed are not known: masks, gathers, state. */
    TRAIT_BLOCK = 1 << 4,          /* Copies or fills a counted block; see enum routine. */
    TRAIT_WIDE_IMMEDIATE = 1 << 5, /* `target` holds a full-width immediate. */
    TRAIT_NO_INSERT = 1 << 6,      /* No check may stand before it. */
    TRAIT_IMMOVABLE = 1 << 7,      /* Cannot be copied to another address. */
    TRAIT_NARROW = 1 << 8,         /* OP_LINEAR holds for the low 32 bits only. */
    TRAIT_DOWNWARD = 1 << 9,       /* Makes later block instructions run downward. */
    TRAIT_NO_EFFECT = 1 << 10,     /* Padding that a copy may leave out. */
    TRAIT_HIGH_HALF = 1 << 11,     /* Takes the page that holds `target`. */
    TRAIT_LOW_HALF = 1 << 12,      /* With TRAIT_PC_RELATIVE: adds the rest to a high half. */
    TRAIT_NARROW_INDEX = 1 << 13,  /* An access extends the low 32 bits of its index. */
    TRAIT_RESERVES = 1 << 14,      /* An exclusive load: no check may precede its store. */
    TRAIT_SCALABLE = 1 << 15,      /* An access whose size the processor chooses. */
};

/* The places in an instruction that can hold an address or half of one. */
enum field {
    FIELD_PC_RELATIVE,
    FIELD_DISPLACEMENT,
    FIELD_IMMEDIATE,
};

struct insn {
    uint64_t address;
    uint64_t target; /* Of a direct branch or a PC-relative operand. */
    regset reads;
    regset kills;   /* Wholly overwritten, whatever happens. */
    regset changes; /* Possibly written. */
    int32_t displacement;
    int16_t scale;
    int16_t step;    /* What an access adds to its base register, or 0. */
    uint16_t size;   /* Of the memory access. */
    uint16_t traits; /* enum trait */
    uint8_t base, index;
    uint8_t result, source, second;
    uint8_t length;
    uint8_t flow;      /* enum flow */
    uint8_t operation; /* enum operation */
    uint8_t access;    /* enum access; a read-modify-write has both bits. */
    uint8_t detail[3]; /* The architecture's own, such as where the fields lie. */
};

static inline uint64_t insn_end(const struct insn *insn)
{
    return insn->address + insn->length;
}

static inline bool insn_is_call(const struct insn *insn)
{
    return insn->flow == FLOW_CALL || insn->flow == FLOW_CALL_INDIRECT;
}

static inline bool insn_is_direct_branch(const struct insn *insn)
{
    return insn->flow == FLOW_BRANCH || insn->flow == FLOW_JUMP || insn->flow == FLOW_CALL;
}

static inline bool insn_is_push(const struct insn *insn, unsigned stack_pointer)
{
    return insn->flow == FLOW_NEXT && insn->result == NO_REGISTER &&
           insn->changes == register_bit(stack_pointer);
}

/* Whether an instruction only adds a constant to all 64 bits of a register. */
static inline bool insn_is_step(const struct insn *insn)
{
    return insn->operation == OP_LINEAR && insn->base == insn->result &&
           insn->index == NO_REGISTER && !(insn->traits & (TRAIT_NARROW | TRAIT_PC_RELATIVE));
}

static inline bool insn_falls_through(const struct insn *insn)
{
    return insn->flow == FLOW_NEXT || insn->flow == FLOW_BRANCH || insn_is_call(insn);
}

#endif
