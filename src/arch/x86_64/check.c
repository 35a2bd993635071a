/* Shadow checks on x86-64.
 *
 * Inline, with a dead register and dead flags:
 *
 *     SHADOW_FIXED                SHADOW_WINDOW                   with screens
 *     lea  access, %r             lea  access, %r
 *     shr  $3, %r                 sub  window.start(%rip), %r
 *     cmp  $0, 0x7fff8000(%r)     cmp  window.size(%rip), %r      cmp  screen(%rip), %base
 *     jne  stub                   jb   detour                     jl   detour
 *
 * A detour tests the window's shadow, and comes back or goes on to the stub. After a screen it
 * starts from the address again. A test against a zone is like the second form, and leads to a
 * stub. For a thread-local array, `sub %fs:0, %r` may come first.
 *
 * With no dead register, one is saved around the test: in the red zone's last word if the function
 * leaves that free, or else below it. With live flags, and for a block instruction, the inline part
 * is a plain jump and the runtime makes the whole test. Before a call, the window test is made on
 * each argument that is a pointer. */
#include "arch/x86_64/encode.h"

enum {
    PREFIX_FS = 0x64,
    OPCODE_CMC = 0xf5,
};

void x86_load_address(struct assembly *out, const struct check *check, uint8_t to, int depth,
                      bool padded)
{
    const struct insn *insn = check->access;
    struct operand operand = {insn->base, insn->index, insn->scale, check->displacement};
    const uint8_t opcode = check->loads ? OPCODE_LOAD : 0x8d;
    if (insn->base == RSP)
        operand.displacement += depth;
    if (insn->traits & TRAIT_PC_RELATIVE) {
        x86_emit_padding(out, padded);
        put_on_global(out, opcode, to, insn->target);
    } else if (!padded && insn->index == NO_REGISTER && insn->base != NO_REGISTER &&
               !operand.displacement && !check->loads) {
        put_on_register(out, OPCODE_STORE, insn->base, to); /* mov costs no execution port. */
    } else {
        put_operation(out, true, opcode, to, operand, padded);
    }
}

static void divide_by_granule(struct assembly *out, uint8_t number, bool wide)
{
    if (wide || high_bit(number))
        assembly_put(out, 1, (wide ? REX_W : 0x40) | high_bit(number));
    assembly_put(out, 3, 0xc1 | (0xe8U | (number & 7U)) << 8 | SHADOW_SCALE << 16);
}

/* Compares the shadow of this many bytes' granules with a constant. */
static void test_shadow(struct assembly *out, struct operand shadow, unsigned size, uint8_t against)
{
    if (size >= 16 && size < 32)
        assembly_put(out, 1, 0x66);
    put_operation(out, size >= 64, size < 16 ? 0x80 : 0x83, 7, shadow, false);
    assembly_put(out, 1, against);
}

/* Between rax and the red zone's last word. */
static void move_with_slot(struct assembly *out, uint8_t opcode)
{
    put_operation(out, true, opcode, RAX, at_register(RSP, -RED_ZONE), false);
}

static bool has_inline_test(const struct check *check)
{
    return ROUTINE_HAS_ADDRESS(check->routine) && !(check->live & X86_FLAGS);
}

static void compare_with_range(struct assembly *out, const struct check *check,
                               const struct check_setup *setup, uint8_t number)
{
    const uint64_t zone = check->zone ? check->zone : setup->window;
    put_on_global(out, 0x2b, number, zone + offsetof(struct runtime_zone, start));
    if (check->zone || !setup->window_size) {
        put_on_global(out, 0x3b, number, zone + offsetof(struct runtime_zone, size));
        return;
    }
    put_on_register(out, 0x81, 7, number);
    assembly_put(out, 4, setup->window_size);
}

static void test_argument(struct assembly *out, const struct check *check,
                          const struct check_setup *setup, uint8_t argument, uint64_t stub)
{
    put_on_register(out, OPCODE_STORE, argument, R11);
    compare_with_range(out, check, setup, R11);
    x86_put_branch(out, CONDITION_BELOW, stub);
}

/* The comparison is signed, since a compiler's biased base may lie below zero. */
static unsigned test_screen(struct assembly *out, const struct check_setup *setup, uint8_t number)
{
    put_on_global(out, 0x3b, number, setup->screen);
    return CONDITION_LESS;
}

/* Leaves the flags for the branch to the stub, and returns its condition. */
static unsigned test_address(struct assembly *out, const struct check *check,
                             const struct check_setup *setup, uint8_t scratch, int depth)
{
    x86_load_address(out, check, scratch, depth, false);
    if (check->counts_from_thread) {
        assembly_put(out, 1, PREFIX_FS);
        put_operation(out, true, 0x2b, scratch, at_register(NO_REGISTER, 0), false);
    }
    if (check->screen)
        return test_screen(out, setup, scratch);
    if (check->zone || setup->shadow == SHADOW_WINDOW) {
        compare_with_range(out, check, setup, scratch);
        return check->zone_passes ? CONDITION_NOT_BELOW : CONDITION_BELOW;
    }
    divide_by_granule(out, scratch, true);
    test_shadow(out, at_register(scratch, X86_SHADOW_OFFSET), check->access->size, 0);
    return CONDITION_NOT_EQUAL;
}

