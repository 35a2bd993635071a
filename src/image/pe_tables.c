#include "image/pe_tables.h"

enum {
    NEW_HEADER_AT = 0x3c, /* In the DOS header. */
    SIGNATURE_SIZE = 4,
    FILE_HEADER_SIZE = 20,
    OPTIONAL_SIZE_AT = 16,
    DIRECTORY_COUNT_AT = 108,
    DIRECTORIES_AT = 112,
};

struct pe_headers pe_headers_of(const struct binary *binary)
{
    uint64_t file = binary_field(binary, NEW_HEADER_AT, 4) + SIGNATURE_SIZE;
    uint64_t optional = file + FILE_HEADER_SIZE;
    return (struct pe_headers){file, optional,
                               optional + binary_field(binary, file + OPTIONAL_SIZE_AT, 2)};
}

struct pe_directory pe_directory_of(const struct binary *binary, enum pe_directory_index index)
{
    struct pe_headers headers = pe_headers_of(binary);
    uint64_t entry = headers.optional + DIRECTORIES_AT + UINT64_C(8) * index;
    if (index >= binary_field(binary, headers.optional + DIRECTORY_COUNT_AT, 4) ||
        entry + 8 > headers.sections || !binary_field(binary, entry + 4, 4))
        return (struct pe_directory){0};
    return (struct pe_directory){entry, binary_field(binary, entry, 4),
                                 binary_field(binary, entry + 4, 4)};
}

struct cursor pe_table_at(const struct binary *binary, uint64_t start, uint64_t size)
{
    const uint8_t *bytes = binary_bytes_at(binary, binary->base + start, size);
    return (struct cursor){bytes, bytes ? size : 0, 0, size && !bytes};
}

static int add_fixup(const struct binary *binary, uint64_t page, uint64_t entry, fixup_vec *fixups)
{
    uint64_t type = entry >> PE_PAGE_BITS;
    if (type == PE_BASED_ABSOLUTE)
        return 0;
    if (type != PE_BASED_DIR64 && type != PE_BASED_HIGHLOW)
        return binary_damaged(binary, "a base relocation is of an unknown type");
    struct fixup fixup = {.address = binary->base + page + entry % (1U << PE_PAGE_BITS),
                          .width = type == PE_BASED_DIR64 ? 8 : 4};
    const uint8_t *slot = binary_bytes_at(binary, fixup.address, fixup.width);
    if (!slot)
        return binary_damaged(binary, "a base relocation lies outside the file's data");
    fixup.target = fixup.word = load_le(slot, fixup.width);
    PUSH(binary->ctx, fixups, fixup);
    return 0;
}

int pe_read_fixups(const struct binary *binary, fixup_vec *fixups)
{
    struct pe_directory table = pe_directory_of(binary, PE_BASE_RELOCATIONS);
    struct cursor in = pe_table_at(binary, table.start, table.size);
    while (in.at < in.size) {
        uint64_t page = cursor_uint(&in, 4), size = cursor_uint(&in, 4);
        if (!size)
            break;
        const uint8_t *entries = cursor_take(&in, size - PE_BLOCK_HEADER_SIZE);
        for (uint64_t at = 0; entries && at + 2 <= size - PE_BLOCK_HEADER_SIZE; at += 2)
            TRY(add_fixup(binary, page, load_le(entries + at, 2), fixups));
    }
    fixups_sort(fixups);
    return in.overrun ? binary_damaged(binary, "the base relocations are truncated") : 0;
}
