/* Encodes the base relocations again, in the room that their section has. */
#include "repair/pe/pe.h"

static void encode(const struct repair *repair, struct buffer *out)
{
    const fixup_vec *fixups = &repair->fixups;
    const uint64_t page_size = UINT64_C(1) << PE_PAGE_BITS, base = repair->binary->base;
    for (size_t i = 0; i < fixups->count;) {
        uint64_t page = align_down(fixups->at[i].address - base, page_size), block = out->size;
        buffer_uint(out, PE_BLOCK_HEADER_SIZE, page);
        for (; i < fixups->count && fixups->at[i].address - base - page < page_size; i++) {
            uint64_t type = fixups->at[i].width == WORD ? PE_BASED_DIR64 : PE_BASED_HIGHLOW;
            buffer_uint(out, 2, type << PE_PAGE_BITS | (fixups->at[i].address - base - page));
        }
        buffer_align(out, 4);
        store_le(out->bytes + block + 4, 4, out->size - block);
    }
}

int repair_base_relocations(struct repair *repair)
{
    const struct binary *binary = repair->binary;
    struct pe_directory table = pe_directory_of(binary, PE_BASE_RELOCATIONS);
    const struct region *section = binary_section_at(binary, binary->base + table.start);
    const struct records *moved;
    TRY(repair_fixups(repair, section ? section->name : NULL, &moved));
    if (!moved || !section)
        return 0;

    struct buffer out = {.ctx = repair->ctx};
    encode(repair, &out);
    repair_edit_field(repair, table.entry + 4, 4, out.size);
    uint64_t start = binary->base + table.start - section->address;
    if (out.size <= table.size) {
        buffer_extend(&out, table.size - out.size);
    } else {
        /* Blocks are rounded up, so the same slots can take a few bytes more. */
        uint8_t *header = pe_section_header(repair, section);
        uint64_t room =
            MIN(load_le(header + PE_RAW_SIZE_AT, 4), align_up(section->size, section->align));
        if (start + table.size != section->size || start + out.size > room)
            return repair_refuse(repair, moved, "its base relocations no longer fit their section");
        store_le(header + PE_VIRTUAL_SIZE_AT, 4, start + out.size);
    }
    repair_edit(repair, section->offset + start, out.bytes, out.size);
    return 0;
}
