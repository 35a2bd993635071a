/* The DWARF sections of a 64-bit little-endian file, and libdw's view of them. */
#ifndef IMAGE_DWARF_INFO_H
#define IMAGE_DWARF_INFO_H

#include <elfutils/libdw.h>

#include "image/elf/elf_file.h"
#include "support/bytes.h"

enum debug_section {
    DEBUG_INFO,
    DEBUG_TYPES,
    DEBUG_ABBREV,
    DEBUG_ADDR,
    DEBUG_LINE,
    DEBUG_RANGES,
    DEBUG_RNGLISTS,
    DEBUG_STR,
    DEBUG_LINE_STR,
    DEBUG_STR_OFFSETS,
    DEBUG_LOC, /* libdw is not shown this one and the rest. */
    DEBUG_LOCLISTS,
    DEBUG_MACRO,
    DEBUG_ARANGES,
    DEBUG_FRAME,
    DEBUG_SECTION_COUNT,
};

struct debug_info {
    struct cursor sections[DEBUG_SECTION_COUNT]; /* Not compressed; empty when absent. */
    struct buffer file;                          /* The same, as libdw takes them. */
    Dwarf *dwarf;
};

const char *debug_section_name(enum debug_section section);

/* By the gABI's zlib or zstd, or as GNU's .zdebug sections are. */
bool section_is_compressed(const struct section *section);
/* Returns false for damage, or an unknown method. */
bool section_decompress(const struct section *section, struct buffer *out);
/* Compresses new bytes as a section was that held as many, into an empty buffer. Returns false
 * when memory runs out. */
bool section_compress(const struct section *section, struct cursor plain, struct buffer *out);

/* Finds a section by either of its names; NULL if the file has none. */
const struct section *debug_section_of(const struct image *image, enum debug_section which);
/* Yields the plain bytes of a section, which may be NULL. Returns false for damage. */
bool debug_section_read(struct context *ctx, const struct section *section, struct cursor *plain);

/* Opens `dwarf` on `sections`, until the context is freed. Pointers that libdw gives out then lead
 * into `sections`. It sees only the headers of line tables, and never another file. Opening a
 * copy of an open `info` gives another thread a handle of its own on the same bytes. */
bool debug_info_open(struct context *ctx, struct debug_info *info);

/* Visits an entry and all that it holds. */
void debug_visit_entries(const Dwarf_Die *root, void (*visit)(Dwarf_Die *die, const void *argument),
                         const void *argument);

/* The file that declares an entry, or NULL. */
const char *debug_declared_file(Dwarf_Die *die);

/* A cursor at an offset of a section. */
static inline struct cursor debug_cursor(const struct debug_info *info, enum debug_section section,
                                         uint64_t offset)
{
    struct cursor in = info->sections[section];
    cursor_take(&in, offset);
    return in;
}

/* Where the location list with an index starts, by its unit's table at `base`; or UINT64_MAX. */
uint64_t debug_indexed_list(const struct debug_info *info, uint64_t base, uint8_t offset_size,
                            uint64_t index);

/* Reads the length that starts a unit, and moves past the unit. Returns a cursor that stands after
 * the length and ends with the unit. */
struct cursor debug_take_unit(struct cursor *in, uint8_t *offset_size);

#endif
