/* A diff as text: ABI breaks first, then what changed, then the sizes. */
#include <inttypes.h>

#include "report/layouts.h"
#include "report/table.h"
#include "support/text.h"

enum {
    MOST_ROWS = 50,
    MOST_OFFSETS = 8,
    RANKS = 5,
};

struct writer {
    struct context *ctx;
    struct buffer *out;
    const struct text_style *style;
    const struct diff *diff;
    size_t most_rows;
};

static void write_text(const struct writer *writer, enum tint tint, const char *text)
{
    write_line(writer->out, writer->style, tint, text);
}

static const char *range_name(struct context *ctx, const struct layout_range *range)
{
    return words_in_slice(ctx, range->slice, range->name);
}

static const char *offsets_words(struct context *ctx, const struct layout_records *records)
{
    struct buffer words = {.ctx = ctx};
    for (size_t i = 0; i < MIN(records->offsets.count, MOST_OFFSETS); i++)
        buffer_printf(&words, "%s%" PRIu64, i ? ", " : " at offsets ", records->offsets.at[i]);
    buffer_printf(&words, "%s", records->offsets.count > MOST_OFFSETS ? ", …" : "");
    return buffer_text(&words);
}

static void write_stride(const struct writer *writer, const struct stride_change *change)
{
    struct context *ctx = writer->ctx;
    const struct layout_records *new = &change->new->records;
    bool had_records = change->old && change->old->records.kind;
    write_text(writer, change->breaks_abi ? TINT_RED : TINT_GREEN,
               context_format(ctx, "%s: %s stride %s -> %s",
                              change->breaks_abi ? "ABI break" : "ABI restored",
                              range_name(ctx, &change->new->range),
                              had_records ? words_stride(ctx, &change->old->records) : "none",
                              words_stride(ctx, new)));
    write_text(writer, TINT_NONE,
               context_format(ctx, "  Now %s: %" PRIu64 " record%s (%s) of %" PRIu64 " bytes%s.",
                              layout_records_packed(new) ? "packed" : "padded", new->count,
                              text_plural(new->count), new->kind, new->size,
                              offsets_words(ctx, new)));
}

static const char *change_words(struct context *ctx, unsigned changes)
{
    struct buffer words = {.ctx = ctx};
    for (unsigned i = 0; i < CHANGE_KINDS; i++)
        if (changes >> i & 1)
            buffer_printf(&words, "%s%s", words.size ? ", " : "", change_name(i));
    return buffer_text(&words);
}

static void add_change(struct table *table, const struct pair *pair)
{
    enum tint tint = pair->old ? TINT_YELLOW : TINT_GREEN;
    if (pair->changes & (CHANGE_REMOVED | CHANGE_STRIDE))
        tint = TINT_RED;
    table_cell(table, tint, change_words(table->ctx, pair->changes));
}

/* "OLD -> NEW" for a value that changed, the one value for a lone side, else nothing. */
static void add_values(struct table *table, const struct pair *pair, const char *old,
                       const char *new)
{
    if (!pair->old || !pair->new)
        table_cell(table, TINT_NONE, new);
    else if (text_equal(old, new))
        table_cell(table, TINT_NONE, "");
    else
        table_cell(table, TINT_NONE,
                   context_format(table->ctx, "%s -> %s", *old ? old : "0", *new ? new : "0"));
}

static void add_numbers(struct table *table, const struct pair *pair, uint64_t old, uint64_t new)
{
    add_values(table, pair, words_number(table->ctx, old), words_number(table->ctx, new));
}

static void add_addresses(struct table *table, const struct pair *pair, uint64_t old, uint64_t new)
{
    add_values(table, pair, words_address(table->ctx, old), words_address(table->ctx, new));
}

/* A lone side stands in for the missing one. */
static const void *old_side(const struct pair *pair)
{
    return pair->old ? pair->old : pair->new;
}

static const void *new_side(const struct pair *pair)
{
    return pair->new ? pair->new : pair->old;
}

