/* Shadow checks on AArch64.
 *
 * Inline, with two dead registers, or else with x16 and x17 saved around the test:
 *
 *     SHADOW_FIXED                      SHADOW_WINDOW
 *     add  a, access                    add  a, access
 *     mov  t, #1 << 36                  adrp t, window
 *     add  t, t, a, lsr #3              ldr  t, [t, window.start]
 *     ldrb t, [t]                       sub  t, a, t
 *     cbz  t, 1f                        lsr  t, t, #log2(window_size)
 *     b    stub                         cbnz t, 1f
 *  1:                                   b    stub
 *
 * A test against a zone leaves the flags alone too. With d = a - start, the address is inside if
 * d - size is negative and d is not.
 *
 * A conditional branch could not reach the stubs of a large file. Before a call, the window test is
 * made on each argument that is a pointer. */
#include <dwarf.h>
#include <stdlib.h>

#include "arch/aarch64/aarch64.h"
#include "runtime/aarch64/stub.h"
#include "runtime/abi.h"

#define PUSH_PAIR 0xa9bf03e0U /* stp _, _, [sp, #-16]! */
#define POP_PAIR 0xa8c103e0U  /* ldp _, _, [sp], #16 */
#define ADD_EXTENDED 0x8b200000U
#define ADD_SHIFTED_RIGHT 0x8b400000U
#define SUB_REGISTER 0xcb000000U
#define AND_NOT 0x8a200000U
#define IF_POSITIVE 0xb6f80000U /* tbz _, #63 */
#define IF_NEGATIVE 0xb7f80000U
#define SHIFT_RIGHT 0xd340fc00U
#define MOVE_WIDE 0xd2800000U
#define LOAD_BYTE 0x39400000U /* The top two bits give other sizes. */
#define LOAD_WORD 0xf9400000U

enum {
    LONGEST_ADDRESS = 12 /* What load_address() may write. */
};

static void put(struct assembly *out, uint32_t opcode, uint8_t to, uint8_t from, uint8_t second)
{
    assembly_put(out, 4, opcode | to | (uint32_t)from << 5 | (uint32_t)second << 16);
}

static void put_pair(struct assembly *out, uint32_t opcode, uint8_t first, uint8_t second)
{
    assembly_put(out, 4, opcode | first | (uint32_t)second << 10);
}

/* Returns the register that holds the access's address: `to`, or else its own base. */
static uint8_t load_address(struct assembly *out, const struct check *check, uint8_t to)
{
    const struct insn *insn = check->access;
    if (insn->traits & TRAIT_PC_RELATIVE) {
        a64_put_address(out, to, insn->target);
        return to;
    }
    uint8_t from = insn->base;
    if (insn->index != NO_REGISTER) {
        uint32_t shift = (uint32_t)__builtin_ctz((unsigned)insn->scale);
        put(out, ADD_EXTENDED | (uint32_t)insn->detail[A64_EXTEND] << 13 | shift << 10, to, from,
            insn->index);
        from = to;
    }
    uint32_t distance = (uint32_t)abs(check->displacement);
    for (uint32_t half = 0; half < 2; half++, distance >>= 12) {
        if (distance % A64_PAGE) {
            uint32_t opcode = check->displacement < 0 ? A64_SUB : A64_ADD;
            put(out, opcode | half << 22 | distance % A64_PAGE << 10, to, from, 0);
            from = to;
        }
    }
    out->out_of_range |= distance != 0;
    if (check->loads)
        put(out, LOAD_WORD, to, from, 0);
    return check->loads ? to : from;
}

/* Each test leaves its verdict in `to`, and returns the branch that passes the access. */
static uint32_t test_shadow(struct assembly *out, uint8_t to, uint8_t address, unsigned size)
{
    uint32_t width = size >= 64 ? 3 : size >= 32 ? 2 : size >= 16;
    put(out, MOVE_WIDE | 2U << 21 | A64_SHADOW_OFFSET >> 32 << 5, to, 0, 0);
    put(out, ADD_SHIFTED_RIGHT | SHADOW_SCALE << 10, to, to, address);
    put(out, LOAD_BYTE | width << 30, to, to, 0);
    return A64_CBZ | to;
}

static void load_member(struct assembly *out, uint8_t to, uint64_t address)
{
    a64_put_page(out, to, address);
    put(out, LOAD_WORD | (uint32_t)(address % A64_PAGE / 8) << 10, to, to, 0);
}

static uint32_t test_window(struct assembly *out, uint8_t to, uint8_t address,
                            const struct check_setup *setup)
{
    load_member(out, to, setup->window + offsetof(struct runtime_window, start));
    put(out, SUB_REGISTER, to, address, to);
    put(out, SHIFT_RIGHT, to, to, (uint8_t)(64 - __builtin_clzll(setup->window_size | 1)));
    return A64_CBNZ | to;
}

