/* Makes the addresses in DWARF follow the records. They stand in .debug_addr, in .debug_aranges,
 * and after DW_OP_addr in the expressions of entries and of location lists. */
#include <dwarf.h>

#include "image/dwarf/info.h"
#include "image/dwarf/operands.h"
#include "repair/elf/elf.h"

struct debug_repair {
    struct repair *repair;
    struct debug_info info;
    uint8_t *changed[DEBUG_SECTION_COUNT]; /* A copy of each section that has changed. */
    uint64_t file_end;
    uint64_t budget; /* How many more bytes of lists may be read, since lists can be shared. */
};

struct unit {
    struct debug_repair *job;
    enum debug_section section;
    Dwarf_Half version;
    uint8_t offset_size;
    uint64_t lists_base;
};

static void store(struct debug_repair *job, enum debug_section section, uint64_t at, uint64_t value)
{
    const struct cursor *plain = &job->info.sections[section];
    if (!job->changed[section])
        job->changed[section] = context_copy(job->repair->ctx, plain->bytes, plain->size);
    if (load_le(job->changed[section] + at, WORD) == value)
        return;
    store_le(job->changed[section] + at, WORD, value);
    repair_note(job->repair, CHANGE_DEBUG, at, load_le(plain->bytes + at, WORD), value,
                debug_section_name(section));
}

/* Each cursor here counts from the start of its section. */
static void follow_address(struct debug_repair *job, enum debug_section section, struct cursor *in)
{
    struct destination to = repair_locate(job->repair, cursor_uint(in, WORD));
    if (to.kind == DESTINATION_MOVES && !in->overrun)
        store(job, section, in->at - WORD, to.address);
}

/* A header of this table is as long as an address or two, and reads as none. */
static void follow_address_table(struct debug_repair *job)
{
    for (struct cursor in = job->info.sections[DEBUG_ADDR]; in.at < in.size;)
        follow_address(job, DEBUG_ADDR, &in);
}

static void follow_range(struct debug_repair *job, struct cursor *in)
{
    uint64_t start = cursor_uint(in, WORD), size = cursor_uint(in, WORD);
    const struct records *records = repair_locate(job->repair, start).records;
    if (in->overrun || !records || !region_holds(records->section, start))
        return;
    uint64_t packed = repair_packed(records, start);
    store(job, DEBUG_ARANGES, in->at - WORD - WORD, packed);
    store(job, DEBUG_ARANGES, in->at - WORD, repair_packed(records, start + size) - packed);
}

static void follow_ranges(struct debug_repair *job)
{
    for (struct cursor in = job->info.sections[DEBUG_ARANGES]; in.at < in.size;) {
        uint64_t start = in.at;
        uint8_t offset_size;
        struct cursor set = debug_take_unit(&in, &offset_size);
        skip_fields(&set, "2o11", offset_size);
        cursor_take(&set, (start - set.at) % (UINT64_C(2) * WORD));
        while (set.at < set.size)
            follow_range(job, &set);
    }
}

/* Moves past an expression of `size` bytes. */
static void follow_expression(const struct unit *unit, enum debug_section section,
                              struct cursor *outer, uint64_t size)
{
    struct cursor in = *outer;
    if (!cursor_take(outer, size))
        return;
    for (in.size = outer->at; in.at < in.size;) {
        unsigned operation = (unsigned)cursor_uint(&in, 1);
        if (operation == DW_OP_addr)
            follow_address(unit->job, section, &in);
        else
            skip_operands(&in, operation, unit->version == 2 ? WORD : unit->offset_size);
    }
}

static void follow_old_list(const struct unit *unit, struct cursor *in)
{
    for (;;) {
        uint64_t start = cursor_uint(in, WORD), end = cursor_uint(in, WORD);
        if (!start && !end)
            return;
        if (start != UINT64_MAX)
            follow_expression(unit, DEBUG_LOC, in, cursor_uint(in, 2));
    }
}

