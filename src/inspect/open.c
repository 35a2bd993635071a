#include "inspect/open.h"

#include <inttypes.h>

#include "inspect/describe.h"
#include "inspect/load_json.h"
#include "support/text.h"

static int open_side(struct context *ctx, const char *path, const struct layout_request *request,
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

/* Returns whether the layout has the section. Only a saved one can lack its records. */
static bool check_section(struct context *ctx, const char *path, const struct layout *layout,
                          const struct record_spec *spec)
{
    const char *name = layout_name(ctx, spec->section);
    EACH(const struct layout_section, section, &layout->sections) {
        if (!section->range.file_size || !text_equal(section->range.name, name))
            continue;
        if (!section->records.kind)
            context_warn(ctx,
                         "%s: saved without the records of '%s', so their stride is unknown; save "
                         "it again with --record %s=%" PRIu64,
                         path, name, name, spec->size);
        return true;
    }
    return false;
}

/* A --record that has no effect would let a check pass that was never made. */
static void check_records(struct context *ctx, const record_spec_vec *specs,
                          const char *const *paths, struct layout *const *layouts, size_t count)
{
    EACH(const struct record_spec, spec, specs) {
        bool is_used = false;
        for (size_t i = 0; i < count; i++)
            is_used |= check_section(ctx, paths[i], layouts[i], spec);
        if (!is_used)
            context_warn(ctx, "no file has records in a section named '%s'", spec->section);
    }
}

int layout_open(struct context *ctx, const char *path, const struct layout_request *request,
                struct layout **layout)
{
    TRY(open_side(ctx, path, request, layout));
    check_records(ctx, &request->records, &path, layout, 1);
    return 0;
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
    TRY(open_side(ctx, old_path, &request, old));
    request_records_of(ctx, *old, &request);
    TRY(open_side(ctx, new_path, &request, new));
    if (request_records_of(ctx, *new, &request))
        TRY(open_side(ctx, old_path, &request, old));
    check_records(ctx, &request.records, (const char *const[]){old_path, new_path},
                  (struct layout *const[]){*old, *new}, 2);
    return 0;
}
