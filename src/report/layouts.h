/* The views of a layout and of a diff, and the pieces that they share. */
#ifndef REPORT_LAYOUTS_H
#define REPORT_LAYOUTS_H

#include "inspect/diff.h"
#include "inspect/schema.h"
#include "report/report.h"

struct diff_report {
    const struct diff *diff;
    bool list_all; /* Otherwise text cuts long lists short. */
};

/* Of a struct layout, and of a struct diff_report. */
extern const struct view layout_view, diff_view;

void layout_text(struct buffer *out, const void *layout, const struct text_style *style);
void layout_page(struct buffer *out, const void *layout);
void diff_text(struct buffer *out, const void *report, const struct text_style *style);
void diff_page(struct buffer *out, const void *report);

/* These add members to an object that the document already holds, so a failure leaks nothing. */
void json_put_fields(struct context *ctx, json_t *object, const struct schema_field *fields,
                     const void *from);
void json_put_records(struct context *ctx, json_t *object, const char *key,
                      const struct layout_records *records);
void json_put_section(struct context *ctx, json_t *object, const struct layout_section *section);
void json_put_global(struct context *ctx, json_t *object, const struct layout *layout,
                     const struct layout_global *global);
void json_put_export(struct context *ctx, json_t *object, const struct layout_export *variable);
/* Everything but the globals and the exports. */
void json_put_layout(struct context *ctx, json_t *object, const struct layout *layout);
/* The totals, the changes of stride and of exports, and the sizes. */
void json_put_verdict(struct context *ctx, json_t *object, const struct diff *diff);

/* Printable words for the text views. */
const char *words_number(struct context *ctx, uint64_t number);
const char *words_address(struct context *ctx, uint64_t address);
const char *words_file(struct context *ctx, const struct layout *layout);
/* With the slice, in a universal file. */
const char *words_in_slice(struct context *ctx, const char *slice, const char *name);
const char *words_global(struct context *ctx, const struct layout_global *global);
const char *words_redzone(struct context *ctx, const struct layout_global *global);
const char *words_stride(struct context *ctx, const struct layout_records *records);

#endif
