/* Range lists, location lists and .debug_aranges. Every new list sets its own base address, so
 * none depends on what becomes of its unit's. */
#include <dwarf.h>

#include "rewrite/dwarf/job.h"

struct list_writer {
    struct buffer *out;
    bool is_tagged; /* As from DWARF 5 on, where entries start with their kind. */
    uint64_t base;
    struct buffer *views; /* For a location list that has them. */
};

static struct list_writer begin_list(const struct debug_job *job, struct buffer *out)
{
    struct list_writer writer = {out, job->unit.version >= 5, UINT64_MAX, NULL};
    if (!writer.is_tagged) {
        buffer_uint(writer.out, ADDRESS_SIZE, UINT64_MAX);
        buffer_uint(writer.out, ADDRESS_SIZE, 0);
    }
    return writer;
}

/* The two kinds of list number their entries differently. */
static void put_range(struct list_writer *writer, struct code_range range, unsigned set_base,
                      unsigned offset_pair)
{
    struct buffer *out = writer->out;
    if (!writer->is_tagged) {
        buffer_uint(out, ADDRESS_SIZE, range.start);
        buffer_uint(out, ADDRESS_SIZE, range.end);
        return;
    }
    if (range.start < writer->base) {
        buffer_uint(out, 1, set_base);
        buffer_uint(out, ADDRESS_SIZE, writer->base = range.start);
    }
    buffer_uint(out, 1, offset_pair);
    buffer_uleb(out, range.start - writer->base);
    buffer_uleb(out, range.end - writer->base);
}

static void end_list(const struct list_writer *writer)
{
    buffer_extend(writer->out, writer->is_tagged ? 1 : 2 * ADDRESS_SIZE);
}

static void put_pieces(struct debug_job *job, Dwarf_Die *die, struct list_writer *writer)
{
    struct code_range rest, piece;
    Dwarf_Addr base;
    ptrdiff_t next = 0;
    while (!job->damage && (next = dwarf_ranges(die, next, &base, &rest.start, &rest.end)) > 0)
        for (debug_spend(job, 1); code_next_piece(&job->map, &rest, &piece); debug_spend(job, 1))
            if (piece.start < piece.end)
                put_range(writer, piece, DW_RLE_base_address, DW_RLE_offset_pair);
    if (next < 0)
        debug_damaged(job, "a range list is unreadable");
    end_list(writer);
}

uint64_t translate_ranges(struct debug_job *job, Dwarf_Die *die)
{
    uint64_t place = job->unit.ranges.bytes.size;
    struct list_writer writer = begin_list(job, &job->unit.ranges.bytes);
    put_pieces(job, die, &writer);
    return place;
}

void add_unit_to_aranges(struct debug_job *job)
{
    struct debug_unit *unit = &job->unit;
    struct buffer *out = &job->out[DEBUG_ARANGES];
    size_t header = out->size, start = begin_unit(out, unit->offset_size);
    buffer_uint(out, 2, 2); /* The version. */
    buffer_uint(out, unit->offset_size, unit->offset);
    buffer_uint(out, 2, ADDRESS_SIZE); /* And no segment. */
    buffer_align(out, UINT64_C(2) * ADDRESS_SIZE);
    size_t first = out->size;
    put_pieces(job, &unit->root, &(struct list_writer){.out = out});
    /* These pairs are a start and a length. */
    for (uint8_t *pair = out->bytes + first; pair < out->bytes + out->size; pair += 16)
        store_le(pair + 8, ADDRESS_SIZE, load_le(pair + 8, 8) - load_le(pair, 8));
    end_unit(out, unit->offset_size, start);
    if (out->size - first == 16 && dwarf_tag(&unit->root) != DW_TAG_compile_unit)
        out->size = header;
}

struct location_reader {
    struct cursor in;
    uint64_t base;
};

enum location_kind {
    LOCATION_END,
    LOCATION_RANGE,
    LOCATION_DEFAULT,
    LOCATION_NOTHING,
};

static enum location_kind read_plain(struct location_reader *reader, struct code_range *range)
{
    uint64_t start = cursor_uint(&reader->in, ADDRESS_SIZE);
    uint64_t end = cursor_uint(&reader->in, ADDRESS_SIZE);
    *range = (struct code_range){reader->base + start, reader->base + end};
    if (start != UINT64_MAX)
        return start || end ? LOCATION_RANGE : LOCATION_END;
    reader->base = end;
    return LOCATION_NOTHING;
}

