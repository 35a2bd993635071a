/* Layouts and diffs as one HTML file: the sources in page/, around the data as JSON. */
#include "report/layouts.h"
#include "support/text.h"

/* mk/layout.mk turns each into a list of bytes. */
static const unsigned char page_template[] = {
#include "page/template.inc"
    0};
static const unsigned char page_style[] = {
#include "page/style.inc"
    0};
static const unsigned char page_script[] = {
#include "page/script.inc"
    0};

/* HTML ends a script at "</script" and changes its parsing at "<!--", whatever JSON's quotes say.
 * JSON has '<' only inside strings, where it can be spelled as an escape. */
static void write_data(struct buffer *out, const json_t *data)
{
    struct context *scratch = context_child(out->ctx);
    struct buffer json = {.ctx = scratch};
    json_write(&json, data, JSON_COMPACT);
    for (const char *at = buffer_text(&json); *at;) {
        size_t length = strcspn(at, "<");
        buffer_append(out, at, length);
        at += length;
        if (*at) {
            buffer_printf(out, "\\u003c");
            at++;
        }
    }
    context_free(scratch);
}

/* Copies the template up to a marker, and returns what follows the marker. */
static const char *write_up_to(struct buffer *out, const char *template, const char *marker)
{
    const char *found = strstr(template, marker);
    buffer_append(out, template, (size_t)(found - template));
    return found + strlen(marker);
}

static void write_page(struct buffer *out, const struct view *data_view, const void *result)
{
    struct context *scratch = context_child(out->ctx);
    const char *rest = write_up_to(out, (const char *)page_template, "{{style}}");
    buffer_append(out, page_style, sizeof page_style - 1);
    rest = write_up_to(out, rest, "{{data}}");
    write_data(out, report_json(scratch, data_view, result));
    rest = write_up_to(out, rest, "{{script}}");
    buffer_append(out, page_script, sizeof page_script - 1);
    buffer_append(out, rest, strlen(rest));
    context_free(scratch);
}

/* A row, not an object, which keeps a page with many globals small. page/model.js names the
 * columns. */
static void add_global(struct context *ctx, json_t *rows, const struct layout *layout,
                       const struct layout_global *global)
{
    json_t *row = json_add(ctx, rows, json_array());
    const char *demangled = text_demangled(ctx, global->name);
    const uint64_t numbers[] = {
        global->section,
        global->address - layout->sections.at[global->section].range.address,
        global->size,
        global->padding,
        global->redzone_before,
        global->redzone_after,
    };
    json_add(ctx, row, json_text(ctx, demangled));
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        json_add(ctx, row, json_integer((json_int_t)numbers[i]));
    json_add(ctx, row, json_text(ctx, global->file));
    json_add(ctx, row, json_text(ctx, global->redzone_by));
    json_add(ctx, row, json_text(ctx, global->placement));
    json_add(ctx, row, json_text(ctx, global->bounds));
    if (demangled != global->name)
        json_add(ctx, row, json_text(ctx, global->name));
}

static void add_side(struct context *ctx, json_t *sides, const struct layout *layout)
{
    json_t *side = json_add(ctx, sides, json_object());
    json_put_layout(ctx, side, layout);
    json_t *rows = json_put(ctx, side, "globals", json_array());
    EACH(const struct layout_global, global, &layout->globals)
        add_global(ctx, rows, layout, global);
}

static json_t *position_in(struct match_list list, const void *item)
{
    if (!item)
        return json_integer(-1);
    return json_integer(((const char *)item - (const char *)list.first) / (ptrdiff_t)list.stride);
}

/* Three numbers a pair: its position in the old list, in the new list, and its changes. */
static void put_pairs(struct context *ctx, json_t *object, const char *key, const pair_vec *pairs,
                      struct match_list old, struct match_list new)
{
    json_t *numbers = json_put(ctx, object, key, json_array());
    EACH(const struct pair, pair, pairs) {
        json_add(ctx, numbers, position_in(old, pair->old));
        json_add(ctx, numbers, position_in(new, pair->new));
        json_add(ctx, numbers, json_integer(pair->changes));
    }
}

static void layout_data(struct context *ctx, json_t *root, const void *layout)
{
    add_side(ctx, json_put(ctx, root, "sides", json_array()), layout);
}

static void diff_data(struct context *ctx, json_t *root, const void *result)
{
    const struct diff *diff = result;
    const struct layout *old = diff->old, *new = diff->new;
    json_put_verdict(ctx, root, diff);
    json_t *sides = json_put(ctx, root, "sides", json_array());
    add_side(ctx, sides, old);
    add_side(ctx, sides, new);
    json_t *names = json_put(ctx, root, "change_names", json_array());
    for (unsigned i = 0; i < CHANGE_KINDS; i++)
        json_add(ctx, names, json_string(change_name(i)));
    json_t *pairs = json_put(ctx, root, "pairs", json_object());
    put_pairs(ctx, pairs, "segments", &diff->segments, MATCH_LIST(&old->segments),
              MATCH_LIST(&new->segments));
    put_pairs(ctx, pairs, "sections", &diff->sections, MATCH_LIST(&old->sections),
              MATCH_LIST(&new->sections));
    put_pairs(ctx, pairs, "globals", &diff->globals, MATCH_LIST(&old->globals),
              MATCH_LIST(&new->globals));
    put_pairs(ctx, pairs, "devices", &diff->devices, MATCH_LIST(&old->devices),
              MATCH_LIST(&new->devices));
}

void layout_page(struct buffer *out, const void *layout)
{
    write_page(out, &(struct view){.kind = layout_view.kind, .json = layout_data}, layout);
}

void diff_page(struct buffer *out, const void *report)
{
    write_page(out, &(struct view){.kind = diff_view.kind, .json = diff_data},
               ((const struct diff_report *)report)->diff);
}