static void add_range(struct table *table, const struct diff *diff, const struct pair *pair)
{
    (void)diff;
    const struct layout_range *old = old_side(pair), *new = new_side(pair);
    table_cell(table, TINT_NONE, range_name(table->ctx, new));
    add_change(table, pair);
    add_addresses(table, pair, old->address, new->address);
    add_numbers(table, pair, MAX(old->file_size, old->memory_size),
                MAX(new->file_size, new->memory_size));
    add_numbers(table, pair, old->align, new->align);
    add_values(table, pair, old->permissions, new->permissions);
}

/* Most segments are called LOAD, so their permissions are part of the name. */
static void add_segment(struct table *table, const struct diff *diff, const struct pair *pair)
{
    const struct layout_range *segment = new_side(pair);
    size_t name = table->cells.count;
    add_range(table, diff, pair);
    table->cells.at[name].text =
        context_format(table->ctx, "%s %s", table->cells.at[name].text, segment->permissions);
}

static void add_global(struct table *table, const struct diff *diff, const struct pair *pair)
{
    const struct layout_global *old = old_side(pair), *new = new_side(pair);
    const struct layout *before = pair->old ? diff->old : diff->new;
    const struct layout *after = pair->new ? diff->new : diff->old;
    table_cell(table, TINT_NONE, words_global(table->ctx, new));
    add_change(table, pair);
    add_addresses(table, pair, old->address, new->address);
    add_numbers(table, pair, old->size, new->size);
    add_values(table, pair, words_redzone(table->ctx, old), words_redzone(table->ctx, new));
    const char *none = pair->old && pair->new ? "none" : "";
    add_values(table, pair, old->bounds ? old->bounds : none, new->bounds ? new->bounds : none);
    table_cell(table, TINT_NONE, new->placement ? new->placement : "");
    add_values(table, pair, before->sections.at[old->section].range.name,
               after->sections.at[new->section].range.name);
}

static void add_device(struct table *table, const struct diff *diff, const struct pair *pair)
{
    (void)diff;
    const struct layout_device *old = old_side(pair), *new = new_side(pair);
    table_cell(table, TINT_NONE, words_in_slice(table->ctx, new->slice, new->target));
    table_cell(table, TINT_NONE, new->kind);
    add_change(table, pair);
    add_numbers(table, pair, old->size, new->size);
}

struct list_form {
    const char *title;
    const struct column *columns;
    void (*add_row)(struct table *, const struct diff *, const struct pair *);
};

static const struct column range_columns[] = {
    {.title = "NAME", .elastic = true},
    {.title = "CHANGE", .elastic = true},
    {.title = "ADDRESS", .spare = 2},
    {.title = "SIZE", .spare = 1},
    {.title = "ALIGN", .spare = 3},
    {.title = "PERM", .spare = 4},
    {0},
};
static const struct column global_columns[] = {
    {.title = "NAME", .elastic = true},
    {.title = "CHANGE", .elastic = true},
    {.title = "ADDRESS", .spare = 2},
    {.title = "SIZE", .spare = 1},
    {.title = "REDZONE", .spare = 3},
    {.title = "BOUNDS", .spare = 3},
    {.title = "PLACEMENT", .spare = 4},
    {.title = "SECTION", .spare = 4},
    {0},
};
static const struct column device_columns[] = {
    {.title = "TARGET", .elastic = true},
    {.title = "KIND", .spare = 2},
    {.title = "CHANGE", .elastic = true},
    {.title = "SIZE", .spare = 1},
    {0},
};

static const char *list_heading(struct context *ctx, const char *title, const pair_vec *pairs)
{
    struct buffer words = {.ctx = ctx};
    buffer_printf(&words, "%s: %zu of %zu differ", title, pairs_count(pairs, ~0U), pairs->count);
    const char *separator = " (";
    for (unsigned i = 0; i < CHANGE_KINDS; i++) {
        size_t count = pairs_count(pairs, 1U << i);
        if (count) {
            buffer_printf(&words, "%s%zu %s", separator, count, change_name(i));
            separator = ", ";
        }
    }
    buffer_printf(&words, ")");
    return buffer_text(&words);
}