static void follow_tagged_list(const struct unit *unit, struct cursor *in)
{
    static const struct {
        const char *fields;
        bool has_expression;
    } kinds[] = {
        [DW_LLE_base_addressx] = {"l", false},  [DW_LLE_startx_endx] = {"ll", true},
        [DW_LLE_startx_length] = {"ll", true},  [DW_LLE_offset_pair] = {"ll", true},
        [DW_LLE_default_location] = {"", true}, [DW_LLE_base_address] = {"8", false},
        [DW_LLE_start_end] = {"88", true},      [DW_LLE_start_length] = {"8l", true},
        [DW_LLE_GNU_view_pair] = {"ll", false},
    };
    for (uint64_t kind; (kind = cursor_uint(in, 1)) != 0 && kind < COUNT_OF(kinds);) {
        skip_fields(in, kinds[kind].fields, 0);
        if (kinds[kind].has_expression)
            follow_expression(unit, DEBUG_LOCLISTS, in, cursor_uleb(in));
    }
}

/* libdw does not see the lists, so it would refuse an offset into them. */
static uint64_t raw_value(const struct unit *unit, const Dwarf_Attribute *attribute)
{
    const struct debug_info *info = &unit->job->info;
    struct cursor in =
        debug_cursor(info, unit->section,
                     (uintptr_t)attribute->valp - (uintptr_t)info->sections[unit->section].bytes);
    return attribute->form == DW_FORM_loclistx ? cursor_uleb(&in)
                                               : cursor_uint(&in, unit->offset_size);
}

static void follow_list(const struct unit *unit, const Dwarf_Attribute *attribute)
{
    struct debug_repair *job = unit->job;
    enum debug_section section = unit->version >= 5 ? DEBUG_LOCLISTS : DEBUG_LOC;
    uint64_t offset = raw_value(unit, attribute);
    if (attribute->form == DW_FORM_loclistx)
        offset = debug_indexed_list(&job->info, unit->lists_base, unit->offset_size, offset);
    struct cursor in = debug_cursor(&job->info, section, offset);
    if (in.overrun || !job->budget)
        return;
    (section == DEBUG_LOC ? follow_old_list : follow_tagged_list)(unit, &in);
    job->budget -= MIN(job->budget, in.at - offset);
}

/* Before DWARF 4, blocks and constants stood for expressions and offsets. */
static int follow_attribute(Dwarf_Attribute *attribute, void *argument)
{
    const struct unit *unit = argument;
    const struct debug_info *info = &unit->job->info;
    unsigned form = attribute->form;
    Dwarf_Block block;
    if (form != DW_FORM_exprloc && attribute->code != DW_AT_location)
        return DWARF_CB_OK;
    if (form == DW_FORM_sec_offset || form == DW_FORM_loclistx || form == DW_FORM_data4 ||
        form == DW_FORM_data8) {
        follow_list(unit, attribute);
    } else if (!dwarf_formblock(attribute, &block)) {
        struct cursor in =
            debug_cursor(info, unit->section,
                         (uintptr_t)block.data - (uintptr_t)info->sections[unit->section].bytes);
        follow_expression(unit, unit->section, &in, block.length);
    }
    return DWARF_CB_OK;
}

static void follow_entry(Dwarf_Die *die, const void *unit)
{
    dwarf_getattrs(die, follow_attribute, (void *)unit, 0);
}

static bool follow_units(struct debug_repair *job)
{
    Dwarf_CU *handle = NULL;
    Dwarf_Die root;
    Dwarf_Attribute base;
    uint8_t kind;
    int status;
    if (!debug_info_open(job->repair->ctx, &job->info))
        return false;
    while (!(status = dwarf_get_units(job->info.dwarf, handle, &handle, NULL, NULL, NULL, NULL))) {
        struct unit unit = {.job = job};
        if (dwarf_cu_info(handle, &unit.version, &kind, &root, NULL, NULL, NULL,
                          &unit.offset_size) ||
            !root.addr)
            return false;
        unit.section = unit.version < 5 && kind == DW_UT_type ? DEBUG_TYPES : DEBUG_INFO;
        if (dwarf_attr(&root, DW_AT_loclists_base, &base))
            unit.lists_base = raw_value(&unit, &base);
        debug_visit_entries(&root, follow_entry, &unit);
    }
    return status > 0;
}

