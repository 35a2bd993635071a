#include "inspect/load_json.h"

#include <jansson.h>

#include "inspect/schema.h"
#include "support/bytes.h"
#include "support/text.h"

enum {
    NEWEST_VERSION = 1,
    MOST_MIB = 256, /* Room for about 700,000 globals. */
};

#define REMEDY "save it again with 'postsan layout --format json'"

struct reader {
    struct context *ctx;
    const char *path;
    const char *list; /* With `index`, the element being read; NULL at the top level. */
    size_t index;
};

static size_t byte_order_mark(const struct file *file)
{
    return file->size >= 3 && memcmp(file->bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

bool layout_is_saved(const struct file *file)
{
    for (uint64_t at = byte_order_mark(file); at < file->size; at++)
        if (!file->bytes[at] || !strchr(" \t\r\n", file->bytes[at]))
            return file->bytes[at] == '{';
    return false;
}

static int bad_member(const struct reader *reader, const char *key)
{
    const char *place =
        reader->list ? context_format(reader->ctx, ".%s[%zu]", reader->list, reader->index) : "";
    return fail(reader->ctx, ERR_MALFORMED,
                "%s: damaged layout: %s.%s is missing or wrong; " REMEDY, reader->path, place, key);
}

static bool read_size(const json_t *value, uint64_t *size)
{
    *size = (uint64_t)json_integer_value(value);
    return json_is_integer(value) && *size <= LAYOUT_MAX_SIZE;
}

static bool read_hexadecimal(const json_t *value, const char *prefix, uint64_t *number)
{
    const char *text = json_string_value(value);
    if (!text || !text_starts(text, prefix))
        return false;
    text += strlen(prefix);
    size_t digits = strspn(text, "0123456789abcdefABCDEF");
    *number = strtoull(text, NULL, 16);
    return digits && digits <= 16 && !text[digits];
}

static bool read_text(struct context *ctx, const json_t *value, const char **text)
{
    *text = layout_name(ctx, json_string_value(value));
    return *text != NULL;
}

static bool read_value(struct context *ctx, const json_t *value, enum field_type type, void *to)
{
    if (type == FIELD_TEXT)
        return read_text(ctx, value, to);
    if (type == FIELD_SIZE)
        return read_size(value, to);
    return read_hexadecimal(value, type == FIELD_ADDRESS ? "0x" : "", to);
}

static int read_fields(const struct reader *reader, const json_t *object,
                       const struct schema_field *fields, void *to)
{
    for (const struct schema_field *field = fields; field->key; field++) {
        const json_t *value = json_object_get(object, field->key);
        if (field->nullable && (!value || json_is_null(value)))
            continue;
        if (!read_value(reader->ctx, value, field->type, (char *)to + field->offset))
            return bad_member(reader, field->key);
    }
    return 0;
}

static int read_records(const struct reader *reader, const json_t *object,
                        struct layout_records *records)
{
    if (!object || json_is_null(object))
        return 0;
    TRY(read_fields(reader, object, layout_records_fields, records));
    if (!records->size)
        return bad_member(reader, "records.size");
    if (layout_records_packed(records))
        return 0;
    const json_t *offsets = json_object_get(object, "offsets");
    if (json_array_size(offsets) != records->count)
        return bad_member(reader, "records.offsets");
    for (size_t i = 0; i < records->count; i++) {
        uint64_t offset;
        if (!read_size(json_array_get(offsets, i), &offset) ||
            (i && offset <= *LAST(&records->offsets)))
            return bad_member(reader, "records.offsets");
        PUSH(reader->ctx, &records->offsets, offset);
    }
    return 0;
}

static int read_segment(const struct reader *reader, const json_t *object, struct layout *layout)
{
    PUSH(reader->ctx, &layout->segments, (struct layout_range){0});
    return read_fields(reader, object, layout_range_fields, LAST(&layout->segments));
}

static int read_section(const struct reader *reader, const json_t *object, struct layout *layout)
{
    PUSH(reader->ctx, &layout->sections, (struct layout_section){0});
    struct layout_section *section = LAST(&layout->sections);
    TRY(read_fields(reader, object, layout_range_fields, &section->range));
    TRY(read_fields(reader, object, layout_section_fields, section));
    TRY(read_records(reader, json_object_get(object, "records"), &section->records));
    if (section->records.kind &&
        section->records.count > section->range.file_size / section->records.size)
        return bad_member(reader, "records.count");
    return 0;
}

static int read_global(const struct reader *reader, const json_t *object, struct layout *layout)
{
    struct layout_global global = {0};
    TRY(read_fields(reader, object, layout_global_fields, &global));
    if (global.section >= layout->sections.count)
        return bad_member(reader, "section_index");
    if (global.address - layout->sections.at[global.section].range.address > LAYOUT_MAX_SIZE)
        return bad_member(reader, "address");
    PUSH(reader->ctx, &layout->globals, global);
    return 0;
}

static int read_device(const struct reader *reader, const json_t *object, struct layout *layout)
{
    PUSH(reader->ctx, &layout->devices, (struct layout_device){0});
    return read_fields(reader, object, layout_device_fields, LAST(&layout->devices));
}

static int read_export(const struct reader *reader, const json_t *object, struct layout *layout)
{
    PUSH(reader->ctx, &layout->exports, (struct layout_export){0});
    return read_fields(reader, object, layout_export_fields, LAST(&layout->exports));
}

static int read_list(const struct reader *top, const json_t *root, const char *key,
                     int (*read_one)(const struct reader *, const json_t *, struct layout *),
                     struct layout *layout)
{
    const json_t *list = json_object_get(root, key);
    if (!json_is_array(list))
        return bad_member(top, key);
    struct reader reader = {top->ctx, top->path, key, 0};
    for (; reader.index < json_array_size(list); reader.index++)
        TRY(read_one(&reader, json_array_get(list, reader.index), layout));
    return 0;
}

static int read_document(const struct reader *reader, const json_t *root, struct layout *layout)
{
    const char *kind = json_string_value(json_object_get(root, "kind"));
    uint64_t version;
    if (!kind || !text_equal(kind, LAYOUT_KIND))
        return fail(
            reader->ctx, ERR_UNSUPPORTED,
            "%s: JSON, but not a saved layout; make one with 'postsan layout --format json'",
            reader->path);
    if (!read_size(json_object_get(root, "version"), &version) || !version)
        return bad_member(reader, "version");
    if (version > NEWEST_VERSION)
        return fail(reader->ctx, ERR_UNSUPPORTED,
                    "%s: saved by a newer postsan; upgrade, or " REMEDY, reader->path);
    TRY(read_fields(reader, root, layout_fields, layout));
    TRY(read_list(reader, root, "segments", read_segment, layout));
    TRY(read_list(reader, root, "sections", read_section, layout));
    TRY(read_list(reader, root, "devices", read_device, layout));
    const json_t *exports = json_object_get(root, "exports");
    layout->has_exports = exports && !json_is_null(exports);
    if (layout->has_exports)
        TRY(read_list(reader, root, "exports", read_export, layout));
    return layout->globals_from ? read_list(reader, root, "globals", read_global, layout) : 0;
}

static void release_document(void *root)
{
    json_decref(root);
}

int layout_load(struct context *ctx, const struct file *file, bool with_globals,
                struct layout *layout)
{
    if (file->size > (uint64_t)MOST_MIB << 20)
        return fail(ctx, ERR_LIMIT,
                    "%s: a saved layout is limited to %d MiB; save it without --globals",
                    file->path, MOST_MIB);
    size_t skipped = byte_order_mark(file);
    json_error_t error;
    struct context *scratch = context_child(ctx);
    json_t *root = json_loadb((const char *)file->bytes + skipped, file->size - skipped, 0, &error);
    if (!root)
        return fail(ctx, ERR_MALFORMED, "%s:%d: damaged layout: %s; " REMEDY, file->path,
                    error.line, error.text);
    context_defer(scratch, release_document, root);
    int status = read_document(&(struct reader){.ctx = ctx, .path = file->path}, root, layout);
    context_free(scratch);
    if (!with_globals) {
        layout->globals_from = NULL;
        layout->globals.count = layout->literals = 0;
    }
    return status;
}
