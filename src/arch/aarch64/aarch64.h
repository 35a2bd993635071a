/* AArch64, after Arm's Architecture Reference Manual (DDI 0487), AAPCS64 and AAELF64.
 *
 * - Instructions are four bytes. An address is split over `adrp`, which gives its 4 KiB page, and
 *   any number of later instructions that add its low twelve bits. Linkers may relax a pair to
 *   `nop; adr`, and turn an `adrp` into an `adr` of the page for Cortex-A53 erratum 843419.
 * - `b` and `bl` reach 128 MiB; `adr`, literal loads and conditional branches 1 MiB; `tbz` 32 KiB.
 * - Register 31 is the stack pointer in some operands and zero in others.
 * - Nothing below the stack pointer belongs to the program. Any call may change x16 and x17.
 * - Checks leave the condition flags alone, so register sets do not track them.
 *
 * The decoder is our own: Debian 12's Capstone knows no atomics, BTI, pointer authentication or
 * SVE. */
#ifndef ARCH_AARCH64_H
#define ARCH_AARCH64_H

#include "arch/arch.h"

enum {
    A64_IP0 = 16,
    A64_FP = 29,
    A64_LR = 30,
    A64_SP = 31,
    A64_PAGE = 4096,
};

/* x2 to x8, x16 and x17. x18 may hold a shadow call stack. preserve_most saves x9 to x15, and once
 * clang has outlined a function's prologue or tail, nothing in it shows that convention. */
#define A64_SCRATCH ((regset)0x301fc)
#define A64_SHADOW_OFFSET (UINT64_C(1) << 36)

#define A64_NOP 0xd503201fU
#define A64_ADR 0x10000000U
#define A64_ADRP 0x90000000U
#define A64_ADD 0x91000000U /* Of an immediate, as is the next. */
#define A64_SUB 0xd1000000U
#define A64_B 0x14000000U
#define A64_BL 0x94000000U
#define A64_CBZ 0xb4000000U
#define A64_CBNZ 0xb5000000U

/* insn.detail */
enum {
    A64_FORM,   /* enum a64_form */
    A64_EXTEND, /* The `option` field of an access with an index. */
    A64_SHIFT,  /* How far an access scales its 12-bit offset. */
};

enum a64_form {
    A64_PLAIN,
    A64_FORM_ADR,
    A64_FORM_LITERAL,
    A64_FORM_PAGE,
    A64_FORM_SEVERAL, /* A load or store of a pair, or of structures. */
    A64_FORM_ADD,     /* These two have room for a low half. */
    A64_FORM_OFFSET,  /* A load or store with an unsigned offset. */
};

static inline uint32_t a64_bits(uint32_t word, unsigned low, unsigned count)
{
    return word >> low & ((1U << count) - 1);
}

static inline int64_t a64_signed(uint32_t word, unsigned low, unsigned count)
{
    return sign_extend(word >> low, count);
}

static inline uint32_t a64_word(const uint8_t *bytes)
{
    return (uint32_t)load_le(bytes, 4);
}

static inline bool a64_is_adr(const uint8_t *bytes)
{
    return (a64_word(bytes) & 0x9f000000) == A64_ADR;
}

/* The register in the five bits from `low`, where 31 means the stack pointer or else zero. */
static inline uint8_t a64_register_or_sp(uint32_t word, unsigned low)
{
    return (uint8_t)a64_bits(word, low, 5);
}

static inline uint8_t a64_register(uint32_t word, unsigned low)
{
    return a64_bits(word, low, 5) == 31 ? NO_REGISTER : a64_register_or_sp(word, low);
}

static inline uint8_t a64_reads(struct insn *insn, uint8_t number)
{
    insn->reads |= register_bit(number);
    return number;
}

/* A write of 32 bits clears the other half, so nearly every write replaces its whole register. */
static inline uint8_t a64_writes(struct insn *insn, uint8_t number)
{
    insn->kills |= register_bit(number);
    insn->changes |= register_bit(number);
    return number;
}

/* decode.c, decode_data.c and decode_memory.c */
bool a64_decode(const uint8_t *bytes, uint64_t available, uint64_t address, struct insn *insn);
bool a64_decode_immediate(uint32_t word, struct insn *insn);
bool a64_decode_register(uint32_t word, struct insn *insn);
void a64_decode_vector(uint32_t word, struct insn *insn);
void a64_decode_scalable(uint32_t word, struct insn *insn);
void a64_decode_memory(uint32_t word, struct insn *insn);
/* For an instruction that is not modelled: it may read anything, and write what it names. */
void a64_assume_worst(uint32_t word, struct insn *insn);

/* fields.c */
bool a64_complete(struct insn *insn, const uint8_t *bytes, enum address_half half,
                  uint64_t address);
bool a64_low_half(const struct insn *insn, uint64_t *offset);
bool a64_read_field(const struct insn *insn, const uint8_t *bytes, unsigned offset,
                    enum field *field, uint64_t *address);
bool a64_patch(const struct insn *insn, uint8_t *bytes, uint64_t place, enum field field,
               uint64_t address);
bool a64_read_dispatch(const struct insn insns[DISPATCH_LENGTH], const uint8_t *bytes,
                       struct dispatch *dispatch);
/* These set the immediate of a branch, or of an adr or adrp; false if it does not fit. */
bool a64_set_distance(uint32_t *word, uint64_t distance);
bool a64_set_address(uint32_t *word, uint64_t place, uint64_t address);

/* emit.c */
void a64_put_branch(struct assembly *out, uint32_t word, uint64_t target);
void a64_put_page(struct assembly *out, uint8_t to, uint64_t address);
void a64_put_address(struct assembly *out, uint8_t to, uint64_t address);
void a64_emit_copy(struct assembly *out, const struct insn *insn, const uint8_t *bytes);
void a64_emit_branch(struct assembly *out, const struct insn *insn, const uint8_t *bytes,
                     uint64_t target, bool near);
void a64_emit_distant_branch(struct assembly *out, const struct insn *insn, const uint8_t *bytes,
                             uint64_t target, bool needs_landings);
void a64_emit_padding(struct assembly *out, unsigned size);

/* readback.c */
extern const struct readback a64_readback;

/* check.c */
void a64_emit_check(struct assembly *out, const struct check *check,
                    const struct check_setup *setup, uint64_t stub);
void a64_emit_stub(struct assembly *out, const struct check *check, const struct check_setup *setup,
                   uint64_t resume, uint64_t site);
void a64_describe_stubs(struct buffer *instructions);

#endif
