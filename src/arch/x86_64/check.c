/* Shadow checks on x86-64.
 *
 * Inline, with a dead register and dead flags:
 *
 *     SHADOW_FIXED                      SHADOW_WINDOW
 *     lea  access, %r                   lea  access, %r
 *     shr  $3, %r                       sub  window.start(%rip), %r
 *     cmp  $0, 0x7fff8000(%r)           cmp  $window_size, %r
 *     jne  stub                         jb   stub
 *
 * A test against a zone is like the second, with the size in memory too. For a thread-local array,
 * `sub %fs:0, %r` may come first.
 *
 * With no dead register, one is saved around the test: in the red zone's last word if the function
 * leaves that free, or else below it. With live flags, and for a block instruction, the inline part
 * is a plain jump and the runtime makes the whole test. Before a call, the window test is made on
 * each argument that is a pointer. */
#include <dwarf.h>

#include "arch/x86_64/x86_64.h"
#include "runtime/abi.h"

enum {
    RED_ZONE = X86_RED_ZONE,
    /* The last 32 bytes of every stub, by offset. runtime/x86_64/entry.S knows them too. */
    STUB_SIZE = 32,
    STUB_PUSH_RDI = 5,
    STUB_LEA = 6,
    STUB_JUMP = 19,
    STUB_SITE = 24, /* 32 bits: from here to the access's return address. The request follows. */

    REX_W = 0x48,
    PREFIX_NOTRACK = 0x3e,
    PREFIX_FS = 0x64,
    OPCODE_PUSHF = 0x9c,
    OPCODE_POPF = 0x9d,
    CONDITION_BELOW = 0x2,
    CONDITION_NOT_BELOW = 0x3,
    CONDITION_EQUAL = 0x4,
    CONDITION_NOT_EQUAL = 0x5,
};

struct operand {
    uint8_t base, index;
    int scale;
    int64_t displacement;
};

static unsigned high_bit(uint8_t number)
{
    return number != NO_REGISTER && number >= R8;
}

