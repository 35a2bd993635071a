/* Windows loads an image only if each section starts on the page after the one before it. So the
 * pages that a packed section gives up become a section of their own. */
#include "repair/pe/pe.h"

static const char filler_name[8] = ".unused";

/* `header` is the last in `table`. Returns whether another now follows it. */
static bool shrink(const struct records *records, struct buffer *table)
{
    const struct region *section = records->section;
    uint8_t *header = table->bytes + table->size - PE_SECTION_HEADER_SIZE;
    uint64_t kept = align_up(repair_packed_size(records), section->align);
    store_le(header + PE_VIRTUAL_SIZE_AT, 4, repair_packed_size(records));
    if (kept >= section->size)
        return false;

    uint64_t raw_size = load_le(header + PE_RAW_SIZE_AT, 4), raw_kept = MIN(raw_size, kept);
    uint8_t filler[PE_SECTION_HEADER_SIZE] = {0};
    memcpy(filler, filler_name, sizeof filler_name);
    store_le(filler + PE_VIRTUAL_SIZE_AT, 4, section->size - kept);
    store_le(filler + PE_VIRTUAL_ADDRESS_AT, 4, load_le(header + PE_VIRTUAL_ADDRESS_AT, 4) + kept);
    store_le(filler + PE_RAW_SIZE_AT, 4, raw_size - raw_kept);
    store_le(filler + PE_RAW_OFFSET_AT, 4, raw_size > raw_kept ? section->offset + raw_kept : 0);
    store_le(filler + PE_FLAGS_AT, 4, load_le(header + PE_FLAGS_AT, 4));
    store_le(header + PE_RAW_SIZE_AT, 4, raw_kept);
    buffer_append(table, filler, sizeof filler);
    return true;
}

static bool has_room(const struct repair *repair, uint64_t table_size)
{
    const struct binary *binary = repair->binary;
    const struct pe_repair *pe = repair->own;
    uint64_t start = pe->headers.sections + binary->sections.count * PE_SECTION_HEADER_SIZE;
    uint64_t end = pe->headers.sections + table_size;
    for (uint64_t at = start; at < end; at++)
        if (binary_field(binary, at, 1))
            return false;
    return end <= binary_field(binary, pe->headers.optional + PE_HEADERS_SIZE_AT, 4) &&
           end <= binary->size;
}

int repair_pe_sections(struct repair *repair)
{
    struct pe_repair *pe = repair->own;
    struct buffer table = {.ctx = repair->ctx};
    EACH(const struct region, section, &repair->binary->sections) {
        buffer_append(&table, pe_section_header(repair, section), PE_SECTION_HEADER_SIZE);
        EACH(const struct records, records, &repair->padded)
            if (records->section == section && shrink(records, &table))
                PUSH(repair->ctx, &pe->split, section->index + 1);
    }
    if (pe->split.count && !has_room(repair, table.size))
        return repair_refuse(repair, repair->padded.at,
                             "the pages that it gives up need a section header, and the headers "
                             "have no room for one");
    repair_edit(repair, pe->headers.sections, table.bytes, table.size);
    repair_edit_field(repair, pe->headers.file + PE_SECTION_COUNT_AT, 2,
                      table.size / PE_SECTION_HEADER_SIZE);
    return 0;
}

uint64_t repair_pe_section_number(const struct repair *repair, uint64_t number)
{
    const struct pe_repair *pe = repair->own;
    uint64_t added = 0;
    EACH(const uint32_t, split, &pe->split)
        added += *split < number;
    return number > repair->binary->sections.count ? number : number + added;
}
