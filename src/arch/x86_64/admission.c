/* What the stub of a counted loop calls on x86-64. It opens the gate if every access stays in the
 * zone that the runtime last found for it, and goes on to the runtime if not. It tests what
 * runtime/loops.c does in is_known_valid() and is_watched(), with no need to save registers.
 *
 * Only rdi and the flags are free. The stub has pushed the program's rdi. */
#include <dwarf.h>

#include "arch/x86_64/encode.h"

enum {
    /* From the stack pointer. */
    SAVED_RDI = 8,
    PROGRAM_STACK = SAVED_RDI + 8 + RED_ZONE,
    LAST_TRIP = -8, /* At least the number of the last trip, from 0. */
    EXTENT = -16,   /* From the lowest address of the access in hand to its last byte. */

    OPCODE_ADD = 0x03,
    OPCODE_SUB = 0x2b,
    OPCODE_CMP = 0x3b,
};

struct admission {
    struct assembly code;
    struct buffer *section;
    uint64_t runtime; /* Where it gives up. */
};

static void flush(struct admission *a)
{
    buffer_append(a->section, a->code.bytes, a->code.size);
    assembly_start(&a->code, assembly_here(&a->code));
}

static void put_on_stack(struct assembly *out, uint8_t opcode, int offset)
{
    put_operation(out, true, opcode, RDI, at_register(RSP, offset), false);
}

static void put_on_program_register(struct assembly *out, uint8_t opcode, uint8_t number)
{
    if (number == RDI)
        put_on_stack(out, opcode, SAVED_RDI);
    else
        put_on_register(out, opcode, RDI, number);
}

static void put_with_constant(struct assembly *out, uint8_t extension, int64_t constant)
{
    put_on_register(out, 0x81, extension, RDI);
    assembly_put(out, 4, (uint64_t)constant);
}

static void add_constant(struct assembly *out, int64_t constant)
{
    if (constant)
        put_with_constant(out, 0, constant);
}

static void give_up_above(struct admission *a, int64_t limit)
{
    put_with_constant(&a->code, 7, limit);
    x86_put_branch(&a->code, CONDITION_ABOVE, a->runtime);
}

/* Modulo 2^32, by Newton's method. */
static uint32_t inverse_of(uint32_t odd)
{
    uint32_t inverse = odd;
    for (int i = 0; i < 4; i++)
        inverse *= 2 - odd * inverse;
    return inverse;
}

static void find_last_trip(struct admission *a, const struct runtime_loop *loop)
{
    struct assembly *out = &a->code;
    const uint32_t step = (uint32_t)(loop->step < 0 ? -loop->step : loop->step);
    if (loop->limit == LOOP_NO_REGISTER)
        assembly_put(out, 2, 0xff31); /* xor %edi, %edi */
    else
        put_on_program_register(out, OPCODE_LOAD, loop->limit);
    put_on_program_register(out, OPCODE_SUB, loop->counter);
    add_constant(out, loop->constant);
    add_constant(out, -loop->lead);
    if (loop->step < 0)
        put_on_register(out, 0xf7, 3, RDI); /* neg */
    if (loop->is_narrow)
        assembly_put(out, 2, 0xff89); /* mov %edi, %edi */
    give_up_above(a, LOOP_LONGEST_RANGE);
    if (loop->ending == LOOP_AT_LIMIT) {
        /* This divides a multiple of the step, and makes any other distance larger. */
        const unsigned twos = (unsigned)__builtin_ctz(step);
        assembly_put(out, 6, 0xff69 | (uint64_t)inverse_of(step >> twos) << 16); /* imul */
        assembly_put(out, 3, 0xcfc1 | twos << 16);                               /* ror */
        give_up_above(a, LOOP_LONGEST_RANGE / step);
    } else {
        add_constant(out, step - (loop->ending == LOOP_FROM_LIMIT));
        assembly_put(out, 3, 0xefc1 | (31U - (unsigned)__builtin_clz(step)) << 16); /* shr */
    }
    put_on_stack(out, OPCODE_STORE, LAST_TRIP);
}

static void find_extent(struct assembly *out, const struct runtime_loop_access *access)
{
    put_on_stack(out, 0x69, LAST_TRIP); /* imul */
    assembly_put(out, 4, (uint64_t)(access->stride < 0 ? -access->stride : access->stride));
    add_constant(out, access->reach);
    put_on_stack(out, OPCODE_STORE, EXTENT);
}

