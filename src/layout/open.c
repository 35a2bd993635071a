#include "layout/open.h"

#include "layout/describe.h"
#include "layout/load.h"
#include "support/text.h"

int layout_open(struct context *ctx, const char *path, const struct layout_request *request,
                struct layout **result)
{
    struct context *scratch = context_child(ctx);
    struct layout *layout = *result = NEW(ctx, struct layout, 1);
    const struct file *file;
    int status = file_open(scratch, path, &file);
    if (!status)
        status = layout_is_saved(file) ? layout_load(ctx, file, request->globals, layout)
                                       : layout_describe(ctx, scratch, file, request, layout);
    context_free(scratch);
    return status;
}

/* Returns whether the request grew. */
static bool request_records_of(struct context *ctx, const struct layout *layout,
                               struct layout_request *request)
{
    size_t before = request->records.count;
    EACH(const struct layout_section, section, &layout->sections) {
        const char *kind = section->records.kind;
        bool wanted = kind && text_equal(kind, record_kind_name(RECORD_USER));
        for (size_t i = 0; wanted && i < before; i++)
            wanted = !text_equal(request->records.at[i].section, section->range.name);
        if (wanted)
            PUSH(ctx, &request->records,
                 (struct record_spec){section->range.name, section->records.size});
    }
    return request->records.count > before;
}

int layout_open_both(struct context *ctx, const char *old_path, const char *new_path,
                     struct layout_request request, struct layout **old, struct layout **new)
{
    TRY(layout_open(ctx, old_path, &request, old));
    request_records_of(ctx, *old, &request);
    TRY(layout_open(ctx, new_path, &request, new));
    return request_records_of(ctx, *new, &request) ? layout_open(ctx, old_path, &request, old) : 0;
}
