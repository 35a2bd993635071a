/* The gate of a counted loop on x86-64. Its flag lies in the red zone.
 *
 *         movb $0, flag(%rsp)
 *         sub  %counter, %limit          cmp  $limit - distance, %counter
 *         cmp  $distance, %limit
 *         lea  (%limit,%counter), %limit
 *         jge  stub                      jle  stub
 *     loop:
 *         cmpb $0, flag(%rsp)
 *         jne  1f
 *         (checks)
 *      1:
 *
 * The second form is for a constant limit. A loop that counts down has the opposite conditions. */
#include "arch/x86_64/x86_64.h"

enum {
    /* As sets of condition codes. */
    STRICT_ORDERS = 1 << 0x2 | 1 << 0x7 | 1 << 0xc | 1 << 0xf,
    LOOSE_ORDERS = 1 << 0x3 | 1 << 0x6 | 1 << 0xd | 1 << 0xe,
};

bool x86_read_loop_test(const struct insn *test, const uint8_t *bytes, const uint8_t *branch,
                        struct runtime_loop *loop)
{
    const bool has_rex = (bytes[0] & 0xf0) == 0x40, is_near = (branch[0] & 0xf0) == 0x70;
    const uint8_t opcode = bytes[has_rex];
    const unsigned width = test->detail[IMMEDIATE_WIDTH];
    const bool has_constant = opcode == 0x81 || opcode == 0x83;
    if (!is_near && branch[0] != 0x0f)
        return false;
    const unsigned condition = branch[!is_near] & 0x0fU;
    loop->is_narrow = !has_rex || !(bytes[0] & 8);
    loop->ending = condition == CONDITION_NOT_EQUAL ? LOOP_AT_LIMIT
                   : STRICT_ORDERS >> condition & 1 ? LOOP_FROM_LIMIT
                                                    : LOOP_PAST_LIMIT;
    if (test->operation != OP_COMPARE) /* add, sub, inc or dec, which runs down to zero. */
        return condition == CONDITION_NOT_EQUAL && (has_constant || opcode == 0xff);
    if (width)
        loop->constant =
            (int32_t)sign_extend(load_le(bytes + test->detail[IMMEDIATE_AT], width), 8 * width);
    return (has_constant || opcode == 0x3d || opcode == 0x39 || opcode == 0x3b) &&
           (1U << CONDITION_NOT_EQUAL | STRICT_ORDERS | LOOSE_ORDERS) >> condition & 1;
}

static void put_on_flag(struct assembly *out, uint8_t opcode, unsigned extension)
{
    assembly_put(out, 5,
                 opcode | (0x44U | extension << 3) << 8 | 0x24U << 16 |
                     (uint32_t)(uint8_t)-LOOP_FLAG_DEPTH << 24);
}

static void put_compare(struct assembly *out, bool is_narrow, uint8_t number, int64_t constant)
{
    assembly_put(out, 3,
                 (is_narrow ? 0x40U : 0x48U) | number >> 3U | 0x81U << 8 |
                     (0xf8U | (number & 7U)) << 16);
    assembly_put(out, 4, (uint64_t)MAX(MIN(constant, INT32_MAX), INT32_MIN));
}

void x86_emit_loop_entry(struct assembly *out, const struct runtime_loop *loop, uint64_t stub)
{
    const int64_t distance = (int64_t)loop->step * LOOP_LEAST_TRIPS;
    const unsigned counter = loop->counter, limit = loop->limit;
    put_on_flag(out, 0xc6, 0);
    if (limit == LOOP_NO_REGISTER) {
        put_compare(out, loop->is_narrow, loop->counter, loop->constant - distance);
        x86_put_branch(out, loop->step > 0 ? CONDITION_NOT_GREATER : CONDITION_NOT_LESS, stub);
        return;
    }
    assembly_put(out, 3,
                 0x48 | counter >> 3 << 2 | limit >> 3 | 0x29 << 8 |
                     (0xc0 | (counter & 7) << 3 | (limit & 7)) << 16);
    put_compare(out, loop->is_narrow, loop->limit, distance);
    assembly_put(out, 5,
                 0x48 | (limit >> 3) * 5 | counter >> 3 << 1 | 0x8d << 8 |
                     (0x44 | (limit & 7) << 3) << 16 | ((counter & 7) << 3 | (limit & 7)) << 24);
    x86_put_branch(out, loop->step > 0 ? CONDITION_NOT_LESS : CONDITION_NOT_GREATER, stub);
}

void x86_emit_gate(struct assembly *out, uint64_t target)
{
    put_on_flag(out, 0x80, 7);
    x86_put_branch(out, CONDITION_NOT_EQUAL, target);
}