static uint8_t unnumbered(uint8_t number)
{
    return number == LOOP_NO_REGISTER ? NO_REGISTER : number;
}

/* Leaves the distance from a zone's start to the lowest address, with the borrow in the flags. */
static void measure_from(struct assembly *out, const struct runtime_loop_access *access,
                         uint64_t zone)
{
    if (access->base == RDI || access->index == RDI)
        put_on_stack(out, OPCODE_LOAD, SAVED_RDI);
    put_operation(out, true, 0x8d, RDI,
                  (struct operand){unnumbered(access->base), unnumbered(access->index),
                                   access->scale, access->displacement},
                  false);
    if (access->stride < 0) {
        add_constant(out, access->reach);
        put_on_stack(out, OPCODE_SUB, EXTENT);
    }
    put_on_global(out, OPCODE_SUB, RDI, zone + offsetof(struct runtime_zone, start));
}

static void require_inside(struct admission *a, const struct runtime_loop_access *access,
                           uint64_t zone)
{
    measure_from(&a->code, access, zone);
    x86_put_branch(&a->code, CONDITION_BELOW, a->runtime);
    put_on_stack(&a->code, OPCODE_ADD, EXTENT);
    put_on_global(&a->code, OPCODE_CMP, RDI, zone + offsetof(struct runtime_zone, size));
    x86_put_branch(&a->code, CONDITION_NOT_BELOW, a->runtime);
    flush(a);
}

static void require_outside(struct admission *a, const struct runtime_loop_access *access,
                            uint64_t zone)
{
    measure_from(&a->code, access, zone);
    put_on_global(&a->code, OPCODE_CMP, RDI, zone + offsetof(struct runtime_zone, size));
    x86_put_branch(&a->code, CONDITION_BELOW, a->runtime);
    put_on_stack(&a->code, OPCODE_ADD, EXTENT);
    x86_put_branch(&a->code, CONDITION_BELOW, a->runtime);
    flush(a);
}

uint64_t x86_emit_admission(struct buffer *section, uint64_t address,
                            const struct runtime_loop *loop, uint64_t record,
                            const struct check_setup *setup)
{
    const struct runtime_loop_access *accesses = (const struct runtime_loop_access *)(loop + 1);
    struct admission a = {.code.address = address, .section = section, .runtime = address};
    put_on_global(&a.code, 0x8d, RDI, record);
    x86_emit_branch(&a.code, NULL, NULL, setup->handler, false);
    const uint64_t entry = assembly_here(&a.code);
    find_last_trip(&a, loop);
    flush(&a);
    for (const struct runtime_loop_access *access = accesses;
         access < accesses + loop->access_count; access++) {
        if (access == accesses || access->stride != access[-1].stride ||
            access->reach != access[-1].reach)
            find_extent(&a.code, access);
        require_inside(&a, access, setup->state + (uint64_t)access->valid);
        if (access->tests & LOOP_TESTS_POINTER)
            require_outside(&a, access, setup->zones + access->bounds * sizeof(struct bounds_zone));
    }
    put_operation(&a.code, false, 0xc6, 0, at_register(RSP, PROGRAM_STACK - LOOP_FLAG_DEPTH),
                  false);
    assembly_put(&a.code, 1, 1); /* movb $1 */
    put_on_stack(&a.code, OPCODE_LOAD, SAVED_RDI);
    assembly_put(&a.code, 3, 0xc2 | (PROGRAM_STACK - 8) << 8); /* ret */
    flush(&a);
    return entry;
}

/* The rule at the runtime's own entry. The CIE's factor for offsets is -8. */
void x86_describe_admissions(struct buffer *out)
{
    buffer_append(out, (const uint8_t[]){DW_CFA_def_cfa, DWARF_RSP}, 2);
    buffer_uleb(out, PROGRAM_STACK);
    buffer_append(out,
                  (const uint8_t[]){DW_CFA_offset | DWARF_RIP, PROGRAM_STACK / 8,
                                    DW_CFA_offset | DWARF_RDI, (PROGRAM_STACK - SAVED_RDI) / 8},
                  4);
}