static enum location_kind read_tagged(struct debug_job *job, struct location_reader *reader,
                                      struct code_range *range)
{
    struct cursor *in = &reader->in;
    uint64_t kind = cursor_uint(in, 1);
    switch (kind) {
    case DW_LLE_end_of_list:
        return LOCATION_END;
    case DW_LLE_base_addressx:
        reader->base = indexed_address(job, cursor_uleb(in));
        return LOCATION_NOTHING;
    case DW_LLE_base_address:
        reader->base = cursor_uint(in, ADDRESS_SIZE);
        return LOCATION_NOTHING;
    case DW_LLE_default_location:
        return LOCATION_DEFAULT;
    case DW_LLE_offset_pair:
        range->start = reader->base + cursor_uleb(in);
        range->end = reader->base + cursor_uleb(in);
        return LOCATION_RANGE;
    case DW_LLE_startx_endx:
    case DW_LLE_startx_length:
        range->start = indexed_address(job, cursor_uleb(in));
        range->end = kind == DW_LLE_startx_endx ? indexed_address(job, cursor_uleb(in))
                                                : range->start + cursor_uleb(in);
        return LOCATION_RANGE;
    case DW_LLE_start_end:
    case DW_LLE_start_length:
        range->start = cursor_uint(in, ADDRESS_SIZE);
        range->end = kind == DW_LLE_start_end ? cursor_uint(in, ADDRESS_SIZE)
                                              : range->start + cursor_uleb(in);
        return LOCATION_RANGE;
    case DW_LLE_GNU_view_pair:
        cursor_uleb(in);
        cursor_uleb(in);
        return LOCATION_NOTHING;
    default:
        in->overrun = true;
        return LOCATION_END;
    }
}

/* A variable does not outlive its function, so a range stays in one piece. */
static struct code_range translate_range(struct debug_job *job, struct code_range range)
{
    struct code_range rest = range, piece;
    if (code_inner_range(&job->map, &range))
        return range;
    if (!code_span_at(&job->map, range.start))
        return (struct code_range){1, 1};
    if (!code_next_piece(&job->map, &rest, &piece))
        piece.start = piece.end = code_start(&job->map, range.start);
    piece.start = code_within_call(&job->map, range.start, piece.start);
    if (rest.start == range.end)
        piece.end = code_within_call(&job->map, range.end, piece.end);
    return piece;
}

/* One entry of a location list. */
struct location {
    struct cursor counted; /* The expression, with its size before it. */
    uint64_t size;
    struct code_range range; /* In the output. */
    struct code_range views; /* gcc's numbers for places within one address. */
};

static void put_expression(struct debug_job *job, struct buffer *out, const struct location *entry)
{
    buffer_append(out, entry->counted.bytes, entry->counted.size);
    translate_expression(job, out->bytes + out->size - entry->size, entry->size);
    debug_spend(job, entry->counted.size);
}

static void put_piece(struct debug_job *job, struct list_writer *writer,
                      const struct location *entry, struct code_range piece)
{
    put_range(writer, piece, DW_LLE_base_address, DW_LLE_offset_pair);
    put_expression(job, writer->out, entry);
    if (!writer->views)
        return;
    buffer_uleb(writer->views, piece.start == entry->range.start ? entry->views.start : 0);
    buffer_uleb(writer->views, piece.end == entry->range.end ? entry->views.end : 0);
}

/* Where a check has used its register, a variable has no location, rather than a wrong value. */
static void put_location(struct debug_job *job, struct list_writer *writer,
                         const struct location *entry)
{
    struct cursor expression = entry->counted;
    expression.at = expression.size - entry->size;
    regset registers = expression_registers(job, expression);
    size_t before = writer->out->size;
    for (struct code_range rest = entry->range, gap;
         !job->damage && clobbered_next_gap(job->clobbered, registers, &rest, &gap);)
        put_piece(job, writer, entry, gap);
    if (writer->out->size == before)
        put_piece(job, writer, entry, (struct code_range){entry->range.start, entry->range.start});
}

/* Leaves the list in job->list. gcc puts a list's views right before it, and so does this. */
static void put_locations(struct debug_job *job, struct cursor in, struct cursor *views)
{
    job->list.size = 0;
    struct list_writer writer = begin_list(job, &job->list);
    writer.views = views ? &job->unit.locations.bytes : NULL;
    struct location_reader reader = {in, job->unit.base};
    for (;;) {
        struct code_range range;
        enum location_kind kind =
            writer.is_tagged ? read_tagged(job, &reader, &range) : read_plain(&reader, &range);
        if (kind == LOCATION_END)
            break;
        if (kind == LOCATION_NOTHING)
            continue;
        uint64_t start = reader.in.at;
        struct location entry = {.size = writer.is_tagged ? cursor_uleb(&reader.in)
                                                          : cursor_uint(&reader.in, 2)};
        if (!cursor_take(&reader.in, entry.size))
            break;
        entry.counted = (struct cursor){.bytes = in.bytes + start, .size = reader.in.at - start};
        if (kind == LOCATION_DEFAULT) {
            buffer_uint(writer.out, 1, DW_LLE_default_location);
            put_expression(job, writer.out, &entry);
            continue;
        }
        entry.range = translate_range(job, range);
        entry.views.start = views ? cursor_uleb(views) : 0;
        entry.views.end = views ? cursor_uleb(views) : 0;
        put_location(job, &writer, &entry);
    }
    end_list(&writer);
    debug_spend(job, reader.in.at - in.at);
    if (reader.in.overrun)
        debug_damaged(job, "a location list is unreadable");
}