/* REX, opcode and operand. `padded` gives every operand one size: a SIB byte and four more. */
static void put_operation(struct assembly *out, bool wide, uint8_t opcode, uint8_t reg,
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

static struct operand at_register(uint8_t base, int64_t displacement)
{
    return (struct operand){base, NO_REGISTER, 0, displacement};
}

/* An operation on a 64-bit register; `reg` is another one, or extends the opcode. */
static void put_on_register(struct assembly *out, uint8_t opcode, uint8_t reg, uint8_t number)
{
    assembly_put(out, 1, REX_W | high_bit(reg) << 2 | high_bit(number));
    assembly_put(out, 1, opcode);
    assembly_put(out, 1, 0xc0 | (reg & 7U) << 3 | (number & 7U));
}

static void put_on_global(struct assembly *out, uint8_t opcode, uint8_t reg, uint64_t address)
{
    assembly_put(out, 1, REX_W | high_bit(reg) << 2);
    assembly_put(out, 1, opcode);
    assembly_put(out, 1, (reg & 7U) << 3 | RBP);
    x86_put_distance(out, 4, address);
}

static void move_stack(struct assembly *out, int distance)
{
    put_operation(out, true, 0x8d, RSP, at_register(RSP, distance), false);
}

/* lea, or else mov, for a stack pointer that stands `depth` bytes low. */
static void load_address(struct assembly *out, const struct check *check, uint8_t to, int depth,
                         bool padded)
{
    const struct insn *insn = check->access;
    struct operand operand = {insn->base, insn->index, insn->scale, check->displacement};
    const uint8_t opcode = check->loads ? 0x8b : 0x8d;
    if (insn->base == RSP)
        operand.displacement += depth;
    if (insn->traits & TRAIT_PC_RELATIVE) {
        x86_emit_padding(out, padded);
        put_on_global(out, opcode, to, insn->target);
    } else if (!padded && insn->index == NO_REGISTER && insn->base != NO_REGISTER &&
               !operand.displacement && !check->loads) {
        put_on_register(out, 0x89, insn->base, to); /* mov costs no execution port. */
    } else {
        put_operation(out, true, opcode, to, operand, padded);
    }
}

static void divide_by_granule(struct assembly *out, uint8_t number)
{
    put_on_register(out, 0xc1, 5, number);
    assembly_put(out, 1, SHADOW_SCALE);
}

/* cmp $0 with the shadow of this many bytes' granules. */
static void test_shadow(struct assembly *out, struct operand shadow, unsigned size)
{
    if (size >= 16 && size < 32)
        assembly_put(out, 1, 0x66);
    put_operation(out, size >= 64, size < 16 ? 0x80 : 0x83, 7, shadow, false);
    assembly_put(out, 1, 0);
}

/* A register that holds no argument is less likely to be where a debugger looks for a variable. */
static uint8_t dead_register(regset live)
{
    const regset preferred = 1 << RAX | 1 << R10 | 1 << R11;
    regset dead = X86_SCRATCH & ~live;
    if (dead & preferred)
        dead &= preferred;
    else if (dead & ~X86_SAVED_SCRATCH)
        dead &= ~X86_SAVED_SCRATCH;
    return dead ? (uint8_t)__builtin_ctz(dead) : NO_REGISTER;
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
    put_on_register(out, 0x89, argument, R11);
    compare_with_range(out, check, setup, R11);
    x86_put_branch(out, CONDITION_BELOW, stub);
}

/* Leaves the flags for the branch to the stub, and returns its condition. */
static unsigned test_address(struct assembly *out, const struct check *check,
                             const struct check_setup *setup, uint8_t scratch, int depth)
{
    load_address(out, check, scratch, depth, false);
    if (check->counts_from_thread) {
        assembly_put(out, 1, PREFIX_FS);
        put_operation(out, true, 0x2b, scratch, at_register(NO_REGISTER, 0), false);
    }
    if (check->zone || setup->shadow == SHADOW_WINDOW) {
        compare_with_range(out, check, setup, scratch);
        return check->zone_passes ? CONDITION_NOT_BELOW : CONDITION_BELOW;
    }
    divide_by_granule(out, scratch);
    test_shadow(out, at_register(scratch, X86_SHADOW_OFFSET), check->access->size);
    return CONDITION_NOT_EQUAL;
}

void x86_emit_check(struct assembly *out, const struct check *check,
                    const struct check_setup *setup, uint64_t stub)
{
    uint8_t scratch = dead_register(check->live);
    unsigned condition = CONDITION_NOT_EQUAL;
    stub += check->zone ? x86_stub_size(setup) - STUB_SIZE : 0;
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
    if (scratch == NO_REGISTER && check->has_free_slot) {
        put_operation(out, true, 0x89, RAX, at_register(RSP, -RED_ZONE), false);
        condition = test_address(out, check, setup, RAX, 0);
        put_operation(out, true, 0x8b, RAX, at_register(RSP, -RED_ZONE), false);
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
    } else if (check->leader && setup->shadow == SHADOW_FIXED) {
        int64_t granules = (check->displacement - check->leader->displacement) / SHADOW_GRANULE;
        test_shadow(out, at_register(scratch, X86_SHADOW_OFFSET + granules), check->access->size);
    } else {
        condition = test_address(out, check, setup, scratch, 0);
        out->clobbers = register_bit(scratch);
    }
    x86_put_branch(out, condition, stub);
}

/* Leaves the map's word in `scratch`. Returns the end of the short branch that is taken when the
 * target lies outside the map. The target's own register serves as the base, since
 * target + 5 * (last - target) is last + 4 * (last - target). */
static unsigned load_distance(struct assembly *out, const struct lookup *lookup, uint8_t scratch)
{
    const int64_t to_map = (int64_t)(lookup->map - lookup->last);
    put_on_global(out, 0x8d, scratch, lookup->last);
    put_on_register(out, 0x29, lookup->target, scratch);
    put_on_register(out, 0x81, 7, scratch);
    assembly_put(out, 4, lookup->count);
    assembly_put(out, 2, 0x70 | CONDITION_NOT_BELOW);
    const unsigned miss = out->size;
    put_operation(out, true, 0x8d, scratch, (struct operand){scratch, scratch, 4, 0}, false);
    put_operation(out, true, 0x63, scratch, (struct operand){lookup->target, scratch, 1, to_map},
                  true);
    out->out_of_range |= to_map != (int32_t)to_map;
    return miss;
}

static void land_short_branch(struct assembly *out, unsigned branch_end)
{
    out->bytes[branch_end - 1] = (uint8_t)(out->size - branch_end);
}

static void look_up_in_dead_register(struct assembly *out, const struct lookup *lookup,
                                     uint8_t scratch, bool is_untracked)
{
    const unsigned miss = load_distance(out, lookup, scratch);
    put_on_register(out, 0x01, lookup->target, scratch);
    if (is_untracked)
        assembly_put(out, 1, PREFIX_NOTRACK);
    if (high_bit(scratch))
        assembly_put(out, 1, 0x41);
    assembly_put(out, 2, 0xe0ff | (scratch & 7U) << 8);
    land_short_branch(out, miss);
    out->clobbers = register_bit(scratch);
}

static void look_up_in_red_zone(struct assembly *out, const struct lookup *lookup, uint8_t scratch,
                                bool is_untracked)
{
    const struct operand saved = at_register(RSP, -RED_ZONE), copy = at_register(RSP, 8 - RED_ZONE);
    put_operation(out, true, 0x89, scratch, saved, false);
    const unsigned miss = load_distance(out, lookup, scratch);
    put_on_register(out, 0x01, lookup->target, scratch);
    put_operation(out, true, 0x89, scratch, copy, false);
    put_operation(out, true, 0x8b, scratch, saved, false);
    if (is_untracked)
        assembly_put(out, 1, PREFIX_NOTRACK);
    put_operation(out, false, 0xff, 4, copy, false);
    land_short_branch(out, miss);
    put_operation(out, true, 0x8b, scratch, saved, false);
}

/* A signal may overwrite what lies below the red zone, so the jump cannot go through that. */
static void look_up_in_target(struct assembly *out, const struct lookup *lookup, uint8_t scratch)
{
    move_stack(out, -RED_ZONE);
    assembly_stack_at(out, RED_ZONE);
    assembly_put(out, 2, 0x5041 | (scratch & 7U) << 8);
    assembly_stack_at(out, RED_ZONE + 8);
    if (lookup->live & X86_FLAGS) {
        assembly_put(out, 1, OPCODE_PUSHF);
        assembly_stack_at(out, RED_ZONE + 16);
    }
    const unsigned miss = load_distance(out, lookup, scratch);
    put_on_register(out, 0x01, scratch, lookup->target);
    land_short_branch(out, miss);
    if (lookup->live & X86_FLAGS) {
        assembly_put(out, 1, OPCODE_POPF);
        assembly_stack_at(out, RED_ZONE + 8);
    }
    assembly_put(out, 2, 0x5841 | (scratch & 7U) << 8);
    assembly_stack_at(out, RED_ZONE);
    move_stack(out, RED_ZONE);
    assembly_stack_at(out, 0);
}

void x86_emit_lookup(struct assembly *out, const struct lookup *lookup, const uint8_t *jump)
{
    const uint8_t dead = dead_register(lookup->live), borrowed = lookup->target == R11 ? R10 : R11;
    if (lookup->changes_target)
        look_up_in_target(out, lookup, borrowed);
    else if (dead != NO_REGISTER)
        look_up_in_dead_register(out, lookup, dead, jump[0] == PREFIX_NOTRACK);
    else
        look_up_in_red_zone(out, lookup, borrowed, jump[0] == PREFIX_NOTRACK);
}

unsigned x86_stub_size(const struct check_setup *setup)
{
    return setup->shadow == SHADOW_WINDOW ? 2 * STUB_SIZE : STUB_SIZE;
}

/* Most accesses inside the window are fine, and are sent back before any register is saved. */
static void emit_window_test(struct assembly *out, const struct check *check,
                             const struct check_setup *setup)
{
    uint8_t scratch = dead_register(check->live), start = out->size;
    if (check->test_size && !check->zone && !check->loop && has_inline_test(check) &&
        scratch != NO_REGISTER) {
        divide_by_granule(out, scratch);
        put_on_global(out, 0x03, scratch, setup->window + offsetof(struct runtime_window, shadow));
        test_shadow(out, at_register(scratch, 0), check->test_size);
        x86_put_branch(out, CONDITION_EQUAL, check->test_end);
    }
    x86_emit_padding(out, STUB_SIZE - (unsigned)(out->size - start));
}

void x86_emit_stub(struct assembly *out, const struct check *check, const struct check_setup *setup,
                   uint64_t resume, uint64_t site)
{
    if (setup->shadow == SHADOW_WINDOW)
        emit_window_test(out, check, setup);
    move_stack(out, -RED_ZONE);
    assembly_put(out, 1, 0x50 | RDI);
    if (ROUTINE_HAS_ADDRESS(check->routine))
        load_address(out, check, RDI, RED_ZONE + 8, true);
    else
        x86_emit_padding(out, 8);
    assembly_put(out, 1, 0xe8);
    x86_put_distance(out, 4, setup->handler); /* Restores rdi and the stack pointer. */
    x86_emit_branch(out, NULL, NULL, resume, false);
    assembly_put(out, 4, site + 1 - assembly_here(out));
    assembly_put(out, 4, check_request(check));
}

static void put_expression(struct buffer *out, const uint8_t *bytes, size_t size)
{
    buffer_uleb(out, size);
    buffer_append(out, bytes, size);
}

/* One rule serves every stub, as for a PLT: it works from the low bits of the program counter.
 * The access then appears to have called its stub, so a trace needs no table per stub. */
void x86_describe_stubs(struct buffer *out, const struct check_setup *setup)
{
    enum {
        DWARF_RSP = 7,
        DWARF_RIP = 16
    };
    const uint8_t mask = (uint8_t)(x86_stub_size(setup) - 1),
                  skip = (uint8_t)(mask + 1 - STUB_SIZE);
#define OFFSET DW_OP_breg0 + DWARF_RIP, 0, DW_OP_const1u, mask, DW_OP_and
#define PAST(place) OFFSET, DW_OP_const1u, (uint8_t)(skip + (place)), DW_OP_ge
    /* An unwinder that comes from the handler sees the jump's address with the stack already
     * restored, which is what the handler's own rule says. */
    // clang-format off
    const uint8_t frame[] = {
        DW_OP_breg0 + DWARF_RSP, 0,
        PAST(STUB_PUSH_RDI), DW_OP_lit7, DW_OP_shl, DW_OP_plus,
        PAST(STUB_LEA), DW_OP_lit3, DW_OP_shl, DW_OP_plus,
        PAST(STUB_JUMP), DW_OP_const1u, RED_ZONE + 8, DW_OP_mul, DW_OP_minus,
    };
    const uint8_t return_address[] = {
        /* The address of the site field, plus its signed value. */
        DW_OP_breg0 + DWARF_RIP, 0, DW_OP_const1u, mask, DW_OP_or,
        DW_OP_lit0 + (STUB_SIZE - 1 - STUB_SITE), DW_OP_minus,
        DW_OP_dup, DW_OP_deref_size, 4,
        DW_OP_const1u, 32, DW_OP_shl, DW_OP_const1u, 32, DW_OP_shra, DW_OP_plus,
    };
    // clang-format on
#undef PAST
#undef OFFSET
    buffer_uint(out, 1, DW_CFA_def_cfa_expression);
    put_expression(out, frame, sizeof frame);
    buffer_uint(out, 1, DW_CFA_val_expression);
    buffer_uleb(out, DWARF_RIP);
    put_expression(out, return_address, sizeof return_address);
}
