#include "report/devices.h"

#include <inttypes.h>

#include "report/table.h"
#include "support/text.h"

static const char *target_of(struct context *ctx, const struct device_image *image)
{
    return text_printable(ctx, *image->target   ? image->target
                               : *image->triple ? image->triple
                                                : "-");
}

static const char *sanitizers_of(const struct device_audit *audit)
{
    if (audit->asan)
        return audit->ubsan ? "ASan, UBSan" : "ASan";
    return audit->ubsan ? "UBSan" : "unknown";
}

static const char *caption_of(struct context *ctx, const struct device_image *image)
{
    struct buffer words = {.ctx = ctx};
    buffer_printf(&words, "%s at 0x%" PRIx64, container_name(image->container),
                  image->container_offset);
    if (image->section)
        buffer_printf(&words, " in %s", text_printable(ctx, image->section));
    if (image->host)
        buffer_printf(&words, " of the %s slice", image->host);
    return buffer_text(&words);
}

static void add_row(struct table *table, size_t index, const struct device_image *image)
{
    struct context *ctx = table->ctx;
    table_cell(table, TINT_NONE, context_format(ctx, "%zu", index));
    table_cell(table, TINT_NONE, target_of(ctx, image));
    table_cell(table, TINT_NONE, image->kind);
    table_cell(table, TINT_NONE, context_format(ctx, "%" PRIu64, image->size));
    table_cell(table, TINT_NONE, context_format(ctx, "%016" PRIx64, image->hash));
    table_cell(table, TINT_NONE, image->is_amdgpu ? xnack_name(image->audit.xnack) : "");
    table_cell(table, TINT_NONE, image->is_amdgpu ? sanitizers_of(&image->audit) : "");
    table_cell(table, TINT_NONE,
               image->compression ? context_format(ctx, "(%s)", image->compression) : "");
}

static void text_table(struct buffer *out, const device_image_vec *images,
                       const struct text_style *style)
{
    static const struct column columns[] = {
        {.title = "#", .right = true, .least = 3},
        {.title = "TARGET"},
        {.title = "KIND", .least = 11},
        {.title = "SIZE", .right = true, .least = 10},
        {.title = "XXH3"},
        {.title = "XNACK", .least = 11},
        {.title = "SANITIZER"},
        {.title = ""},
        {0},
    };
    struct table table = {.ctx = out->ctx, .columns = columns};
    for (size_t i = 0; i < images->count; i++) {
        const struct device_image *image = &images->at[i];
        bool opens_member = image->member && (!i || image->member != image[-1].member);
        bool is_first = !i || opens_member || image->container_offset != image[-1].container_offset;
        if (opens_member)
            table_caption(&table, text_printable(out->ctx, image->member));
        if (is_first && image->container != CONTAINER_NONE)
            table_caption(&table, caption_of(out->ctx, image));
        add_row(&table, i, image);
    }
    table_write(out, &table, style);
}

static void text(struct buffer *out, const void *result, const struct text_style *style)
{
    const struct devices *devices = result;
    size_t count = devices->images.count;
    buffer_printf(out, "%s: %zu device image%s", text_printable(out->ctx, devices->path), count,
                  text_plural(count));
    if (devices->in_archives)
        buffer_printf(out, "; those of %zu wrapper%s are in kpack archives", devices->in_archives,
                      text_plural(devices->in_archives));
    if (devices->failures.count)
        buffer_printf(out, "; %zu member%s could not be read", devices->failures.count,
                      text_plural(devices->failures.count));
    buffer_printf(out, "\n");
    text_table(out, &devices->images, style);
}

static void json_warning(struct context *ctx, json_t *warnings, const char *code,
                         const char *message)
{
    if (!message)
        return;
    json_t *object = json_add(ctx, warnings, json_object());
    json_put(ctx, object, "code", json_string(code));
    json_put(ctx, object, "message", json_text(ctx, message));
}

static void json_audit(struct context *ctx, json_t *object, const struct device_image *image)
{
    json_put(ctx, object, "xnack", json_string(xnack_name(image->audit.xnack)));
    json_put(ctx, object, "asan", json_string(image->audit.asan ? "yes" : "unknown"));
    json_put(ctx, object, "ubsan", json_string(image->audit.ubsan ? "yes" : "unknown"));
    json_t *warnings = json_put(ctx, object, "warnings", json_array());
    json_warning(ctx, warnings, "asan-needs-xnack", device_xnack_warning(ctx, image));
    json_warning(ctx, warnings, "undefined-handler", device_handler_warning(ctx, image));
}

static void json_image(struct context *ctx, json_t *object, const struct device_image *image)
{
    json_put(ctx, object, "member", json_text(ctx, image->member));
    json_put(ctx, object, "section", json_text(ctx, image->section));
    json_put(ctx, object, "slice", json_text(ctx, image->host));
    json_put(ctx, object, "container", json_string(container_name(image->container)));
    json_put(ctx, object, "container_offset", json_integer((json_int_t)image->container_offset));
    json_put(ctx, object, "triple", json_text(ctx, image->triple));
    json_put(ctx, object, "target", json_text(ctx, image->target));
    json_put(ctx, object, "kind", json_string(image->kind));
    json_put(ctx, object, "compression", json_text(ctx, image->compression));
    json_put(ctx, object, "size", json_integer((json_int_t)image->size));
    json_put(ctx, object, "xxh3", json_hash(image->hash));
    if (image->is_amdgpu)
        json_audit(ctx, json_put(ctx, object, "amdgpu", json_object()), image);
}

static void json(struct context *ctx, json_t *root, const void *result)
{
    const struct devices *devices = result;
    json_put(ctx, root, "path", json_text(ctx, devices->path));
    json_put(ctx, root, "kpack_wrappers", json_integer((json_int_t)devices->in_archives));
    json_t *images = json_put(ctx, root, "images", json_array());
    EACH(const struct device_image, image, &devices->images)
        json_image(ctx, json_add(ctx, images, json_object()), image);
    json_put_failures(ctx, root, &devices->failures);
}

const struct view devices_view = {.kind = "devices", .text = text, .json = json};
