/* x86-64, after the System V psABI and Intel's manual.
 *
 * - Instructions are 1 to 15 bytes. A RIP-relative operand counts from the instruction's end, and
 *   an immediate may follow its field.
 * - The 128 bytes below the stack pointer belong to the running function.
 * - Writing a 32-bit register clears its upper half; narrower writes keep the rest. */
#ifndef ARCH_X86_64_H
#define ARCH_X86_64_H

#include "arch/arch.h"

/* Encoding order. The carry flag stands apart because inc and dec leave it alone. */
enum {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    CARRY,
    STATUS
};
#define X86_FLAGS ((regset)1 << CARRY | (regset)1 << STATUS)

/* A callee-saved register is dead only once the function has saved it, but is still the second
 * choice. rbp is none: unwind rules may count from it after the code has stopped reading it. */
#define X86_SAVED_SCRATCH ((regset)(1 << RBX | 0xf << R12))
#define X86_SCRATCH \
    ((regset)(1 << RAX | 1 << RCX | 1 << RDX | 1 << RSI | 1 << RDI | 0xf << R8) | X86_SAVED_SCRATCH)

enum {
    CONDITION_BELOW = 0x2,
    CONDITION_NOT_BELOW = 0x3,
    CONDITION_EQUAL = 0x4,
    CONDITION_NOT_EQUAL = 0x5,
    CONDITION_ABOVE = 0x7,
    CONDITION_LESS = 0xc,
    CONDITION_NOT_LESS = 0xd,
    CONDITION_NOT_GREATER = 0xe,
};

/* insn.detail: the offsets of the two fields (0 when absent), and the immediate's width. */
enum {
    DISPLACEMENT_AT,
    IMMEDIATE_AT,
    IMMEDIATE_WIDTH
};

bool x86_decode(const uint8_t *bytes, uint64_t available, uint64_t address, struct insn *insn);
/* The same, with the offset of the displacement if that is stored as one plain byte; else 0. */
bool x86_decode_further(const uint8_t *bytes, uint64_t available, uint64_t address,
                        struct insn *insn, unsigned *byte_displacement);
struct thread_use x86_thread_use(const struct insn *insn, const uint8_t *bytes);
struct decode_cache *x86_new_cache(struct context *ctx);
bool x86_decode_cached(struct decode_cache *cache, const uint8_t *bytes, uint64_t available,
                       uint64_t address, struct insn *insn);

bool x86_read_field(const struct insn *insn, const uint8_t *bytes, unsigned offset,
                    enum field *field, uint64_t *address);
bool x86_patch(const struct insn *insn, uint8_t *bytes, uint64_t place, enum field field,
               uint64_t address);
void x86_emit_copy(struct assembly *out, const struct insn *insn, const uint8_t *bytes);
void x86_emit_branch(struct assembly *out, const struct insn *insn, const uint8_t *bytes,
                     uint64_t target, bool near);
void x86_emit_padding(struct assembly *out, unsigned size);
/* Appends the distance to `target` from the end of the field. */
static inline void x86_put_distance(struct assembly *out, unsigned width, uint64_t target)
{
    const uint64_t distance = target - (assembly_here(out) + width);
    out->out_of_range |= sign_extend(distance, width * 8) != (int64_t)distance;
    assembly_put(out, width, distance);
}

void x86_emit_check(struct assembly *out, const struct check *check,
                    const struct check_setup *setup, uint64_t stub);
static inline void x86_put_branch(struct assembly *out, unsigned condition, uint64_t target)
{
    assembly_put(out, 2, 0x800f | condition << 8);
    x86_put_distance(out, 4, target);
}

/* From loops.c. The first shuts the gate, and goes to `stub` if the loop is long. */
void x86_emit_loop_entry(struct assembly *out, const struct runtime_loop *loop, uint64_t stub);
void x86_emit_gate(struct assembly *out, uint64_t target);
bool x86_read_loop_test(const struct insn *test, const uint8_t *bytes, const uint8_t *branch,
                        struct runtime_loop *loop);
uint64_t x86_emit_admission(struct buffer *section, uint64_t address,
                            const struct runtime_loop *loop, uint64_t record,
                            const struct check_setup *setup);
void x86_describe_admissions(struct buffer *instructions);
void x86_emit_lookup(struct assembly *out, const struct lookup *lookup, const uint8_t *jump);
void x86_emit_stub(struct assembly *out, const struct check *check, const struct check_setup *setup,
                   uint64_t resume, uint64_t site);
void x86_describe_stubs(struct buffer *instructions);
void x86_emit_detour(struct assembly *out, const struct check *check,
                     const struct check_setup *setup, const struct detour_exits *exits,
                     uint64_t site);
unsigned x86_detour_size(const struct check_setup *setup);
void x86_describe_detours(struct buffer *instructions, const struct check_setup *setup);

#define X86_STUB_SIZE 32
#define X86_RED_ZONE 128
#define X86_SHADOW_OFFSET 0x7fff8000

extern const struct readback x86_readback;
extern const struct retpolines x86_retpolines;
bool x86_loads_table_entry(const struct insn insns[TABLE_JUMP_LENGTH]);

#endif
