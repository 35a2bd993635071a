/* Line number programs, by section 6.2 of DWARF 5. libdw gives a table's rows only sorted by
 * address, which mixes the sequences of live and discarded code; these come in their own order. */
#ifndef IMAGE_DWARF_LINE_H
#define IMAGE_DWARF_LINE_H

#include "support/bytes.h"

enum row_flag {
    ROW_STATEMENT = 1 << 0,
    ROW_BASIC_BLOCK = 1 << 1,
    ROW_PROLOGUE_END = 1 << 2,
    ROW_EPILOGUE_BEGIN = 1 << 3,
    ROW_END_SEQUENCE = 1 << 4,
};

struct line_row {
    uint64_t address;
    uint32_t file, line, column, discriminator, isa;
    uint32_t flags; /* enum row_flag */
};

struct line_table {
    uint64_t offset;  /* In the section. */
    uint64_t content; /* The offset after its length. */
    struct cursor program;
    const uint8_t *operand_counts; /* By standard opcode, from 1. */
    uint8_t offset_size, instruction_size, line_range, opcode_base;
    int8_t line_base;
    struct line_row initial, state;
};

/* Reads a header and moves past its table. Returns false for damage. */
bool line_table_next(struct cursor *in, struct line_table *table);
/* Returns false at the end, and sets program.overrun as well for damage. */
bool line_row_next(struct line_table *table, struct line_row *row);

#endif
