/* The walk over every debugging information entry, and what becomes of each attribute. */
#include <dwarf.h>

#include "rewrite/dwarf/job.h"

/* The attributes that mean something only together. `valp` is NULL in those that are absent. */
struct entry {
    struct debug_job *job;
    Dwarf_Die *die;
    Dwarf_Attribute low, high, location, views;
    bool holds_address; /* In any attribute, or by way of one. */
};

static bool is_address(unsigned form)
{
    return form == DW_FORM_addr || form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
           (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

static uint64_t address_of(struct debug_job *job, Dwarf_Attribute *attribute)
{
    Dwarf_Addr address = 0;
    if (dwarf_formaddr(attribute, &address))
        debug_damaged(job, "an address is unreadable");
    return address;
}

static void store_address(struct debug_job *job, const Dwarf_Attribute *attribute, uint64_t address)
{
    if (attribute->form == DW_FORM_addr)
        field_store(job, field_of(job, attribute), false, address);
    else
        store_indexed_address(job, field_value(job, attribute), address);
}

/* Stands at the tag. libdw's offset for the first attribute is that of the abbreviation itself. */
static struct cursor find_abbreviation(struct debug_job *job, Dwarf_Die *die)
{
    Dwarf_Off offset = UINT64_MAX;
    dwarf_getabbrevattr(die->abbrev, 0, NULL, NULL, &offset);
    struct cursor in = debug_cursor(&job->in, DEBUG_ABBREV, offset);
    in.overrun |= cursor_uleb(&in) != dwarf_getabbrevcode(die->abbrev);
    return in;
}

/* Where an entry's abbreviation names an attribute. */
static struct cursor find_specification(struct debug_job *job, Dwarf_Die *die, unsigned name)
{
    struct cursor in = find_abbreviation(job, die);
    cursor_uleb(&in); /* The tag, and whether it has children. */
    cursor_uint(&in, 1);
    while (!in.overrun) {
        struct cursor specification = in;
        if (cursor_uleb(&in) == name)
            return specification;
        if (cursor_uleb(&in) == DW_FORM_implicit_const)
            cursor_sleb(&in);
    }
    debug_damaged(job, "an abbreviation is unreadable");
    return in;
}

static void replace_leb(struct debug_job *job, struct cursor in, uint64_t value)
{
    uint64_t start = in.at;
    cursor_uleb(&in);
    if (!in.overrun)
        store_padded_leb(job->out[DEBUG_ABBREV].bytes + start, in.at - start, value);
}

/* Makes a skeleton a plain unit, with lines and nothing else. The name of its .dwo file goes under
 * an attribute that no reader follows, and its first number grows over the ID in its header. */
static void cut_off_split_unit(struct debug_job *job, Dwarf_Die *die, unsigned name)
{
    enum {
        ID_SIZE = 8
    };
    const struct debug_unit *unit = &job->unit;
    job->has_split_units = true;
    replace_leb(job, find_specification(job, die, name), DW_AT_picture_string);
    if (unit->kind != DW_UT_skeleton || unit->version < 5 || die->addr != unit->root.addr)
        return;
    replace_leb(job, find_abbreviation(job, die), DW_TAG_compile_unit);
    uint8_t *bytes = job->out[DEBUG_INFO].bytes;
    struct cursor in = debug_cursor(&job->in, DEBUG_INFO, dwarf_dieoffset(die));
    uint64_t id = in.at - ID_SIZE, code = cursor_uleb(&in);
    store_padded_leb(bytes + id, in.at - id, code);
    bytes[id - unit->offset_size - 2] = DW_UT_compile; /* Before the address size and an offset. */
}

/* Turns the pair of bounds into DW_AT_ranges, and a blank description that fills the rest. All
 * entries of one abbreviation fare alike, since only their forms decide whether this is possible.
 */
static bool replace_bounds_by_list(const struct entry *entry)
{
    struct debug_job *job = entry->job;
    struct debug_unit *unit = &job->unit;
    struct cursor low = field_of(job, &entry->low), high = field_of(job, &entry->high);
    struct cursor in = find_specification(job, entry->die, DW_AT_low_pc);
    uint64_t start = in.at;
    cursor_uleb(&in);
    bool is_plain = cursor_uleb(&in) == entry->low.form;
    uint64_t middle = in.at;
    is_plain &= cursor_uleb(&in) == DW_AT_high_pc && cursor_uleb(&in) == entry->high.form;
    bool has_room = entry->low.form == DW_FORM_addr ||
                    (!form_is_leb(entry->high.form) && high.size - high.at >= unit->offset_size);
    if (!is_plain || !has_room || job->damage)
        return false;

    uint8_t *abbreviation = job->out[DEBUG_ABBREV].bytes;
    unsigned form = unit->version >= 4       ? DW_FORM_sec_offset
                    : unit->offset_size == 4 ? DW_FORM_data4
                                             : DW_FORM_data8;
    abbreviation[start] = DW_AT_ranges;
    store_padded_leb(abbreviation + start + 1, middle - start - 1, form);
    abbreviation[middle] = DW_AT_description;
    store_padded_leb(abbreviation + middle + 1, in.at - middle - 1, DW_FORM_string);

    low.size = low.at + unit->offset_size;
    uint64_t list = translate_ranges(job, entry->die);
    PUSH(job->scratch, &unit->ranges.uses, (struct list_use){low, NO_INDEX, list});
    uint8_t *bytes = job->out[unit->section].bytes;
    memset(bytes + low.size, ' ', high.size - low.size);
    bytes[high.size - 1] = 0;
    return true;
}

static bool is_call_site(Dwarf_Die *die)
{
    return dwarf_tag(die) == DW_TAG_GNU_call_site;
}

static void translate_bounds(struct entry *entry)
{
    struct debug_job *job = entry->job;
    uint64_t start = address_of(job, &entry->low);
    if (!entry->high.valp) {
        store_address(job, &entry->low,
                      is_call_site(entry->die) ? code_return(&job->map, start)
                                               : code_start(&job->map, start));
        return;
    }
    /* A unit's code may come apart, and dwz and assemblers leave a length no room to grow. */
    unsigned form = entry->high.form;
    if ((entry->die->addr == job->unit.root.addr || form == DW_FORM_udata ||
         form == DW_FORM_data1 || form == DW_FORM_data2) &&
        replace_bounds_by_list(entry))
        return;

    struct code_range rest = {start, is_address(form) ? address_of(job, &entry->high)
                                                      : start + field_value(job, &entry->high)};
    struct code_range piece = {code_start(&job->map, start), code_start(&job->map, start)};
    if (!code_span_at(&job->map, start))
        return;
    code_next_piece(&job->map, &rest, &piece);
    store_address(job, &entry->low, piece.start);
    if (is_address(form))
        store_address(job, &entry->high, piece.end);
    else
        field_store(job, field_of(job, &entry->high), form_is_leb(form), piece.end - piece.start);
}

static void record_definition(struct debug_job *job, Dwarf_Die *die, uint64_t address)
{
    const struct program *program = job->plan->program;
    const struct object *object = object_at(program->objects, address);
    if (!object || object->start != address || dwarf_tag(die) != DW_TAG_variable)
        return;
    const struct definition definition = definition_of(die);
    if (definition.file && definition.has_line)
        PUSH(job->scratch, &job->found,
             (struct found_definition){(uint32_t)(object - program->objects->at), definition});
}

static void translate_block(const struct entry *entry, Dwarf_Attribute *attribute)
{
    struct debug_job *job = entry->job;
    Dwarf_Block block;
    if (dwarf_formblock(attribute, &block)) {
        debug_damaged(job, "an expression is cut short");
        return;
    }
    const struct cursor *section = &job->in.sections[job->unit.section];
    uint64_t offset = (uintptr_t)block.data - (uintptr_t)section->bytes;
    if (!range_fits(offset, block.length, section->size))
        return;
    uint64_t address =
        translate_expression(job, job->out[job->unit.section].bytes + offset, block.length);
    if (address && attribute->code == DW_AT_location)
        record_definition(job, entry->die, address);
}

/* The header of a unit's macros names its line table too. */
static void translate_macros(struct debug_job *job, const Dwarf_Attribute *attribute)
{
    enum {
        WIDE_OFFSETS = 1,
        HAS_LINE_TABLE = 2
    };
    struct cursor in = debug_cursor(&job->in, DEBUG_MACRO, field_value(job, attribute));
    uint64_t flags = cursor_uint(&in, 3) >> 16; /* After the version. */
    unsigned width = flags & WIDE_OFFSETS ? 8 : 4;
    uint64_t place = in.at, offset = cursor_uint(&in, width);
    if (flags & HAS_LINE_TABLE && !in.overrun)
        store_le(job->out[DEBUG_MACRO].bytes + place, width, new_line_table(job, offset));
}

static bool holds_location(unsigned name)
{
    return name == DW_AT_location || name == DW_AT_frame_base || name == DW_AT_string_length ||
           name == DW_AT_return_addr || name == DW_AT_data_member_location ||
           name == DW_AT_segment || name == DW_AT_static_link || name == DW_AT_use_location ||
           name == DW_AT_vtable_elem_location;
}

/* Returns whether the form can hold an address. Before DWARF 4, blocks and constants stood for
 * expressions and offsets. */
static bool translate_by_form(struct entry *entry, Dwarf_Attribute *attribute)
{
    struct debug_job *job = entry->job;
    unsigned form = attribute->form;
    if (is_address(form)) {
        store_address(job, attribute, plan_new_address(job->plan, address_of(job, attribute)));
    } else if (form == DW_FORM_exprloc || (holds_location(attribute->code) &&
                                           (form == DW_FORM_block1 || form == DW_FORM_block2 ||
                                            form == DW_FORM_block4 || form == DW_FORM_block))) {
        translate_block(entry, attribute);
    } else if (holds_location(attribute->code) &&
               (form == DW_FORM_sec_offset || form == DW_FORM_loclistx ||
                (job->unit.version < 4 && attribute->code != DW_AT_data_member_location &&
                 (form == DW_FORM_data4 || form == DW_FORM_data8)))) {
        if (attribute->code == DW_AT_location)
            entry->location = *attribute;
        else
            translate_locations(job, attribute, NULL);
    } else {
        return false;
    }
    return true;
}

static int translate_attribute(Dwarf_Attribute *attribute, void *argument)
{
    struct entry *entry = argument;
    struct debug_job *job = entry->job;
    bool holds_address = true;
    switch (attribute->code) {
    case DW_AT_low_pc:
        entry->low = *attribute;
        break;
    case DW_AT_high_pc:
        entry->high = *attribute;
        break;
    case DW_AT_GNU_locviews:
        entry->views = *attribute;
        break;
    case DW_AT_entry_pc:
    case DW_AT_call_pc:
        if (is_address(attribute->form))
            store_address(job, attribute, code_start(&job->map, address_of(job, attribute)));
        break;
    case DW_AT_call_return_pc:
        store_address(job, attribute, code_return(&job->map, address_of(job, attribute)));
        break;
    case DW_AT_ranges:
        use_list(job, &job->unit.ranges, attribute, translate_ranges(job, entry->die));
        break;
    case DW_AT_stmt_list:
        field_store(job, field_of(job, attribute), false,
                    new_line_table(job, field_value(job, attribute)));
        break;
    case DW_AT_macros:
    case DW_AT_GNU_macros:
        translate_macros(job, attribute);
        break;
    case DW_AT_dwo_name:
    case DW_AT_GNU_dwo_name:
        cut_off_split_unit(job, entry->die, attribute->code);
        break;
    default:
        holds_address = translate_by_form(entry, attribute);
    }
    entry->holds_address |= holds_address;
    return job->damage ? DWARF_CB_ABORT : DWARF_CB_OK;
}

/* Whether each entry of an abbreviation may choose a form for itself. */
static bool has_indirect_form(Dwarf_Abbrev *abbreviation)
{
    unsigned form;
    for (size_t i = 0; !dwarf_getabbrevattr(abbreviation, i, NULL, &form, NULL); i++)
        if (form == DW_FORM_indirect)
            return true;
    return false;
}

/* Returns whether the entries of this one's abbreviation may need it too. */
static bool translate_entry(struct debug_job *job, Dwarf_Die *die)
{
    struct entry entry = {.job = job, .die = die};
    if (dwarf_getattrs(die, translate_attribute, &entry, 0) != 1) {
        debug_damaged(job, "an entry is unreadable");
        return true;
    }
    if (entry.low.valp)
        translate_bounds(&entry);
    if (entry.location.valp)
        translate_locations(job, &entry.location, entry.views.valp ? &entry.views : NULL);
    return entry.holds_address || has_indirect_form(die->abbrev);
}

/* Steps to the entry that is stored next, so that no subtree is read twice. */
static bool next_entry(struct debug_job *job, Dwarf_Die *die, const uint8_t *end)
{
    Dwarf_Die next = {0};
    int status = dwarf_child(die, &next);
    status = status == 1 ? dwarf_siblingof(die, &next) : status;
    if (status < 0)
        debug_damaged(job, "an entry is unreadable");
    uint8_t *at = next.addr;
    if (status < 0 || !at || at <= (uint8_t *)die->addr)
        return false;
    if (status == 0 && at < end) {
        *die = next;
        return true;
    }
    while (at < end && !*at) /* The ends of lists of children. */
        at++;
    *die = (Dwarf_Die){.addr = at, .cu = die->cu};
    return at < end;
}

void translate_entries(struct debug_job *job)
{
    struct cursor in = debug_cursor(&job->in, job->unit.section, job->unit.offset);
    debug_take_unit(&in, &(uint8_t){0});
    Dwarf_Die die = job->unit.root;
    /* Most entries describe types. These are the one-byte abbreviation codes known to do so. */
    bool is_plain[UINT8_MAX + 1] = {0};
    Dwarf_Abbrev *abbreviations[UINT8_MAX + 1] = {0}; /* libdw takes a lock to find one. */
    do {
        uint8_t code = *(const uint8_t *)die.addr;
        die.abbrev = abbreviations[code];
        if (!is_plain[code])
            is_plain[code] = !translate_entry(job, &die) && code <= INT8_MAX;
        abbreviations[code] = code <= INT8_MAX ? die.abbrev : NULL;
    } while (!job->damage && next_entry(job, &die, in.bytes + in.at));
}
