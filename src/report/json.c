#include <inttypes.h>
#include <stdlib.h>

#include "report/report.h"
#include "support/text.h"

static void release_json(void *value)
{
    json_decref(value);
}

json_t *report_json(struct context *ctx, const struct view *view, const void *result)
{
    json_t *root = json_pack("{s:s, s:i}", "kind", view->kind, "version", JSON_FORMAT_VERSION);
    if (!root)
        context_out_of_memory(ctx);
    context_defer(ctx, release_json, root);
    view->json(ctx, root, result);
    return root;
}

void json_write(struct buffer *out, const json_t *value, size_t flags)
{
    char *text = json_dumps(value, flags);
    if (!text)
        context_out_of_memory(out->ctx);
    context_defer(out->ctx, free, text);
    buffer_append(out, text, strlen(text));
}

json_t *json_text(struct context *ctx, const char *text)
{
    return text ? json_string(text_printable(ctx, text)) : json_null();
}

json_t *json_address(uint64_t address)
{
    return json_sprintf("0x%" PRIx64, address);
}

json_t *json_hash(uint64_t hash)
{
    return json_sprintf("%016" PRIx64, hash);
}

json_t *json_put(struct context *ctx, json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value))
        context_out_of_memory(ctx);
    return value;
}

json_t *json_add(struct context *ctx, json_t *array, json_t *value)
{
    if (json_array_append_new(array, value))
        context_out_of_memory(ctx);
    return value;
}

void json_put_failures(struct context *ctx, json_t *root, const tree_failure_vec *list)
{
    json_t *failures = json_put(ctx, root, "failures", json_array());
    EACH(const struct tree_failure, failure, list) {
        json_t *object = json_add(ctx, failures, json_object());
        json_put(ctx, object, "path", json_text(ctx, failure->path));
        json_put(ctx, object, "message", json_text(ctx, failure->message));
    }
}
