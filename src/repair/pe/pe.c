/* The back end for PE images of x64 and ARM64. */
#include "repair/pe/pe.h"

enum {
    SECTION_DISCARDABLE = 0x02000000,

    /* In the load configuration. */
    HYBRID_METADATA_AT = 200,
    DYNAMIC_RELOCATIONS_SECTION_AT = 228,

    /* In the export directory. */
    EXPORT_COUNT_AT = 20,
    EXPORT_ADDRESSES_AT = 28,
    EXPORT_DIRECTORY_SIZE = 40,

    SYMBOL_VALUE_AT = 8,
    SYMBOL_SECTION_AT = 12,
    SYMBOL_EXTRA_COUNT_AT = 17,
    SYMBOL_SIZE = 18,
};

/* The load configuration starts with its own size, and has grown over the years. */
static const uint8_t *config_field(const struct binary *binary, uint64_t offset, uint64_t width)
{
    struct pe_directory config = pe_directory_of(binary, PE_LOAD_CONFIG);
    struct cursor in = pe_table_at(binary, config.start, config.size ? offset + width : 0);
    return cursor_uint(&in, 4) >= offset + width ? in.bytes + offset : NULL;
}

static int drop_certificates(struct repair *repair)
{
    const struct binary *binary = repair->binary;
    struct pe_directory table = pe_directory_of(binary, PE_CERTIFICATES);
    if (!table.size)
        return 0;
    uint64_t sections_end = 0;
    EACH(const struct region, section, &binary->sections)
        sections_end = MAX(sections_end, section->offset + section->file_size);
    if (table.start < sections_end || !range_fits(table.start, table.size, binary->size))
        return binary_damaged(binary, "its signature is out of place");
    TRY(repair_drop_signature(repair, SIGNATURE_REMOVED));
    repair_edit_field(repair, table.entry, 8, 0);
    if (table.start + table.size == binary->size)
        repair->dropped = table.size;
    else
        repair_edit(repair, table.start, NEW(repair->ctx, uint8_t, table.size), table.size);
    return 0;
}

static bool is_just(const struct binary *binary, const struct region *section,
                    enum pe_directory_index index)
{
    struct pe_directory table = pe_directory_of(binary, index);
    return binary->base + table.start == section->address && table.size >= section->size;
}

static void sort_sections(struct repair *repair)
{
    const struct binary *binary = repair->binary;
    EACH(const struct region, section, &binary->sections) {
        uint64_t flags = load_le(pe_section_header(repair, section) + PE_FLAGS_AT, 4);
        if (section->access & PF_X)
            PUSH(repair->ctx, &repair->code, *section);
        else if (!(flags & SECTION_DISCARDABLE) && !section_holds_images(binary, section) &&
                 !is_just(binary, section, PE_RESOURCES) &&
                 !is_just(binary, section, PE_EXCEPTIONS))
            PUSH(repair->ctx, &repair->data, *section);
    }
}

/* An entry opens with a function's start. On x64 its end follows, where a function may start that
 * needs no entry. */
static void add_function_starts(struct repair *repair)
{
    const struct binary *binary = repair->binary;
    struct pe_directory table = pe_directory_of(binary, PE_EXCEPTIONS);
    int addresses = binary->elf_machine == EM_X86_64 ? 2 : 1;
    for (struct cursor in = pe_table_at(binary, table.start, table.size); in.at < in.size;) {
        for (int i = 0; i < addresses; i++)
            PUSH(repair->ctx, &repair->function_starts, binary->base + cursor_uint(&in, 4));
        cursor_take(&in, 4);
    }
}

static int open_pe(struct repair *repair)
{
    const struct binary *binary = repair->binary;
    const uint8_t *hybrid = config_field(binary, HYBRID_METADATA_AT, WORD);
    if (hybrid && load_le(hybrid, WORD))
        return repair_refuse(repair, repair->padded.at,
                             "it mixes the code of two machines (ARM64EC or ARM64X)");
    struct pe_repair *pe = repair->own = NEW(repair->ctx, struct pe_repair, 1);
    pe->headers = pe_headers_of(binary);
    uint64_t size = binary->sections.count * PE_SECTION_HEADER_SIZE;
    if (!range_fits(pe->headers.sections, size, binary->size))
        return binary_damaged(binary, "the headers are truncated");
    pe->sections = context_copy(repair->ctx, binary->file->bytes + pe->headers.sections, size);
    sort_sections(repair);
    add_function_starts(repair);
    repair->is_fixed = !pe_directory_of(binary, PE_BASE_RELOCATIONS).size;
    return drop_certificates(repair);
}

