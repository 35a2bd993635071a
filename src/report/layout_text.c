/* A layout as text. */
#include <inttypes.h>

#include "report/layouts.h"
#include "report/table.h"

static const struct column range_columns[] = {
    {.title = "NAME", .elastic = true},
    {.title = "ADDRESS", .right = true},
    {.title = "FILE", .right = true},
    {.title = "MEMORY", .right = true},
    {.title = "ALIGN", .right = true, .spare = 2},
    {.title = "PERM", .spare = 1},
    {.title = "XXH3", .spare = 3},
    {0},
};

static const char *hash_words(struct context *ctx, uint64_t hash)
{
    return context_format(ctx, "%016" PRIx64, hash);
}

static void add_range(struct table *table, const struct layout_range *range)
{
    struct context *ctx = table->ctx;
    table_cell(table, TINT_NONE, words_in_slice(ctx, range->slice, range->name));
    table_cell(table, TINT_NONE,
               range->address || range->memory_size ? words_address(ctx, range->address) : "-");
    table_cell(table, TINT_NONE, words_number(ctx, range->file_size));
    table_cell(table, TINT_NONE, words_number(ctx, range->memory_size));
    table_cell(table, TINT_NONE, words_number(ctx, range->align));
    table_cell(table, TINT_NONE, range->permissions);
    table_cell(table, TINT_DIM, range->file_size ? hash_words(ctx, range->hash) : "-");
}

static void write_ranges(struct buffer *out, const struct layout *layout,
                         const struct text_style *style)
{
    struct table segments = {.ctx = out->ctx, .columns = range_columns}, sections = segments;
    EACH(const struct layout_range, segment, &layout->segments)
        add_range(&segments, segment);
    EACH(const struct layout_section, section, &layout->sections)
        add_range(&sections, &section->range);
    table_write_titled(out, "Segments", &segments, style);
    table_write_titled(out, "Sections", &sections, style);
}

static void write_records(struct buffer *out, const struct layout *layout,
                          const struct text_style *style)
{
    static const struct column columns[] = {
        {.title = "SECTION", .elastic = true},
        {.title = "HOLDS", .elastic = true, .spare = 2},
        {.title = "COUNT", .right = true},
        {.title = "SIZE", .right = true},
        {.title = "STRIDE", .right = true},
        {.title = "STATE", .spare = 1},
        {0},
    };
    struct context *ctx = out->ctx;
    struct table table = {.ctx = ctx, .columns = columns};
    EACH(const struct layout_section, section, &layout->sections) {
        const struct layout_records *records = &section->records;
        if (!records->kind)
            continue;
        bool packed = layout_records_packed(records);
        table_cell(&table, TINT_NONE,
                   words_in_slice(ctx, section->range.slice, section->range.name));
        table_cell(&table, TINT_NONE, records->kind);
        table_cell(&table, TINT_NONE, words_number(ctx, records->count));
        table_cell(&table, TINT_NONE, words_number(ctx, records->size));
        table_cell(&table, packed ? TINT_NONE : TINT_RED, words_stride(ctx, records));
        table_cell(&table, packed ? TINT_GREEN : TINT_RED, packed ? "packed" : "padded");
    }
    table_write_titled(out, "Records", &table, style);
}

static void write_devices(struct buffer *out, const struct layout *layout,
                          const struct text_style *style)
{
    static const struct column columns[] = {
        {.title = "TARGET", .elastic = true}, {.title = "SECTION", .elastic = true, .spare = 3},
        {.title = "KIND", .spare = 1},        {.title = "SIZE", .right = true},
        {.title = "XXH3", .spare = 2},        {0},
    };
    struct context *ctx = out->ctx;
    struct table table = {.ctx = ctx, .columns = columns};
    EACH(const struct layout_device, device, &layout->devices) {
        table_cell(&table, TINT_NONE, device->target);
        table_cell(&table, TINT_NONE,
                   device->section ? words_in_slice(ctx, device->slice, device->section) : "");
        table_cell(&table, TINT_NONE, device->kind);
        table_cell(&table, TINT_NONE, words_number(ctx, device->size));
        table_cell(&table, TINT_DIM, hash_words(ctx, device->hash));
    }
    table_write_titled(out, "Device images", &table, style);
}

static void write_globals(struct buffer *out, const struct layout *layout,
                          const struct text_style *style)
{
    static const struct column columns[] = {
        {.title = "NAME", .elastic = true},
        {.title = "SECTION", .elastic = true, .spare = 3},
        {.title = "ADDRESS", .right = true},
        {.title = "SIZE", .right = true},
        {.title = "PADDING", .right = true, .spare = 2},
        {.title = "REDZONE", .right = true},
        {.title = "BY", .spare = 1},
        {.title = "PLACEMENT", .spare = 1},
        {.title = "BOUNDS", .spare = 1},
        {0},
    };
    struct context *ctx = out->ctx;
    struct table table = {.ctx = ctx, .columns = columns};
    size_t guarded = 0;
    EACH(const struct layout_global, global, &layout->globals) {
        guarded += global->redzone_by != NULL;
        table_cell(&table, TINT_NONE, words_global(ctx, global));
        table_cell(&table, TINT_NONE, layout->sections.at[global->section].range.name);
        table_cell(&table, TINT_NONE, words_address(ctx, global->address));
        table_cell(&table, TINT_NONE, words_number(ctx, global->size));
        table_cell(&table, TINT_DIM, global->padding ? words_number(ctx, global->padding) : "");
        table_cell(&table, TINT_YELLOW, words_redzone(ctx, global));
        table_cell(&table, TINT_NONE, global->redzone_by ? global->redzone_by : "");
        table_cell(&table, TINT_NONE, global->placement ? global->placement : "");
        table_cell(&table, TINT_NONE, global->bounds ? global->bounds : "");
    }
    buffer_uint(out, 1, '\n');
    write_line(out, style, TINT_BOLD,
               context_format(ctx, "Globals: %zu from %s, %zu with a redzone",
                              layout->globals.count, layout->globals_from, guarded));
    if (layout->literals)
        write_line(
            out, style, TINT_NONE,
            context_format(ctx, "Protected literals, not listed: %" PRIu64, layout->literals));
    table_write(out, &table, style);
}

void layout_text(struct buffer *out, const void *result, const struct text_style *style)
{
    const struct layout *layout = result;
    write_line(out, style, TINT_NONE, words_file(out->ctx, layout));
    write_ranges(out, layout, style);
    write_records(out, layout, style);
    write_devices(out, layout, style);
    if (layout->globals_from)
        write_globals(out, layout, style);
}
