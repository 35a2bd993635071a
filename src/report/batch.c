/* The summary of a rewrite of several files. */
#include "report/summary.h"
#include "report/table.h"
#include "support/text.h"

static void text_files(struct buffer *out, const struct batch_result *batch,
                       const struct text_style *style)
{
    static const struct column columns[] = {
        {.title = "FILE", .elastic = true},
        {.title = "RUNTIME"},
        {.title = "SYMBOLS"},
        {.title = "PROTECTED GLOBALS", .right = true},
        {.title = "CHECKED CODE", .right = true},
        {0},
    };
    struct context *ctx = out->ctx;
    struct table table = {.ctx = ctx, .columns = columns};
    EACH(const struct batch_file, file, &batch->files) {
        const size_t *globals = file->totals.globals;
        table_cell(&table, TINT_NONE, text_printable(ctx, file->path));
        table_cell(&table, TINT_NONE, file->runtime);
        table_cell(&table, TINT_NONE, file->is_stripped ? "stripped" : "yes");
        table_cell(&table, TINT_NONE,
                   context_format(ctx, "%zu of %zu", globals[STATE_PROTECTED],
                                  globals[STATE_PROTECTED] + globals[STATE_GROUPED] +
                                      globals[STATE_PINNED]));
        table_cell(&table, TINT_NONE, checked_share(ctx, &file->totals));
    }
    table_write_titled(out, "Rewritten and verified", &table, style);
}

static void text(struct buffer *out, const void *result, const struct text_style *style)
{
    struct context *ctx = out->ctx;
    const struct batch_result *batch = result;
    buffer_printf(out, "%zu file%s rewritten, %zu left alone, %zu failed\n", batch->files.count,
                  text_plural(batch->files.count), batch->left.count, batch->failures.count);
    text_files(out, batch, style);
    if (batch->left.count)
        buffer_printf(out, "\nLeft alone\n");
    EACH(const struct left_file, file, &batch->left)
        buffer_printf(out, "  %s: %s\n", text_printable(ctx, file->path),
                      text_printable(ctx, file->why));
    if (batch->unchecked_libraries.count)
        buffer_printf(out, "\n");
    text_unchecked_libraries(out, &batch->unchecked_libraries);
    bool has_stripped = false;
    EACH(const struct batch_file, file, &batch->files)
        has_stripped |= file->is_stripped;
    if (has_stripped) {
        buffer_printf(out, "\n");
        write_line(out, style, TINT_NONE, stripped_advice);
    }
    text_unmet(out, &batch->unmet, style);
}

static json_t *json_file(struct context *ctx, json_t *list, const char *path)
{
    json_t *object = json_add(ctx, list, json_object());
    json_put(ctx, object, "path", json_text(ctx, path));
    return object;
}

static void json(struct context *ctx, json_t *root, const void *result)
{
    const struct batch_result *batch = result;
    json_t *list = json_put(ctx, root, "rewritten", json_array());
    EACH(const struct batch_file, file, &batch->files) {
        json_t *object = json_file(ctx, list, file->path);
        json_put(ctx, object, "runtime", json_string(file->runtime));
        json_put(ctx, object, "stripped", json_boolean(file->is_stripped));
        json_totals(ctx, object, &file->totals);
    }
    list = json_put(ctx, root, "left", json_array());
    EACH(const struct left_file, file, &batch->left)
        json_put(ctx, json_file(ctx, list, file->path), "reason", json_text(ctx, file->why));
    list = json_put(ctx, root, "failures", json_array());
    EACH(const struct tree_failure, failure, &batch->failures)
        json_put(ctx, json_file(ctx, list, failure->path), "message",
                 json_text(ctx, failure->message));
    json_unchecked_libraries(ctx, root, &batch->unchecked_libraries);
    json_unmet(ctx, root, &batch->unmet);
}

const struct view batch_view = {.kind = "rewrite-files", .text = text, .json = json};
