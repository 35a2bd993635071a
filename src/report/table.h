/* Text that fits a terminal: aligned tables, wrapped lines and colour. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include "report/report.h"
#include "support/vec.h"

enum tint {
    TINT_NONE,
    TINT_BOLD,
    TINT_DIM,
    TINT_RED,
    TINT_GREEN,
    TINT_YELLOW,
};

struct column {
    const char *title; /* NULL ends the list. */
    bool right;        /* Aligned to the right. */
    bool elastic;      /* Its cells may be cut short to fit. */
    unsigned spare;    /* If the table is still too wide, the highest goes first; 0 stays. */
    unsigned least;    /* Its width, unless a cell needs more. */
};

struct cell {
    const char *text;
    enum tint tint;
};

/* A line of its own between rows. */
struct caption {
    const char *text;
    size_t cell; /* The one that it stands above. */
};

/* Start one as `struct table table = {.ctx = ctx, .columns = columns}`. */
struct table {
    struct context *ctx;
    const struct column *columns;
    VEC(struct cell) cells;
    VEC(struct caption) captions;
};

/* Fills the next cell, row by row. The text must be printable, and outlive the table. */
void table_cell(struct table *table, enum tint tint, const char *text);
/* Puts a caption above the next row. */
void table_caption(struct table *table, const char *text);
/* Leaves out columns whose cells are all empty. */
void table_write(struct buffer *out, const struct table *table, const struct text_style *style);
/* The same after a blank line and a heading; nothing at all for a table with no rows. */
void table_write_titled(struct buffer *out, const char *heading, const struct table *table,
                        const struct text_style *style);

/* Writes the first `length` bytes of a text, in colour if the style has any. */
void write_tinted(struct buffer *out, const struct text_style *style, enum tint tint,
                  const char *text, size_t length);
/* Writes one line of printable text, wrapped to the terminal. */
void write_line(struct buffer *out, const struct text_style *style, enum tint tint,
                const char *text);

#endif
