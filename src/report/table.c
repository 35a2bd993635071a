#include "report/table.h"

#include <unistr.h>
#include <uniwidth.h>

enum {
    GAP = 2,          /* Before every column, so also the table's indent. */
    COMFORTABLE = 24, /* An elastic column is cut below this only when no spare column is left. */
    NARROWEST = 4,
    WIDEST_PADDED = 64, /* With no width to fit, one long name must not widen every row. */
};

static size_t width_of(const char *text)
{
    return (size_t)u8_strwidth((const uint8_t *)text, "UTF-8");
}

/* The length in bytes of the longest prefix that fits. */
static size_t prefix_within(const char *text, size_t width)
{
    size_t length = 0;
    ucs4_t code;
    for (int step; (step = u8_strmbtouc(&code, (const uint8_t *)text + length)) > 0;) {
        size_t columns = (size_t)MAX(uc_width(code, "UTF-8"), 0);
        if (columns > width)
            break;
        width -= columns;
        length += (size_t)step;
    }
    return length;
}

void write_tinted(struct buffer *out, const struct text_style *style, enum tint tint,
                  const char *text, size_t length)
{
    static const char *const codes[] = {[TINT_BOLD] = "1",
                                        [TINT_DIM] = "2",
                                        [TINT_RED] = "1;31",
                                        [TINT_GREEN] = "32",
                                        [TINT_YELLOW] = "33"};
    bool coloured = style->colour && tint != TINT_NONE && length;
    if (coloured)
        buffer_printf(out, "\033[%sm", codes[tint]);
    buffer_append(out, text, length);
    if (coloured)
        buffer_printf(out, "\033[0m");
}

static void write_spaces(struct buffer *out, size_t count)
{
    if (count)
        memset(buffer_extend(out, count), ' ', count);
}

void write_line(struct buffer *out, const struct text_style *style, enum tint tint,
                const char *text)
{
    size_t indent = strspn(text, " ");
    size_t room = style->columns ? MAX(style->columns, indent + NARROWEST) - indent : SIZE_MAX;
    do {
        text += strspn(text, " ");
        size_t length = prefix_within(text, room);
        const char *space = text[length] ? memrchr(text, ' ', length + 1) : NULL;
        if (space)
            length = (size_t)(space - text);
        write_spaces(out, indent);
        write_tinted(out, style, tint, text, length);
        buffer_uint(out, 1, '\n');
        text += length ? length : strlen(text);
    } while (*text);
}

void table_cell(struct table *table, enum tint tint, const char *text)
{
    PUSH(table->ctx, &table->cells, (struct cell){text, tint});
}

void table_caption(struct table *table, const char *text)
{
    PUSH(table->ctx, &table->captions, (struct caption){text, table->cells.count});
}

/* A column of width 0 is left out. */
struct fit {
    const struct column *columns;
    size_t count, *widths;
};

static struct fit measure(const struct table *table)
{
    struct fit fit = {.columns = table->columns, .count = 1};
    while (fit.columns[fit.count].title)
        fit.count++;
    fit.widths = NEW(table->ctx, size_t, fit.count);
    for (size_t i = 0; i < table->cells.count; i++) {
        size_t width = width_of(table->cells.at[i].text), column = i % fit.count;
        if (width)
            width = MAX(width, MAX(strlen(fit.columns[column].title), fit.columns[column].least));
        fit.widths[column] = MAX(fit.widths[column], width);
    }
    return fit;
}

static size_t elastic_width(const struct fit *fit, size_t column, size_t cap)
{
    return fit->columns[column].elastic ? MIN(fit->widths[column], cap) : fit->widths[column];
}

static size_t total_width(const struct fit *fit, size_t cap)
{
    size_t total = 0;
    for (size_t i = 0; i < fit->count; i++)
        total += fit->widths[i] ? GAP + elastic_width(fit, i, cap) : 0;
    return total;
}

static bool drop_spare_column(struct fit *fit)
{
    size_t *width = NULL;
    unsigned highest = 0;
    for (size_t i = 0; i < fit->count; i++) {
        if (fit->widths[i] && fit->columns[i].spare > highest) {
            highest = fit->columns[i].spare;
            width = &fit->widths[i];
        }
    }
    if (width)
        *width = 0;
    return width != NULL;
}

static void squeeze(struct fit *fit, size_t limit)
{
    size_t cap = limit ? limit : WIDEST_PADDED;
    while (limit && total_width(fit, COMFORTABLE) > limit && drop_spare_column(fit))
        continue;
    while (limit && cap > NARROWEST && total_width(fit, cap) > limit)
        cap--;
    for (size_t i = 0; i < fit->count; i++)
        fit->widths[i] = elastic_width(fit, i, cap);
}

static const char *shortened(struct context *ctx, const char *text, size_t width)
{
    if (width_of(text) <= width)
        return text;
    return context_format(ctx, "%.*s…", (int)prefix_within(text, width - 1), text);
}

static void write_row(struct buffer *out, const struct fit *fit, const struct cell *cells,
                      const struct text_style *style)
{
    size_t owed = 0; /* Spaces are written only before text, so no line ends in them. */
    for (size_t i = 0; i < fit->count; i++) {
        size_t width = fit->widths[i];
        if (!width)
            continue;
        const char *text =
            style->columns ? shortened(out->ctx, cells[i].text, width) : cells[i].text;
        size_t slack = width - MIN(width, width_of(text));
        owed += GAP + (fit->columns[i].right ? slack : 0);
        if (*text) {
            write_spaces(out, owed);
            write_tinted(out, style, cells[i].tint, text, strlen(text));
            owed = 0;
        }
        owed += fit->columns[i].right ? 0 : slack;
    }
    buffer_uint(out, 1, '\n');
}

void table_write(struct buffer *out, const struct table *table, const struct text_style *style)
{
    if (!table->cells.count)
        return;
    struct fit fit = measure(table);
    squeeze(&fit, style->columns);
    struct cell *titles = NEW(table->ctx, struct cell, fit.count);
    for (size_t i = 0; i < fit.count; i++)
        titles[i] = (struct cell){fit.columns[i].title, TINT_DIM};
    write_row(out, &fit, titles, style);
    for (size_t i = 0, caption = 0; i + fit.count <= table->cells.count; i += fit.count) {
        while (caption < table->captions.count && table->captions.at[caption].cell <= i)
            write_line(out, style, TINT_NONE, table->captions.at[caption++].text);
        write_row(out, &fit, &table->cells.at[i], style);
    }
}

void table_write_titled(struct buffer *out, const char *heading, const struct table *table,
                        const struct text_style *style)
{
    if (!table->cells.count)
        return;
    buffer_uint(out, 1, '\n');
    write_line(out, style, TINT_BOLD, heading);
    table_write(out, table, style);
}
