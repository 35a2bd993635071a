/* Line tables keep their headers and get new programs. A sequence is cut wherever its code passes
 * from copies to functions that stay, or back. */
#include <dwarf.h>

#include "image/dwarf/line.h"
#include "rewrite/dwarf/job.h"

struct line_writer {
    struct buffer *out;
    struct code_map *map;
    const struct line_table *table;
    struct line_row state; /* With its address in the output. */
    uint64_t run_end;      /* Of the open sequence, in the input; 0 when none is open. */
};

static void put_extended(struct buffer *out, unsigned opcode, unsigned width, uint64_t operand)
{
    buffer_uint(out, 3, (1 + width) << 8 | opcode << 16);
    buffer_uint(out, width, operand);
}

static void put_change(struct buffer *out, unsigned opcode, uint32_t old, uint32_t now)
{
    if (old == now)
        return;
    buffer_uint(out, 1, opcode);
    buffer_uleb(out, now);
}

static void put_discriminator(struct buffer *out, uint32_t discriminator)
{
    unsigned width = 1;
    while ((uint64_t)discriminator >> 7 * width)
        width++;
    buffer_uint(out, 3, (1 + width) << 8 | DW_LNE_set_discriminator << 16);
    buffer_uleb(out, discriminator);
}

static void put_attributes(const struct line_writer *writer, const struct line_row *row)
{
    struct buffer *out = writer->out;
    put_change(out, DW_LNS_set_file, writer->state.file, row->file);
    put_change(out, DW_LNS_set_column, writer->state.column, row->column);
    put_change(out, DW_LNS_set_isa, writer->state.isa, row->isa);
    if (row->discriminator)
        put_discriminator(out, row->discriminator);
    if ((row->flags ^ writer->state.flags) & ROW_STATEMENT)
        buffer_uint(out, 1, DW_LNS_negate_stmt);
    if (row->flags & ROW_BASIC_BLOCK)
        buffer_uint(out, 1, DW_LNS_set_basic_block);
    if (row->flags & ROW_PROLOGUE_END)
        buffer_uint(out, 1, DW_LNS_set_prologue_end);
    if (row->flags & ROW_EPILOGUE_BEGIN)
        buffer_uint(out, 1, DW_LNS_set_epilogue_begin);
}

/* Returns the steps that are left to take, of which there are at most `spare`. */
static uint64_t put_address(struct line_writer *writer, uint64_t address, uint64_t spare)
{
    uint64_t distance = address - writer->state.address;
    uint64_t steps = distance / writer->table->instruction_size;
    if (!writer->run_end || address < writer->state.address ||
        distance % writer->table->instruction_size) {
        put_extended(writer->out, DW_LNE_set_address, ADDRESS_SIZE, address);
        return 0;
    }
    if (steps <= spare)
        return steps;
    buffer_uint(writer->out, 1, DW_LNS_advance_pc);
    buffer_uleb(writer->out, steps);
    return 0;
}

static void put_row(struct line_writer *writer, const struct line_row *row)
{
    const struct line_table *table = writer->table;
    const int64_t specials = MIN(table->line_range, UINT8_MAX + 1 - table->opcode_base);
    int64_t lines = (int64_t)row->line - writer->state.line;
    put_attributes(writer, row);
    if (lines && (lines < table->line_base || lines - table->line_base >= specials)) {
        buffer_uint(writer->out, 1, DW_LNS_advance_line);
        buffer_sleb(writer->out, lines);
        lines = 0;
    }
    if (lines >= table->line_base && lines - table->line_base < specials) {
        uint64_t opcode = (uint64_t)(table->opcode_base + lines - table->line_base);
        uint64_t steps =
            put_address(writer, row->address, (UINT8_MAX - opcode) / table->line_range);
        buffer_uint(writer->out, 1, opcode + steps * table->line_range);
    } else {
        put_address(writer, row->address, 0);
        buffer_uint(writer->out, 1, DW_LNS_copy);
    }
    writer->state = *row;
}