/* Far quicker than reading the entries, which mostly name no record. */
static bool may_name_record(const struct debug_repair *job, enum debug_section section)
{
    const struct cursor *in = &job->info.sections[section];
    for (uint64_t at = 0; at + 1 + WORD <= in->size; at++)
        if (in->bytes[at] == DW_OP_addr &&
            repair_locate(job->repair, load_le(in->bytes + at + 1, WORD)).kind == DESTINATION_MOVES)
            return true;
    return false;
}

static bool read_sections(struct debug_repair *job, const enum debug_section *which, size_t count)
{
    const struct repair *repair = job->repair;
    for (size_t i = 0; i < count; i++)
        if (!debug_section_read(repair->ctx, debug_section_of(repair->binary->elf, which[i]),
                                &job->info.sections[which[i]]))
            return false;
    return true;
}

static bool follow_all(struct debug_repair *job)
{
    enum {
        LIST_SHARING = 32
    };
    static const enum debug_section tables[] = {DEBUG_ADDR, DEBUG_ARANGES, DEBUG_ABBREV};
    static const enum debug_section expressions[] = {DEBUG_INFO, DEBUG_TYPES, DEBUG_LOC,
                                                     DEBUG_LOCLISTS};
    if (!read_sections(job, tables, COUNT_OF(tables)) ||
        !read_sections(job, expressions, COUNT_OF(expressions)))
        return false;
    follow_address_table(job);
    follow_ranges(job);
    const struct cursor *sections = job->info.sections;
    job->budget = LIST_SHARING * (sections[DEBUG_LOC].size + sections[DEBUG_LOCLISTS].size) + 1;
    for (size_t i = 0; i < COUNT_OF(expressions); i++)
        if (may_name_record(job, expressions[i]))
            return follow_units(job) && job->budget;
    return true;
}

/* A compressed section that outgrows its place goes to the end of the file. */
static void write_section(struct debug_repair *job, enum debug_section which)
{
    struct repair *repair = job->repair;
    const struct section *section = debug_section_of(repair->binary->elf, which);
    uint32_t index = image_section_index(repair->binary->elf, section);
    struct cursor plain = {.bytes = job->changed[which], .size = job->info.sections[which].size};
    struct buffer out = {repair->ctx, job->changed[which], plain.size, 0};
    uint64_t offset = section->offset;
    if (section_is_compressed(section)) {
        out = (struct buffer){.ctx = repair->ctx};
        if (!section_compress(section, plain, &out))
            context_out_of_memory(repair->ctx);
    }
    if (out.size > section->size) {
        offset = align_up(job->file_end, WORD);
        job->file_end = offset + out.size;
    }
    PUSH(repair->ctx, &repair->edits, (struct repair_edit){offset, out.size, out.bytes});
    repair_edit_section(repair, index, sh_offset, offset);
    repair_edit_section(repair, index, sh_size, out.size);
}

int repair_debug_info(struct repair *repair)
{
    const struct image *image = repair->binary->elf;
    struct debug_repair job = {.repair = repair, .file_end = image->file->size};
    if (!follow_all(&job))
        return repair_unsupported(repair, "its debug information cannot be read, so it cannot "
                                          "follow the records; remove it with strip -g");
    for (enum debug_section i = 0; i < DEBUG_SECTION_COUNT; i++)
        if (job.changed[i])
            write_section(&job, i);
    if (image_section_named(image, ".gnu_debuglink"))
        context_warn(repair->ctx,
                     "%s: its separate debug file keeps the records' old addresses; repair a file "
                     "before its debug information is split off",
                     image->path);
    return 0;
}
