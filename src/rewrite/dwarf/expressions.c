/* The addresses in DWARF expressions. libdw's reader cannot tell where the bytes of a list's
 * expression lie, and refuses the whole of one for an operation that it does not know. */
#include <dwarf.h>

#include "rewrite/dwarf/job.h"

/* The operands of each operation that has some: a fixed size in bytes, `o` for an offset, `l` for
 * a LEB128 number, and `b` or `B` for a block whose size is such a number or one byte. An entry
 * value's block is more operations, and is read as such. */
static const char *const operands[UINT8_MAX + 1] = {
    [DW_OP_addr] = "8",
    [DW_OP_addrx] = "l",
    [DW_OP_GNU_addr_index] = "l",
    [DW_OP_const1u] = "1",
    [DW_OP_const1s] = "1",
    [DW_OP_const2u] = "2",
    [DW_OP_const2s] = "2",
    [DW_OP_const4u] = "4",
    [DW_OP_const4s] = "4",
    [DW_OP_const8u] = "8",
    [DW_OP_const8s] = "8",
    [DW_OP_constu] = "l",
    [DW_OP_consts] = "l",
    [DW_OP_pick] = "1",
    [DW_OP_plus_uconst] = "l",
    [DW_OP_bra] = "2",
    [DW_OP_skip] = "2",
    [DW_OP_regx] = "l",
    [DW_OP_fbreg] = "l",
    [DW_OP_bregx] = "ll",
    [DW_OP_piece] = "l",
    [DW_OP_deref_size] = "1",
    [DW_OP_xderef_size] = "1",
    [DW_OP_call2] = "2",
    [DW_OP_call4] = "4",
    [DW_OP_call_ref] = "o",
    [DW_OP_bit_piece] = "ll",
    [DW_OP_implicit_value] = "b",
    [DW_OP_implicit_pointer] = "ol",
    [DW_OP_constx] = "l",
    [DW_OP_entry_value] = "l",
    [DW_OP_const_type] = "lB",
    [DW_OP_regval_type] = "ll",
    [DW_OP_deref_type] = "1l",
    [DW_OP_xderef_type] = "1l",
    [DW_OP_convert] = "l",
    [DW_OP_reinterpret] = "l",
    [DW_OP_GNU_implicit_pointer] = "ol",
    [DW_OP_GNU_entry_value] = "l",
    [DW_OP_GNU_const_type] = "lB",
    [DW_OP_GNU_regval_type] = "ll",
    [DW_OP_GNU_deref_type] = "1l",
    [DW_OP_GNU_convert] = "l",
    [DW_OP_GNU_reinterpret] = "l",
    [DW_OP_GNU_parameter_ref] = "4",
    [DW_OP_GNU_const_index] = "l",
    [DW_OP_GNU_variable_value] = "o",
};

static void skip_operands(struct cursor *in, unsigned operation, unsigned offset_size)
{
    const char *next =
        operation >= DW_OP_breg0 && operation <= DW_OP_breg31 ? "l" : operands[operation];
    for (; next && *next; next++) {
        if (*next == 'l')
            cursor_uleb(in);
        else if (*next == 'b' || *next == 'B')
            cursor_take(in, *next == 'b' ? cursor_uleb(in) : cursor_uint(in, 1));
        else
            cursor_take(in, *next == 'o' ? offset_size : (unsigned)(*next - '0'));
    }
}

static bool is_thread_offset(struct cursor rest)
{
    uint64_t next = cursor_uint(&rest, 1);
    return next == DW_OP_form_tls_address || next == DW_OP_GNU_push_tls_address;
}

static unsigned reference_size(const struct debug_job *job)
{
    return job->unit.version == 2 ? ADDRESS_SIZE : job->unit.offset_size;
}

regset expression_registers(const struct debug_job *job, struct cursor in)
{
    const struct arch *arch = job->plan->program->arch;
    regset used = 0;
    while (in.at < in.size) {
        unsigned operation = in.bytes[in.at++];
        struct cursor operand = in;
        if (operation >= DW_OP_reg0 && operation <= DW_OP_breg31)
            used |= arch->dwarf_register((operation - DW_OP_reg0) % (DW_OP_breg0 - DW_OP_reg0));
        else if (operation == DW_OP_regx || operation == DW_OP_bregx ||
                 operation == DW_OP_regval_type || operation == DW_OP_GNU_regval_type)
            used |= arch->dwarf_register(cursor_uleb(&operand));
        if (operation == DW_OP_entry_value || operation == DW_OP_GNU_entry_value)
            cursor_take(&in, cursor_uleb(&in));
        else
            skip_operands(&in, operation, reference_size(job));
    }
    return used;
}

/* A function's address stays as it is, like every pointer to it. */
uint64_t translate_expression(struct debug_job *job, uint8_t *copy, uint64_t size)
{
    for (struct cursor in = {.bytes = copy, .size = size}; in.at < size;) {
        uint64_t start = in.at;
        unsigned operation = copy[in.at++];
        bool is_indexed = operation == DW_OP_addrx || operation == DW_OP_GNU_addr_index;
        if (operation != DW_OP_addr && !is_indexed) {
            skip_operands(&in, operation, reference_size(job));
            continue;
        }
        uint64_t operand = is_indexed ? cursor_uleb(&in) : cursor_uint(&in, ADDRESS_SIZE);
        if (in.overrun || is_thread_offset(in))
            continue;
        uint64_t old = is_indexed ? indexed_address(job, operand) : operand;
        uint64_t address = plan_new_address(job->plan, old);
        if (address != old && is_indexed)
            store_indexed_address(job, operand, address);
        else if (address != old)
            store_le(copy + start + 1, ADDRESS_SIZE, address);
        if (!start && in.at == size)
            return old;
    }
    return 0;
}