static void end_sequence(struct line_writer *writer, uint64_t address)
{
    if (!writer->run_end)
        return;
    uint64_t end = code_end(writer->map, MIN(address, writer->run_end));
    const struct span *span = code_span_at(writer->map, MIN(address, writer->run_end) - 1);
    bool is_empty = !span || span->run_end != writer->run_end || end < writer->state.address;
    put_address(writer, is_empty ? writer->state.address : end, 0);
    put_extended(writer->out, DW_LNE_end_sequence, 0, 0);
    writer->state = writer->table->initial;
    writer->run_end = 0;
}

/* The writer as it was before the rows of one address of the input. */
struct mark {
    struct line_writer writer;
    size_t size;
    uint64_t address;
};

/* A copy leaves out padding. gdb would prefer a statement that began there to the row after it. */
static void forget_rows_of_padding(struct line_writer *writer, struct mark *mark,
                                   const struct line_row *row, uint64_t address)
{
    if (writer->run_end && row->address == mark->address)
        return;
    if (writer->run_end && address == writer->state.address && !(row->flags & ROW_STATEMENT)) {
        *writer = mark->writer;
        writer->out->size = mark->size;
    }
    *mark = (struct mark){*writer, writer->out->size, row->address};
}

static void translate_program(struct debug_job *job, struct line_table *table)
{
    struct line_writer writer = {&job->out[DEBUG_LINE], &job->map, table, table->initial, 0};
    struct mark mark = {.writer = writer};
    bool is_first = true, is_discarded = false;
    for (struct line_row row; line_row_next(table, &row);) {
        const struct span *span = code_span_at(&job->map, row.address);
        is_discarded = is_first ? !span : is_discarded;
        is_first = row.flags & ROW_END_SEQUENCE;
        if (is_first || !span || span->run_end != writer.run_end)
            end_sequence(&writer, row.address);
        if (is_first || is_discarded || !span)
            continue;
        uint64_t address = code_start(&job->map, row.address);
        forget_rows_of_padding(&writer, &mark, &row, address);
        row.address = address;
        put_row(&writer, &row);
        writer.run_end = span->run_end;
    }
    end_sequence(&writer, 0);
    if (table->program.overrun)
        debug_damaged(job, "a line program is cut short");
}

static void translate_shard(struct debug_job *shard, uint64_t start, uint64_t end)
{
    struct buffer *out = &shard->out[DEBUG_LINE];
    *out = (struct buffer){.ctx = shard->scratch};
    memset(&shard->line_tables, 0, sizeof shard->line_tables);
    for (struct cursor in = shard->in.sections[DEBUG_LINE];
         in.at < MIN(in.size, end) && !shard->damage;) {
        struct line_table table;
        if (!line_table_next(&in, &table)) {
            debug_damaged(shard, "a line table has a bad header");
            break;
        }
        if (table.offset < start)
            continue;
        PUSH(shard->scratch, &shard->line_tables, (struct moved_table){table.offset, out->size});
        size_t content = begin_unit(out, table.offset_size);
        buffer_append(out, in.bytes + table.content, table.program.at - table.content);
        translate_program(shard, &table);
        end_unit(out, table.offset_size, content);
    }
}

static void merge_shard(struct debug_job *job, struct debug_job *shard)
{
    struct buffer *out = &job->out[DEBUG_LINE];
    EACH(const struct moved_table, table, &shard->line_tables)
        PUSH(job->scratch, &job->line_tables,
             (struct moved_table){table->from, out->size + table->to});
    buffer_append(out, shard->out[DEBUG_LINE].bytes, shard->out[DEBUG_LINE].size);
}

void translate_line_tables(struct debug_job *job)
{
    debug_translate_shards(job, &(struct debug_sharding){DEBUG_LINE, translate_shard, merge_shard});
}

uint64_t new_line_table(struct debug_job *job, uint64_t offset)
{
    size_t i = COUNT_BELOW(&job->line_tables, from, offset);
    if (i < job->line_tables.count && job->line_tables.at[i].from == offset)
        return job->line_tables.at[i].to;
    debug_damaged(job, "a unit's line table is missing");
    return 0;
}