static int follow_exports(struct repair *repair)
{
    const struct binary *binary = repair->binary;
    struct pe_directory table = pe_directory_of(binary, PE_EXPORTS);
    if (!table.size)
        return 0;
    const uint8_t *directory = pe_table_at(binary, table.start, EXPORT_DIRECTORY_SIZE).bytes;
    if (!directory)
        return binary_damaged(binary, "the exports are truncated");
    uint64_t start = load_le(directory + EXPORT_ADDRESSES_AT, 4);
    struct cursor in = pe_table_at(binary, start, 4 * load_le(directory + EXPORT_COUNT_AT, 4));
    while (in.at < in.size) {
        uint64_t place = binary->base + start + in.at, old = binary->base + cursor_uint(&in, 4);
        uint64_t target;
        TRY(repair_follow_pointer(repair, place, old, &target));
        if (target != old)
            repair_edit_slot(repair, place, 4, target - binary->base);
    }
    return in.overrun ? binary_damaged(binary, "the exports are truncated") : 0;
}

static int relocate(struct repair *repair)
{
    TRY(repair_base_relocations(repair));
    return follow_exports(repair);
}

/* A name of more than eight bytes lies among the strings, which follow the symbols. */
static const char *symbol_name(const struct repair *repair, const uint8_t *symbol, uint64_t strings)
{
    const struct binary *binary = repair->binary;
    struct cursor in = {.bytes = binary->file->bytes, .size = binary->size};
    if (load_le(symbol, 4))
        return context_format(repair->ctx, "%.8s", (const char *)symbol);
    cursor_take(&in, strings + load_le(symbol + 4, 4));
    return cursor_string(&in);
}

static void renumber_section(struct repair *repair, const uint8_t *field)
{
    uint64_t number = repair_pe_section_number(repair, load_le(field, 2));
    if (number != load_le(field, 2))
        repair_edit_bytes(repair, field, &number, 2);
}

/* MinGW's linkers keep a COFF symbol table, whose values count from the start of a section. */
static int update_symbols(struct repair *repair)
{
    const struct binary *binary = repair->binary;
    const struct pe_repair *pe = repair->own;
    uint64_t start = binary_field(binary, pe->headers.file + PE_SYMBOLS_AT, 4);
    uint64_t size = binary_field(binary, pe->headers.file + PE_SYMBOL_COUNT_AT, 4) * SYMBOL_SIZE;
    if (start && !range_fits(start, size, binary->size - repair->dropped))
        return binary_damaged(binary, "the symbols are truncated");
    for (uint64_t at = start; start && at < start + size; at += SYMBOL_SIZE) {
        const uint8_t *symbol = binary->file->bytes + at;
        uint64_t number = load_le(symbol + SYMBOL_SECTION_AT, 2);
        EACH(const struct records, records, &repair->padded) {
            uint64_t first = records->section->address;
            uint64_t old = first + load_le(symbol + SYMBOL_VALUE_AT, 4);
            if (number != records->section->index + 1 || old - first > records->section->size)
                continue;
            uint64_t value = repair_packed(records, old);
            repair_edit_field(repair, at + SYMBOL_VALUE_AT, 4, value - first);
            repair_note(repair, CHANGE_SYMBOL, old, old, value,
                        symbol_name(repair, symbol, start + size));
        }
        renumber_section(repair, symbol + SYMBOL_SECTION_AT);
        at += (uint64_t)symbol[SYMBOL_EXTRA_COUNT_AT] * SYMBOL_SIZE;
    }
    return 0;
}

static int describe(struct repair *repair)
{
    TRY(repair_pe_sections(repair));
    const uint8_t *number = config_field(repair->binary, DYNAMIC_RELOCATIONS_SECTION_AT, 2);
    if (number)
        renumber_section(repair, number);
    return update_symbols(repair);
}

/* The sum of the file's 16-bit words with carries added back, but for the checksum itself, plus
 * the file's size. A file that had none gets none. */
static void seal(struct repair *repair, const struct file *draft)
{
    const struct pe_repair *pe = repair->own;
    uint64_t field = pe->headers.optional + PE_CHECKSUM_AT, sum = 0;
    if (!binary_field(repair->binary, field, 4))
        return;
    for (uint64_t at = 0; at < draft->size; at++)
        sum += at - field < 4 ? 0 : (uint64_t)draft->bytes[at] << (at % 2 * 8);
    while (sum > UINT16_MAX)
        sum = (sum & UINT16_MAX) + (sum >> 16);
    repair_edit_field(repair, field, 4, sum + draft->size);
}

const struct repair_format repair_pe = {
    .fixed_by = "with /fixed",
    .open = open_pe,
    .relocate = relocate,
    .describe = describe,
    .seal = seal,
    .read_fixups = pe_read_fixups,
};
