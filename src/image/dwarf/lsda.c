/* One function's exception table. Only the call sites have a stated size: the extent of the
 * actions, types and exception specifications is found by walking what the sites refer to. */
#include <dwarf.h>

#include "image/dwarf/eh_frame.h"

struct extent {
    uint64_t actions_at, types_end; /* Offsets in the reader. */
    uint64_t action_size, specification_size, type_count;
    int64_t budget; /* In bytes read. Sites share chains, so a small table can ask for many. */
};

static bool measure_specification(struct cursor in, uint64_t offset, struct extent *extent)
{
    in.at = extent->types_end;
    cursor_take(&in, offset);
    uint64_t start = in.at;
    for (uint64_t type; (type = cursor_uleb(&in)) != 0;)
        extent->type_count = MAX(extent->type_count, type);
    extent->budget -= (int64_t)(in.at - start);
    extent->specification_size = MAX(extent->specification_size, in.at - extent->types_end);
    return extent->types_end && !in.overrun;
}

static bool measure_actions(struct cursor in, uint64_t action, struct extent *extent)
{
    /* A chain with more links than the actions have bytes is a loop. */
    for (uint64_t offset = action - 1, links = 0;
         links <= extent->action_size && extent->budget > 0; links++) {
        in.at = extent->actions_at;
        cursor_take(&in, offset);
        int64_t filter = cursor_sleb(&in);
        uint64_t link = in.at - extent->actions_at, step = (uint64_t)cursor_sleb(&in);
        extent->action_size = MAX(extent->action_size, in.at - extent->actions_at);
        if (filter > 0)
            extent->type_count = MAX(extent->type_count, (uint64_t)filter);
        if (in.overrun || (filter < 0 && !measure_specification(in, ~(uint64_t)filter, extent)))
            return false;
        extent->budget -= (int64_t)(in.at - extent->actions_at - offset);
        if (!step)
            return true;
        offset = link + step;
    }
    return false;
}

static bool read_types(struct context *ctx, struct table_reader reader, const struct extent *extent,
                       struct lsda *lsda)
{
    unsigned size = encoded_size(lsda->type_encoding);
    if (extent->type_count && (!size || extent->type_count > extent->types_end / size))
        return false;
    for (uint64_t filter = 1; filter <= extent->type_count; filter++) {
        reader.in.at = extent->types_end - filter * size;
        PUSH(ctx, &lsda->types, encoded_read(&reader, lsda->type_encoding));
    }
    return !reader.in.overrun;
}

bool lsda_read(struct context *ctx, struct table_reader reader, uint64_t function,
               struct lsda *lsda)
{
    struct cursor *in = &reader.in;
    struct extent extent = {.budget = 4 << 20};
    uint8_t base_encoding = (uint8_t)cursor_uint(in, 1);
    lsda->has_own_base = base_encoding != DW_EH_PE_omit;
    uint64_t base = lsda->has_own_base ? encoded_read(&reader, base_encoding) : function;
    lsda->type_encoding = (uint8_t)cursor_uint(in, 1);
    if (lsda->type_encoding != DW_EH_PE_omit) {
        uint64_t distance = cursor_uleb(in);
        if (!range_fits(in->at, distance, in->size))
            return false;
        extent.types_end = in->at + distance;
    }
    uint8_t encoding = (uint8_t)cursor_uint(in, 1);
    uint64_t table_size = cursor_uleb(in);
    if (in->overrun || !range_fits(in->at, table_size, in->size))
        return false;
    extent.actions_at = in->at + table_size;

    while (in->at < extent.actions_at) {
        struct call_site site = {.start = function + encoded_read(&reader, encoding)};
        site.end = site.start + encoded_read(&reader, encoding);
        uint64_t pad = encoded_read(&reader, encoding);
        site.landing_pad = pad ? base + pad : 0;
        site.action = cursor_uleb(in);
        if (in->overrun || (site.action && !measure_actions(*in, site.action, &extent)))
            return false;
        PUSH(ctx, &lsda->sites, site);
    }
    lsda->actions =
        (struct cursor){.bytes = in->bytes + extent.actions_at, .size = extent.action_size};
    lsda->specifications =
        (struct cursor){.bytes = in->bytes + extent.types_end, .size = extent.specification_size};
    return read_types(ctx, reader, &extent, lsda);
}
