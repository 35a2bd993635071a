/* The addresses and registers in DWARF expressions. */
#include <dwarf.h>

#include "image/dwarf/operands.h"
#include "rewrite/dwarf/job.h"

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