void translate_locations(struct debug_job *job, Dwarf_Attribute *list, Dwarf_Attribute *views)
{
    struct debug_unit *unit = &job->unit;
    enum debug_section section = unit->version >= 5 ? DEBUG_LOCLISTS : DEBUG_LOC;
    uint64_t offset = field_value(job, list);
    if (list->form == DW_FORM_loclistx)
        offset = debug_indexed_list(&job->in, unit->loclists_base, unit->offset_size, offset);
    struct lists *lists = &unit->locations;
    struct cursor old_views = debug_cursor(&job->in, section, views ? field_value(job, views) : 0);
    if (views)
        use_list(job, lists, views, lists->bytes.size);
    put_locations(job, debug_cursor(&job->in, section, offset), views ? &old_views : NULL);
    use_list(job, lists, list, lists->bytes.size);
    buffer_append(&lists->bytes, job->list.bytes, job->list.size);
}

void use_list(struct debug_job *job, struct lists *lists, Dwarf_Attribute *attribute, uint64_t list)
{
    uint64_t index = form_is_leb(attribute->form) ? field_value(job, attribute) : NO_INDEX;
    struct cursor field = field_of(job, attribute);
    lists->has_indices |= index != NO_INDEX;
    PUSH(job->scratch, &lists->uses, (struct list_use){field, index, list});
}

static int by_index(const void *left, const void *right)
{
    const struct list_use *a = left, *b = right;
    int order = ORDER(a->index, b->index);
    return order ? order : ORDER(a->list, b->list);
}

/* Units may have shared one table of offsets; each now gets its own. No index grows, so each fits
 * its field. Returns how many there are. */
static uint64_t renumber(struct debug_job *job, struct lists *lists)
{
    uint64_t count = 0;
    if (!lists->has_indices)
        return 0;
    SORT(&lists->uses, by_index);
    EACH(const struct list_use, use, &lists->uses) {
        if (use->index == NO_INDEX)
            break;
        count += !count || use->index != use[-1].index;
        field_store(job, use->field, true, count - 1);
    }
    return count;
}

static void write_lists(struct debug_job *job, struct lists *lists, enum debug_section section,
                        unsigned base_name)
{
    struct debug_unit *unit = &job->unit;
    struct buffer *out = &job->out[section];
    Dwarf_Attribute base;
    bool has_base = dwarf_attr(&unit->root, base_name, &base), has_header = unit->version >= 5;
    if (!lists->uses.count && !has_base)
        return;
    uint64_t count = renumber(job, lists);
    size_t start = has_header ? begin_unit(out, unit->offset_size) : 0;
    if (has_header) /* The version, the sizes of an address and a segment, and the count. */
        buffer_uint(out, 8, 5 | ADDRESS_SIZE << 16 | count << 32);
    if (has_base)
        field_store(job, field_of(job, &base), false, out->size);
    uint64_t table_size = count * unit->offset_size, first = out->size + table_size;
    EACH(const struct list_use, use, &lists->uses) {
        if (use->index == NO_INDEX)
            field_store(job, use->field, false, first + use->list);
        else if (use == lists->uses.at || use->index != use[-1].index)
            buffer_uint(out, unit->offset_size, table_size + use->list);
    }
    buffer_append(out, lists->bytes.bytes, lists->bytes.size);
    if (has_header)
        end_unit(out, unit->offset_size, start);
    if (unit->offset_size == 4 && out->size > UINT32_MAX)
        debug_damaged(job, "its lists would pass 4 GiB");
    lists->bytes.size = lists->uses.count = 0;
}

void finish_lists(struct debug_job *job)
{
    bool is_tagged = job->unit.version >= 5;
    write_lists(job, &job->unit.ranges, is_tagged ? DEBUG_RNGLISTS : DEBUG_RANGES,
                DW_AT_rnglists_base);
    write_lists(job, &job->unit.locations, is_tagged ? DEBUG_LOCLISTS : DEBUG_LOC,
                DW_AT_loclists_base);
}
