/* The tables of a 64-bit PE image that LIEF's C API does not tell, as Microsoft's "PE Format"
 * describes them. */
#ifndef IMAGE_PE_TABLES_H
#define IMAGE_PE_TABLES_H

#include "image/fixups.h"

/* Where fields lie in the file header, the optional header and a section's header. */
enum {
    PE_SECTION_COUNT_AT = 2,
    PE_SYMBOLS_AT = 8,
    PE_SYMBOL_COUNT_AT = 12,
    PE_HEADERS_SIZE_AT = 60,
    PE_CHECKSUM_AT = 64,
    PE_VIRTUAL_SIZE_AT = 8,
    PE_VIRTUAL_ADDRESS_AT = 12,
    PE_RAW_SIZE_AT = 16,
    PE_RAW_OFFSET_AT = 20,
    PE_FLAGS_AT = 36,
    PE_SECTION_HEADER_SIZE = 40,
};

/* A block of base relocations serves one page. An entry is a type above an offset in the page. */
enum {
    PE_BLOCK_HEADER_SIZE = 8,
    PE_PAGE_BITS = 12,
    PE_BASED_ABSOLUTE = 0, /* Fills a block up. */
    PE_BASED_HIGHLOW = 3,
    PE_BASED_DIR64 = 10,
};

/* Offsets in the file. */
struct pe_headers {
    uint64_t file, optional, sections;
};
struct pe_headers pe_headers_of(const struct binary *binary);

enum pe_directory_index {
    PE_EXPORTS = 0,
    PE_RESOURCES = 2,
    PE_EXCEPTIONS = 3,
    PE_CERTIFICATES = 4, /* Its `start` is an offset in the file. */
    PE_BASE_RELOCATIONS = 5,
    PE_LOAD_CONFIG = 10,
};

/* All zero when the file has none. */
struct pe_directory {
    uint64_t entry;       /* The offset of these two 32-bit fields. */
    uint64_t start, size; /* From the image's base. */
};
struct pe_directory pe_directory_of(const struct binary *binary, enum pe_directory_index index);

/* A cursor over the bytes at a relative address, which has overrun if the file lacks them. */
struct cursor pe_table_at(const struct binary *binary, uint64_t start, uint64_t size);

/* The base relocations, by address. */
int pe_read_fixups(const struct binary *binary, fixup_vec *fixups);

#endif
