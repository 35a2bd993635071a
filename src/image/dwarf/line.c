#include "image/dwarf/line.h"

#include <dwarf.h>

#include "image/dwarf/info.h"

bool line_table_next(struct cursor *in, struct line_table *table)
{
    *table = (struct line_table){.offset = in->at};
    struct cursor header = debug_take_unit(in, &table->offset_size);
    table->content = header.at;
    uint64_t version = cursor_uint(&header, 2);
    cursor_take(&header, version >= 5 ? 2 : 0); /* The sizes of an address and a segment. */
    uint64_t length = cursor_uint(&header, table->offset_size);
    table->program = header;
    cursor_take(&table->program, length);
    header.size = table->program.at;

    table->instruction_size = (uint8_t)cursor_uint(&header, 1);
    cursor_take(&header, version >= 4); /* Operations in an instruction, for VLIW machines. */
    table->state = table->initial = (struct line_row){
        .file = 1, .line = 1, .flags = cursor_uint(&header, 1) ? ROW_STATEMENT : 0};
    table->line_base = (int8_t)cursor_uint(&header, 1);
    table->line_range = (uint8_t)cursor_uint(&header, 1);
    table->opcode_base = (uint8_t)cursor_uint(&header, 1);
    table->operand_counts = cursor_take(&header, table->opcode_base - 1U);
    return version >= 2 && version <= 5 && !header.overrun && !table->program.overrun &&
           table->instruction_size && table->line_range &&
           table->opcode_base > DW_LNS_fixed_advance_pc;
}

/* These return whether the instruction appends a row. */
static bool run_extended(struct line_table *table)
{
    uint64_t size = cursor_uleb(&table->program);
    struct cursor in = {.bytes = cursor_take(&table->program, size), .size = size};
    switch (cursor_uint(&in, 1)) {
    case DW_LNE_end_sequence:
        table->state.flags |= ROW_END_SEQUENCE;
        return true;
    case DW_LNE_set_address:
        table->state.address = cursor_uint(&in, sizeof(uint64_t));
        break;
    case DW_LNE_set_discriminator:
        table->state.discriminator = (uint32_t)cursor_uleb(&in);
        break;
    default:
        break;
    }
    return false;
}

static bool run_standard(struct line_table *table, unsigned opcode)
{
    struct cursor *in = &table->program;
    struct line_row *state = &table->state;
    switch (opcode) {
    case DW_LNS_copy:
        return true;
    case DW_LNS_advance_pc:
        state->address += cursor_uleb(in) * table->instruction_size;
        break;
    case DW_LNS_advance_line:
        state->line += (uint32_t)cursor_sleb(in);
        break;
    case DW_LNS_set_file:
        state->file = (uint32_t)cursor_uleb(in);
        break;
    case DW_LNS_set_column:
        state->column = (uint32_t)cursor_uleb(in);
        break;
    case DW_LNS_negate_stmt:
        state->flags ^= ROW_STATEMENT;
        break;
    case DW_LNS_set_basic_block:
        state->flags |= ROW_BASIC_BLOCK;
        break;
    case DW_LNS_const_add_pc:
        state->address += (uint64_t)(UINT8_MAX - table->opcode_base) / table->line_range *
                          table->instruction_size;
        break;
    case DW_LNS_fixed_advance_pc:
        state->address += cursor_uint(in, 2);
        break;
    case DW_LNS_set_prologue_end:
        state->flags |= ROW_PROLOGUE_END;
        break;
    case DW_LNS_set_epilogue_begin:
        state->flags |= ROW_EPILOGUE_BEGIN;
        break;
    case DW_LNS_set_isa:
        state->isa = (uint32_t)cursor_uleb(in);
        break;
    default:
        for (unsigned i = 0; i < table->operand_counts[opcode - 1]; i++)
            cursor_uleb(in);
    }
    return false;
}

static bool run_special(struct line_table *table, unsigned opcode)
{
    unsigned adjusted = opcode - table->opcode_base;
    table->state.address += (uint64_t)(adjusted / table->line_range) * table->instruction_size;
    table->state.line += (uint32_t)table->line_base + adjusted % table->line_range;
    return true;
}

bool line_row_next(struct line_table *table, struct line_row *row)
{
    struct cursor *in = &table->program;
    while (in->at < in->size) {
        unsigned opcode = in->bytes[in->at++];
        if (!(opcode >= table->opcode_base ? run_special(table, opcode)
              : opcode                     ? run_standard(table, opcode)
                                           : run_extended(table)))
            continue;
        *row = table->state;
        table->state.flags &= ROW_STATEMENT;
        table->state.discriminator = 0;
        if (row->flags & ROW_END_SEQUENCE)
            table->state = table->initial;
        return true;
    }
    return false;
}
