#include "report/run.h"

#include "report/summary.h"
#include "support/text.h"

static const char *const state_names[] = {
    [RUN_CHECKED] = "checked",
    [RUN_LEFT_OUT] = "left out",
    [RUN_LEFT_ALONE] = "left alone",
    [RUN_UNCHECKED] = "unchecked",
};

static const char *totals_text(struct context *ctx, const struct rewrite_totals *totals)
{
    const size_t *globals = totals->globals;
    return context_format(
        ctx, "%zu of %zu functions; of %zu globals, %zu protected and %zu more with bounds",
        totals->checked, totals->functions,
        globals[STATE_PROTECTED] + globals[STATE_GROUPED] + globals[STATE_PINNED],
        globals[STATE_PROTECTED], totals->bounded);
}

/* Whole lines with a prefix, since they mix with the program's own. */
static void text(struct buffer *out, const void *argument, const struct text_style *style)
{
    (void)style;
    struct context *ctx = out->ctx;
    const struct run_result *result = argument;
    if (result->runtime)
        buffer_printf(out, "postsan: runtime %s\n", result->runtime);
    EACH(const struct run_file_result, file, &result->files) {
        const char *line = context_format(
            ctx, "%s: %s: %s%s%s%s", file->name, state_names[file->state],
            file->why ? file->why : totals_text(ctx, &file->totals),
            file->debug_file ? ", symbols from " : "", file->debug_file ? file->debug_file : "",
            file->why        ? ""
            : file->is_fresh ? " (rewritten)"
                             : " (cached)");
        buffer_printf(out, "postsan: %s\n", text_printable(ctx, line));
    }
}

static void json(struct context *ctx, json_t *root, const void *argument)
{
    const struct run_result *result = argument;
    json_put(ctx, root, "runtime", json_text(ctx, result->runtime));
    json_t *files = json_put(ctx, root, "files", json_array());
    EACH(const struct run_file_result, file, &result->files) {
        json_t *object = json_add(ctx, files, json_object());
        json_put(ctx, object, "name", json_text(ctx, file->name));
        json_put(ctx, object, "state", json_string(state_names[file->state]));
        json_put(ctx, object, "why", json_text(ctx, file->why));
        json_put(ctx, object, "copy", json_text(ctx, file->copy));
        json_put(ctx, object, "cached", json_boolean(file->copy && !file->is_fresh));
        json_put(ctx, object, "debug_file", json_text(ctx, file->debug_file));
        if (file->state == RUN_CHECKED)
            json_totals(ctx, object, &file->totals);
    }
}

const struct view run_view = {.kind = "run", .text = text, .json = json};