/* When a list is cut short, what is left out is what only followed from other changes. */
static unsigned rank(const struct pair *pair)
{
    if (pair->changes & (CHANGE_STRIDE | CHANGE_RESIZED))
        return 0;
    if (pair->changes & (CHANGE_ADDED | CHANGE_REMOVED))
        return 1;
    if (pair->changes == CHANGE_MOVED)
        return 3;
    return pair->changes == CHANGE_CARRIED ? 4 : 2;
}

static void write_omitted(const struct writer *writer, size_t count)
{
    if (count > writer->most_rows)
        write_text(writer, TINT_DIM,
                   context_format(writer->ctx, "  … and %zu more; --all lists them",
                                  count - writer->most_rows));
}

static void write_list(const struct writer *writer, const pair_vec *pairs, struct list_form form)
{
    struct table table = {.ctx = writer->ctx, .columns = form.columns};
    size_t count = pairs_count(pairs, ~0U), left = writer->most_rows, room[RANKS] = {0};
    EACH(const struct pair, pair, pairs)
        room[rank(pair)] += pair->changes != 0;
    for (unsigned i = 0; i < RANKS; i++) {
        room[i] = MIN(room[i], left);
        left -= room[i];
    }
    EACH(const struct pair, pair, pairs) {
        if (!pair->changes || !room[rank(pair)])
            continue;
        room[rank(pair)]--;
        form.add_row(&table, writer->diff, pair);
    }
    table_write_titled(writer->out, list_heading(writer->ctx, form.title, pairs), &table,
                       writer->style);
    write_omitted(writer, count);
}

static void write_kept(const struct writer *writer)
{
    struct buffer names = {.ctx = writer->ctx};
    size_t count = 0;
    EACH(const struct pair, pair, &writer->diff->sections)
        if (section_was_kept(pair) && count++ < writer->most_rows)
            buffer_printf(&names, "%s%s%s", names.size ? ", " : "  ",
                          range_name(writer->ctx, pair->new),
                          pair->changes ? " (pointers aside)" : "");
    if (!count)
        return;
    buffer_uint(writer->out, 1, '\n');
    write_text(writer, TINT_BOLD, "Kept sections, unchanged in address, size, stride and content");
    write_text(writer, TINT_GREEN, buffer_text(&names));
    write_omitted(writer, count);
}

static void write_uncompared(const struct writer *writer)
{
    const struct diff *diff = writer->diff;
    const char *old = diff->old->globals_from, *new = diff->new->globals_from;
    if (!diff->only_shared_globals && !old == !new)
        return;
    buffer_uint(writer->out, 1, '\n');
    write_text(
        writer, TINT_NONE,
        diff->only_shared_globals
            ? context_format(writer->ctx,
                             "Only the globals that both files name were compared (%zu): the old "
                             "file has %s, and the new has %s.",
                             diff->globals.count, old, new)
            : "Globals were not compared: one side has none. Save a baseline with --globals.");
}

static void add_deltas(struct table *table, const struct size_change *change, enum tint tint,
                       const char *name)
{
    table_cell(table, tint,
               change->file ? context_format(table->ctx, "%+" PRId64, change->file) : "0");
    table_cell(table, tint,
               change->memory ? context_format(table->ctx, "%+" PRId64, change->memory) : "0");
    table_cell(table, tint, name);
}