/* It changes `distance` too, which may be the register of the address. */
static uint32_t test_zone(struct assembly *out, uint8_t to, uint8_t distance, uint8_t address,
                          const struct check *check, const struct check_setup *setup)
{
    const uint64_t zone = check->zone ? check->zone : setup->window;
    load_member(out, to, zone + offsetof(struct runtime_zone, start));
    put(out, SUB_REGISTER, distance, address, to);
    load_member(out, to, zone + offsetof(struct runtime_zone, size));
    put(out, SUB_REGISTER, to, distance, to);
    put(out, AND_NOT, to, to, distance);
    return (check->zone_passes ? IF_NEGATIVE : IF_POSITIVE) | to;
}

static bool tests_zone(const struct check *check, const struct check_setup *setup)
{
    return check->zone || (setup->shadow == SHADOW_WINDOW && !setup->window_size);
}

static void branch_unless(struct assembly *out, uint32_t passes, uint64_t stub)
{
    a64_put_branch(out, passes, assembly_here(out) + 8);
    a64_put_branch(out, A64_B, stub);
}

static uint32_t test_access(struct assembly *out, const struct check *check,
                            const struct check_setup *setup, uint8_t first, uint8_t second)
{
    uint8_t address = load_address(out, check, first), to = address == second ? first : second;
    if (tests_zone(check, setup))
        return test_zone(out, to, to == first ? second : first, address, check, setup);
    return setup->shadow == SHADOW_WINDOW ? test_window(out, to, address, setup)
                                          : test_shadow(out, to, address, check->access->size);
}

/* The same check once a pair of registers has been pushed. */
static struct check below_pair(const struct check *check)
{
    struct check below = *check;
    below.displacement += check->access->base == A64_SP ? 16 : 0;
    return below;
}

static void test_with_spill(struct assembly *out, const struct check *check,
                            const struct check_setup *setup, uint64_t stub)
{
    put_pair(out, PUSH_PAIR, A64_IP0, A64_IP0 + 1);
    assembly_stack_at(out, 16);
    const struct check below = below_pair(check);
    uint32_t passes = test_access(out, &below, setup, A64_IP0, A64_IP0 + 1);
    a64_put_branch(out, passes, assembly_here(out) + 12);
    put_pair(out, POP_PAIR, A64_IP0, A64_IP0 + 1);
    assembly_stack_at(out, 0);
    a64_put_branch(out, A64_B, stub);
    assembly_stack_at(out, 16);
    put_pair(out, POP_PAIR, A64_IP0, A64_IP0 + 1);
    assembly_stack_at(out, 0);
}

void a64_emit_check(struct assembly *out, const struct check *check,
                    const struct check_setup *setup, uint64_t stub)
{
    regset dead = A64_SCRATCH & ~check->live, others = dead & (dead - 1);
    if (ROUTINE_IS_CALL(check->routine)) {
        const uint8_t count = ROUTINE_TAKES_TWO(check->routine) ? 2 : 1;
        for (uint8_t argument = 0; argument < count; argument++)
            branch_unless(out,
                          tests_zone(check, setup)
                              ? test_zone(out, A64_IP0, A64_IP0 + 1, argument, check, setup)
                              : test_window(out, A64_IP0, argument, setup),
                          stub);
    } else if (others) {
        uint8_t first = (uint8_t)__builtin_ctz(dead), second = (uint8_t)__builtin_ctz(others);
        branch_unless(out, test_access(out, check, setup, first, second), stub);
        out->clobbers = register_bit(first) | register_bit(second);
    } else {
        test_with_spill(out, check, setup, stub);
    }
}

void a64_emit_stub(struct assembly *out, const struct check *check, const struct check_setup *setup,
                   uint64_t resume, uint64_t site)
{
    put_pair(out, PUSH_PAIR, 0, A64_LR);
    unsigned end = out->size + (unsigned)LONGEST_ADDRESS;
    const struct check below = below_pair(check);
    uint8_t address = ROUTINE_HAS_ADDRESS(check->routine) ? load_address(out, &below, 0) : 0;
    if (address != 0)
        put(out, A64_ADD, 0, address, 0);
    a64_emit_padding(out, end - out->size);
    a64_put_branch(out, A64_BL, setup->handler);
    put_pair(out, POP_PAIR, 0, A64_LR);
    a64_put_branch(out, A64_B, resume);

    uint64_t to_return_address = (site + 4 - resume) / 4;
    out->out_of_range |= to_return_address >> (32 - STUB_SITE_SHIFT) != 0;
    assembly_put(
        out, 4,
        check_request(check) |
            (check->access->detail[A64_FORM] == A64_FORM_SEVERAL ? REQUEST_IN_PIECES : 0U) |
            to_return_address << STUB_SITE_SHIFT);
}

/* libgcc gives an expression no program counter here, so no one rule could serve all stubs. A trace
 * that starts in one ends there; the runtime's own rules lead past it, straight to the access. */
void a64_describe_stubs(struct buffer *out)
{
    buffer_append(out, (const uint8_t[]){DW_CFA_def_cfa, A64_SP, 0, DW_CFA_undefined, A64_LR}, 5);
}
