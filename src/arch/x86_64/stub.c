/* The stubs that call the runtime on x86-64, and how they and the detours unwind. */
#include <dwarf.h>

#include "arch/x86_64/encode.h"

enum {
    /* The parts of a stub, by offset. runtime/x86_64/entry.S knows them too. */
    STUB_PUSH_RDI = 5,
    STUB_LEA = 6,
    STUB_JUMP = 19,
    STUB_SITE = 24, /* 32 bits: from here to the access's return address. The request follows. */
};

void x86_emit_stub(struct assembly *out, const struct check *check, const struct check_setup *setup,
                   uint64_t resume, uint64_t site)
{
    move_stack(out, -RED_ZONE);
    assembly_put(out, 1, 0x50 | RDI);
    if (ROUTINE_HAS_ADDRESS(check->routine))
        x86_load_address(out, check, RDI, RED_ZONE + 8, true);
    else
        x86_emit_padding(out, 8);
    assembly_put(out, 1, 0xe8);
    /* The callee restores rdi and the stack pointer. */
    x86_put_distance(out, 4,
                     check->loop ? check->access->target + check->loop->admission : setup->handler);
    assembly_put(out, 1, 0xe9);
    x86_put_distance(out, 4, resume);
    assembly_put(out, 4, site + 1 - assembly_here(out));
    assembly_put(out, 4, check_request(check));
}

static void put_expression(struct buffer *out, const uint8_t *bytes, size_t size)
{
    buffer_uleb(out, size);
    buffer_append(out, bytes, size);
}

/* Each record of `size` bytes holds the distance to its access's return address at `field`. */
static void describe_return_address(struct buffer *out, unsigned size, unsigned field)
{
    // clang-format off
    const uint8_t return_address[] = {
        /* The address of the field, plus its signed value. */
        DW_OP_breg0 + DWARF_RIP, 0, DW_OP_const1u, (uint8_t)(size - 1), DW_OP_or,
        (uint8_t)(DW_OP_lit0 + (size - 1 - field)), DW_OP_minus,
        DW_OP_dup, DW_OP_deref_size, 4,
        DW_OP_const1u, 32, DW_OP_shl, DW_OP_const1u, 32, DW_OP_shra, DW_OP_plus,
    };
    // clang-format on
    buffer_uint(out, 1, DW_CFA_val_expression);
    buffer_uleb(out, DWARF_RIP);
    put_expression(out, return_address, sizeof return_address);
}

/* One rule serves every stub, as for a PLT: it works from the low bits of the program counter.
 * The access then appears to have called its stub, so a trace needs no table per stub. */
void x86_describe_stubs(struct buffer *out)
{
#define OFFSET DW_OP_breg0 + DWARF_RIP, 0, DW_OP_const1u, X86_STUB_SIZE - 1, DW_OP_and
#define PAST(place) OFFSET, DW_OP_const1u, (place), DW_OP_ge
    /* An unwinder that comes from the handler sees the jump's address with the stack already
     * restored, which is what the handler's own rule says. */
    // clang-format off
    const uint8_t frame[] = {
        DW_OP_breg0 + DWARF_RSP, 0,
        PAST(STUB_PUSH_RDI), DW_OP_lit7, DW_OP_shl, DW_OP_plus,
        PAST(STUB_LEA), DW_OP_lit3, DW_OP_shl, DW_OP_plus,
        PAST(STUB_JUMP), DW_OP_const1u, RED_ZONE + 8, DW_OP_mul, DW_OP_minus,
    };
    // clang-format on
#undef PAST
#undef OFFSET
    buffer_uint(out, 1, DW_CFA_def_cfa_expression);
    put_expression(out, frame, sizeof frame);
    describe_return_address(out, X86_STUB_SIZE, STUB_SITE);
}

void x86_describe_detours(struct buffer *out, const struct check_setup *setup)
{
    const unsigned size = x86_detour_size(setup);
    buffer_append(out, (const uint8_t[]){DW_CFA_def_cfa, DWARF_RSP, 0}, 3);
    describe_return_address(out, size, size - (unsigned)sizeof(int32_t));
}