static void write_sizes(const struct writer *writer)
{
    static const struct column columns[] = {{.title = "FILE", .right = true},
                                            {.title = "MEMORY", .right = true},
                                            {.title = "SECTION", .elastic = true},
                                            {0}};
    const struct diff *diff = writer->diff;
    struct table table = {.ctx = writer->ctx, .columns = columns};
    add_deltas(&table, &diff->total, TINT_BOLD, "total");
    for (size_t i = 0; i < MIN(diff->sizes.count, writer->most_rows); i++) {
        const struct layout_range *section = diff->sizes.at[i].section;
        add_deltas(&table, &diff->sizes.at[i], TINT_NONE,
                   section ? range_name(writer->ctx, section) : "(headers and gaps)");
    }
    table_write_titled(writer->out, "Size in bytes, largest change first", &table, writer->style);
    write_omitted(writer, diff->sizes.count);
}

static void write_export_break(const struct writer *writer, const struct pair *pair)
{
    struct context *ctx = writer->ctx;
    const struct layout_export *old = pair->old, *new = pair->new;
    const char *change =
        new ? context_format(ctx, "size %" PRIu64 " -> %" PRIu64, old->size, new->size) : "removed";
    write_text(writer, TINT_RED,
               context_format(ctx, "ABI break: exported variable %s%s%s %s",
                              text_printable(ctx, text_demangled(ctx, old->name)),
                              old->version ? "@" : "", old->version ? old->version : "", change));
}

static void write_still_padded(const struct writer *writer, const struct layout_section *section)
{
    write_text(writer, TINT_YELLOW,
               context_format(writer->ctx, "Still padded: %s stride %s, record size %" PRIu64,
                              range_name(writer->ctx, &section->range),
                              words_stride(writer->ctx, &section->records), section->records.size));
}

static void write_verdicts(const struct writer *writer)
{
    const struct diff *diff = writer->diff;
    size_t broken = 0, padded = 0;
    EACH(const struct pair, pair, &diff->exports)
        if (export_breaks_abi(pair) && broken++ < writer->most_rows)
            write_export_break(writer, pair);
    write_omitted(writer, broken);
    EACH(const struct stride_change, change, &diff->strides)
        write_stride(writer, change);
    EACH(const struct pair, pair, &diff->sections)
        if (section_stayed_padded(pair) && padded++ < writer->most_rows)
            write_still_padded(writer, pair->new);
    write_omitted(writer, padded);
    if (diff->soname_changed)
        write_text(writer, TINT_YELLOW,
                   context_format(writer->ctx, "SONAME changed: %s -> %s",
                                  diff->old->soname ? diff->old->soname : "none",
                                  diff->new->soname ? diff->new->soname : "none"));
    if (!diff->strides.count)
        write_text(writer, broken || padded ? TINT_NONE : TINT_GREEN,
                   diff->differences ? "No record stride changed." : "No differences.");
}

static void write_preamble(const struct writer *writer)
{
    const struct diff *diff = writer->diff;
    write_verdicts(writer);
    buffer_uint(writer->out, 1, '\n');
    write_text(writer, TINT_NONE,
               context_format(writer->ctx, "old %s", words_file(writer->ctx, diff->old)));
    write_text(writer, TINT_NONE,
               context_format(writer->ctx, "new %s", words_file(writer->ctx, diff->new)));
}

void diff_text(struct buffer *out, const void *result, const struct text_style *style)
{
    const struct diff_report *report = result;
    const struct diff *diff = report->diff;
    struct writer writer = {out->ctx, out, style, diff, report->list_all ? SIZE_MAX : MOST_ROWS};
    write_preamble(&writer);
    if (!diff->differences)
        return;
    if (!pairs_count(&diff->sections, ~0U))
        write_text(&writer, TINT_NONE, "The files differ only outside their sections.");
    write_kept(&writer);
    write_list(&writer, &diff->sections, (struct list_form){"Sections", range_columns, add_range});
    write_list(&writer, &diff->segments,
               (struct list_form){"Segments", range_columns, add_segment});
    write_list(&writer, &diff->globals, (struct list_form){"Globals", global_columns, add_global});
    write_uncompared(&writer);
    write_list(&writer, &diff->devices,
               (struct list_form){"Device images", device_columns, add_device});
    write_sizes(&writer);
}
