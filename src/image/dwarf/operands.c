#include "image/dwarf/operands.h"

#include <dwarf.h>

/* An entry value's block is more operations, and is read as such. */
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

void skip_fields(struct cursor *in, const char *fields, unsigned offset_size)
{
    for (const char *next = fields; next && *next; next++) {
        if (*next == 'l')
            cursor_uleb(in);
        else if (*next == 'b' || *next == 'B')
            cursor_take(in, *next == 'b' ? cursor_uleb(in) : cursor_uint(in, 1));
        else
            cursor_take(in, *next == 'o' ? offset_size : (unsigned)(*next - '0'));
    }
}

void skip_operands(struct cursor *in, unsigned operation, unsigned offset_size)
{
    bool is_based = operation >= DW_OP_breg0 && operation <= DW_OP_breg31;
    skip_fields(in, is_based ? "l" : operands[operation], offset_size);
}