void x86_emit_check(struct assembly *out, const struct check *check,
                    const struct check_setup *setup, uint64_t stub)
{
    uint8_t scratch = dead_register(check->live);
    unsigned condition = CONDITION_NOT_EQUAL;
    if (ROUTINE_IS_CALL(check->routine)) { /* The C library expects nothing in r11 or the flags. */
        test_argument(out, check, setup, RDI, stub);
        if (ROUTINE_TAKES_TWO(check->routine))
            test_argument(out, check, setup, RSI, stub);
        return;
    }
    if (check->loop) {
        x86_emit_loop_entry(out, check->loop, stub);
        return;
    }
    if (!has_inline_test(check)) {
        x86_emit_branch(out, NULL, NULL, stub, false);
        return;
    }
    if (check->screen == SCREEN_BASE) {
        condition = test_screen(out, setup, check->access->base);
    } else if (scratch == NO_REGISTER && check->has_free_slot) {
        move_with_slot(out, OPCODE_STORE);
        condition = test_address(out, check, setup, RAX, 0);
        move_with_slot(out, OPCODE_LOAD);
    } else if (scratch == NO_REGISTER) {
        move_stack(out, -RED_ZONE);
        assembly_stack_at(out, RED_ZONE);
        assembly_put(out, 1, 0x50 | RAX);
        assembly_stack_at(out, RED_ZONE + 8);
        condition = test_address(out, check, setup, RAX, RED_ZONE + 8);
        assembly_put(out, 1, 0x58 | RAX);
        assembly_stack_at(out, RED_ZONE);
        move_stack(out, RED_ZONE);
        assembly_stack_at(out, 0);
    } else if (check->has_leader && setup->shadow == SHADOW_FIXED) {
        int64_t granules = (check->displacement - check->leader_displacement) / SHADOW_GRANULE;
        test_shadow(out, at_register(scratch, X86_SHADOW_OFFSET + granules), check->access->size,
                    0);
    } else {
        condition = test_address(out, check, setup, scratch, 0);
        out->clobbers = register_bit(scratch);
    }
    x86_put_branch(out, condition, stub);
}

unsigned x86_detour_size(const struct check_setup *setup)
{
    return setup->has_screens ? 64 : 32;
}

/* `offset` holds an address less the window's start. */
static void test_window_shadow(struct assembly *out, const struct check *check,
                               const struct check_setup *setup, uint8_t offset, uint8_t against)
{
    divide_by_granule(out, offset, !setup->has_screens);
    put_on_global(out, 0x03, offset, setup->window + offsetof(struct runtime_window, shadow));
    test_shadow(out, at_register(offset, 0), check->access->size, against);
}

/* The whole test of an address that a screen has caught. It sets the carry flag if that fails. */
static void test_screened(struct assembly *out, const struct check *check,
                          const struct check_setup *setup, uint8_t scratch)
{
    x86_load_address(out, check, scratch, 0, false);
    compare_with_range(out, check, setup, scratch);
    if (check->zone)
        return;
    assembly_put(out, 2, 0x70 | CONDITION_NOT_BELOW);
    const unsigned outside = out->size;
    test_window_shadow(out, check, setup, scratch, 1);
    assembly_put(out, 1, OPCODE_CMC);
    land_short_branch(out, outside);
}

void x86_emit_detour(struct assembly *out, const struct check *check,
                     const struct check_setup *setup, const struct detour_exits *exits,
                     uint64_t site)
{
    const uint8_t scratch = dead_register(check->live);
    if (!setup->has_screens) {
        test_window_shadow(out, check, setup, scratch, 0);
    } else if (scratch != NO_REGISTER) {
        test_screened(out, check, setup, scratch);
        out->clobbers = register_bit(scratch);
    } else {
        move_with_slot(out, OPCODE_STORE);
        test_screened(out, check, setup, RAX);
        move_with_slot(out, OPCODE_LOAD);
    }
    x86_put_branch(out, setup->has_screens ? CONDITION_NOT_BELOW : CONDITION_EQUAL, exits->pass);
    x86_emit_branch(out, NULL, NULL, exits->stub, false);
    const unsigned room = x86_detour_size(setup) - (unsigned)sizeof(int32_t);
    out->out_of_range |= out->size > room; /* The longest form just fits. */
    x86_emit_padding(out, room - MIN(room, out->size));
    assembly_put(out, 4, site + 1 - assembly_here(out));
}
