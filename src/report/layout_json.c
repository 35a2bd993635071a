/* A layout as JSON, which inspect/load_json.c reads back. */
#include "report/layouts.h"
#include "support/text.h"

static bool field_is_null(const struct schema_field *field, const void *member)
{
    return field->type == FIELD_TEXT ? !*(const char *const *)member
                                     : field->nullable && !*(const uint64_t *)member;
}

static json_t *field_value(const struct schema_field *field, const void *member)
{
    if (field->type == FIELD_TEXT)
        return json_string(*(const char *const *)member); /* A layout's strings are printable. */
    uint64_t number = *(const uint64_t *)member;
    if (field->type == FIELD_SIZE)
        return json_integer((json_int_t)number);
    return field->type == FIELD_ADDRESS ? json_address(number) : json_hash(number);
}

static void put_fields(struct context *ctx, json_t *object, const struct schema_field *fields,
                       const void *from, bool with_nulls)
{
    for (const struct schema_field *field = fields; field->key; field++) {
        const void *member = (const char *)from + field->offset;
        if (!field_is_null(field, member))
            json_put(ctx, object, field->key, field_value(field, member));
        else if (with_nulls)
            json_put(ctx, object, field->key, json_null());
    }
}

void json_put_fields(struct context *ctx, json_t *object, const struct schema_field *fields,
                     const void *from)
{
    put_fields(ctx, object, fields, from, true);
}

void json_put_records(struct context *ctx, json_t *object, const char *key,
                      const struct layout_records *records)
{
    bool present = records && records->kind;
    json_t *value = json_put(ctx, object, key, present ? json_object() : json_null());
    if (!present)
        return;
    bool packed = layout_records_packed(records);
    json_put_fields(ctx, value, layout_records_fields, records);
    json_put(ctx, value, "packed", json_boolean(packed));
    json_t *offsets = json_put(ctx, value, "offsets", packed ? json_null() : json_array());
    EACH(const uint64_t, offset, &records->offsets)
        json_add(ctx, offsets, json_integer((json_int_t)*offset));
}

void json_put_section(struct context *ctx, json_t *object, const struct layout_section *section)
{
    json_put_fields(ctx, object, layout_range_fields, &section->range);
    json_put_fields(ctx, object, layout_section_fields, section);
    json_put_records(ctx, object, "records", &section->records);
}

void json_put_global(struct context *ctx, json_t *object, const struct layout *layout,
                     const struct layout_global *global)
{
    /* Globals are many, so they leave out what would be null. */
    const char *demangled = text_demangled(ctx, global->name);
    put_fields(ctx, object, layout_global_fields, global, false);
    json_put(ctx, object, "section",
             json_text(ctx, layout->sections.at[global->section].range.name));
    if (demangled != global->name)
        json_put(ctx, object, "demangled", json_text(ctx, demangled));
}

void json_put_export(struct context *ctx, json_t *object, const struct layout_export *variable)
{
    const char *demangled = text_demangled(ctx, variable->name);
    put_fields(ctx, object, layout_export_fields, variable, false);
    if (demangled != variable->name)
        json_put(ctx, object, "demangled", json_text(ctx, demangled));
}

void json_put_layout(struct context *ctx, json_t *object, const struct layout *layout)
{
    json_put_fields(ctx, object, layout_fields, layout);
    json_t *list = json_put(ctx, object, "segments", json_array());
    EACH(const struct layout_range, segment, &layout->segments)
        json_put_fields(ctx, json_add(ctx, list, json_object()), layout_range_fields, segment);
    list = json_put(ctx, object, "sections", json_array());
    EACH(const struct layout_section, section, &layout->sections)
        json_put_section(ctx, json_add(ctx, list, json_object()), section);
    list = json_put(ctx, object, "devices", json_array());
    EACH(const struct layout_device, device, &layout->devices)
        json_put_fields(ctx, json_add(ctx, list, json_object()), layout_device_fields, device);
}

static void layout_json(struct context *ctx, json_t *root, const void *result)
{
    const struct layout *layout = result;
    json_put_layout(ctx, root, layout);
    json_t *list =
        json_put(ctx, root, "globals", layout->globals_from ? json_array() : json_null());
    EACH(const struct layout_global, global, &layout->globals)
        json_put_global(ctx, json_add(ctx, list, json_object()), layout, global);
    list = json_put(ctx, root, "exports", layout->has_exports ? json_array() : json_null());
    EACH(const struct layout_export, variable, &layout->exports)
        json_put_export(ctx, json_add(ctx, list, json_object()), variable);
}

const struct view layout_view = {LAYOUT_KIND, layout_text, layout_json, layout_page};
