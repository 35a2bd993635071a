/* A diff as JSON. */
#include "report/layouts.h"

typedef void put_item(struct context *, json_t *object, const struct layout *, const void *item);

static void put_segment(struct context *ctx, json_t *object, const struct layout *layout,
                        const void *item)
{
    (void)layout;
    json_put_fields(ctx, object, layout_range_fields, item);
}

static void put_section(struct context *ctx, json_t *object, const struct layout *layout,
                        const void *item)
{
    (void)layout;
    json_put_section(ctx, object, item);
}

static void put_global(struct context *ctx, json_t *object, const struct layout *layout,
                       const void *item)
{
    json_put_global(ctx, object, layout, item);
}

static void put_device(struct context *ctx, json_t *object, const struct layout *layout,
                       const void *item)
{
    (void)layout;
    json_put_fields(ctx, object, layout_device_fields, item);
}

static void put_export(struct context *ctx, json_t *object, const struct layout *layout,
                       const void *item)
{
    (void)layout;
    json_put_export(ctx, object, item);
}

static void put_changed(struct context *ctx, json_t *list, const struct diff *diff,
                        const pair_vec *pairs, put_item *put)
{
    EACH(const struct pair, pair, pairs) {
        if (!pair->changes)
            continue;
        json_t *entry = json_add(ctx, list, json_object());
        json_t *changes = json_put(ctx, entry, "changes", json_array());
        for (unsigned i = 0; i < CHANGE_KINDS; i++)
            if (pair->changes >> i & 1)
                json_add(ctx, changes, json_string(change_name(i)));
        json_t *old = json_put(ctx, entry, "old", pair->old ? json_object() : json_null());
        json_t *new = json_put(ctx, entry, "new", pair->new ? json_object() : json_null());
        if (pair->old)
            put(ctx, old, diff->old, pair->old);
        if (pair->new)
            put(ctx, new, diff->new, pair->new);
    }
}

static json_t *add_section_entry(struct context *ctx, json_t *list,
                                 const struct layout_range *section)
{
    json_t *entry = json_add(ctx, list, json_object());
    json_put(ctx, entry, "section", json_text(ctx, section ? section->name : NULL));
    json_put(ctx, entry, "slice", json_text(ctx, section ? section->slice : NULL));
    return entry;
}

static void put_deltas(struct context *ctx, json_t *object, const struct size_change *change)
{
    json_put(ctx, object, "file", json_integer(change->file));
    json_put(ctx, object, "memory", json_integer(change->memory));
}

void json_put_verdict(struct context *ctx, json_t *object, const struct diff *diff)
{
    json_put(ctx, object, "equal", json_boolean(!diff->differences));
    json_put(ctx, object, "abi_breaks", json_integer((json_int_t)diff->abi_breaks));
    json_put(ctx, object, "soname_changed", json_boolean(diff->soname_changed));
    json_put(ctx, object, "only_shared_globals", json_boolean(diff->only_shared_globals));
    json_t *exports = diff->exports_compared ? json_array() : json_null();
    put_changed(ctx, json_put(ctx, object, "exports", exports), diff, &diff->exports, put_export);
    json_t *list = json_put(ctx, object, "strides", json_array());
    EACH(const struct stride_change, change, &diff->strides) {
        json_t *entry = add_section_entry(ctx, list, &change->new->range);
        json_put(ctx, entry, "abi_break", json_boolean(change->breaks_abi));
        json_put_records(ctx, entry, "old", change->old ? &change->old->records : NULL);
        json_put_records(ctx, entry, "new", &change->new->records);
    }
    put_deltas(ctx, json_put(ctx, object, "total", json_object()), &diff->total);
    list = json_put(ctx, object, "sizes", json_array());
    EACH(const struct size_change, change, &diff->sizes)
        put_deltas(ctx, add_section_entry(ctx, list, change->section), change);
    list = json_put(ctx, object, "kept", json_array());
    EACH(const struct pair, pair, &diff->sections)
        if (section_was_kept(pair))
            json_put(ctx, add_section_entry(ctx, list, pair->new), "pointers_changed",
                     json_boolean(pair->changes));
}

static void diff_json(struct context *ctx, json_t *root, const void *result)
{
    const struct diff *diff = ((const struct diff_report *)result)->diff;
    json_put_verdict(ctx, root, diff);
    json_put_fields(ctx, json_put(ctx, root, "old", json_object()), layout_fields, diff->old);
    json_put_fields(ctx, json_put(ctx, root, "new", json_object()), layout_fields, diff->new);
    json_t *globals = diff->globals_compared ? json_array() : json_null();
    put_changed(ctx, json_put(ctx, root, "globals", globals), diff, &diff->globals, put_global);
    put_changed(ctx, json_put(ctx, root, "segments", json_array()), diff, &diff->segments,
                put_segment);
    put_changed(ctx, json_put(ctx, root, "sections", json_array()), diff, &diff->sections,
                put_section);
    put_changed(ctx, json_put(ctx, root, "devices", json_array()), diff, &diff->devices,
                put_device);
}

const struct view diff_view = {"diff", diff_text, diff_json, diff_page};
