/* One bounds-checked model of an ELF file. Every offset, count and index is validated here, so
 * passes can trust what they are given. Only the headers are read at first; a caller asks for the
 * tables it needs. */
#ifndef IMAGE_ELF_ELF_FILE_H
#define IMAGE_ELF_ELF_FILE_H

#include <gelf.h>

#include "support/file.h"
#include "support/vec.h"

/* Types of section that <elf.h> lacks. */
enum {
    SECTION_CREL = 0x40000014,
    SECTION_ANDROID_REL = 0x60000001,
    SECTION_ANDROID_RELA = 0x60000002,
    SECTION_ANDROID_RELR = 0x6fffff00,
};

struct section {
    const char *name;
    uint32_t type, link, info;
    uint64_t flags, address, offset, size, align, entry_size;
    const uint8_t *bytes; /* As stored in the file; NULL for SHT_NOBITS. */
    Elf_Scn *handle;      /* libelf's, in the file that it came from: see debug_file.h. */
};

/* Values of symbol.section that name no section. They stand clear of extended section indices. */
#define SYMBOL_UNDEFINED 0U
#define SYMBOL_RESERVED 0xffff0000U /* Or-ed with SHN_ABS, SHN_COMMON and their like. */

struct symbol {
    const char *name;
    uint64_t value, size;
    uint32_t section;
    uint32_t file; /* For a local: the index of the STT_FILE symbol before it, else 0. */
    uint32_t name_offset;
    uint8_t type, bind, other;
};
typedef VEC(struct symbol) symbol_vec;

enum reloc_table {
    RELOC_TABLE_RELA,
    RELOC_TABLE_PLT,
    RELOC_TABLE_RELR, /* `type` is 0, and the addend was read from the slot. */
    RELOC_TABLE_STATIC,
};

struct reloc {
    uint64_t address;
    int64_t addend;
    uint32_t type, symbol;
    uint32_t section; /* The relocation section that holds it. */
    enum reloc_table table;
};
typedef VEC(struct reloc) reloc_vec;

enum libc {
    LIBC_UNKNOWN,
    LIBC_GNU,
    LIBC_MUSL,
};

struct image {
    struct context *ctx;
    const struct file *file;
    const char *path;
    Elf *elf;
    GElf_Ehdr header;
    VEC(GElf_Phdr) segments;
    VEC(struct section) sections; /* By ELF index. */
    index_vec loaded;             /* Indices of the sections that occupy memory, by address. */
    uint32_t section_names;       /* The index of .shstrtab. */
    VEC(GElf_Dyn) dynamic;        /* Without the closing DT_NULL. */

    /* Filled by image_read_symbols(), by ELF index; empty when the file has no such table. */
    symbol_vec symbols, dynamic_symbols;
    bool is_stripped; /* `symbols` is a stand-in, which lacks most of them: see stand_in.h. */
    /* Filled by image_read_relocs(): the dynamic relocations in file order, RELR expanded. */
    reloc_vec relocs;
    const struct file *debug_file; /* What image_attach_debug_file() found, or NULL. */
};

bool image_is_elf(const struct file *file);
int image_read(struct context *ctx, const struct file *file, struct image **image);
/* file_open() and image_read(). */
int image_open(struct context *ctx, const char *path, struct image **image);
/* Reads a copy of bytes that need not be aligned, such as an archive's member. */
int image_read_bytes(struct context *ctx, const char *name, const uint8_t *bytes, uint64_t size,
                     struct image **image);
/* Each of these does its work once, however often it is called. */
int image_read_symbols(struct image *image);
int image_read_relocs(struct image *image);
/* Whether it is a table of relocations with addends: RELA, or CREL. */
bool section_holds_relas(const struct section *section);
/* Appends the entries of one such section, of any kind of file. Needs the symbols. */
int image_read_rela(struct image *image, uint32_t section, enum reloc_table table, reloc_vec *to);
/* The section that a table from --emit-relocs applies to; NULL if `table` is no such table. */
const struct section *static_relocs_target(const struct image *image, const struct section *table);
/* Whether one of those tables is in another form, so that the rest are not all that there are. */
bool image_has_unreadable_relocs(const struct image *image);
/* By address, and then by type. */
void relocs_sort(reloc_vec *relocs);

/* Fails with "FILE: damaged ELF file: WHAT". */
int image_damaged(const struct image *image, const char *what);

/* These return NULL when there is none. */
const struct section *image_section_named(const struct image *image, const char *name);
const struct section *image_section_typed(const struct image *image, uint32_t type);
const struct section *image_section_at(const struct image *image, uint64_t address);
const GElf_Phdr *image_segment_typed(const struct image *image, uint32_t type);
const GElf_Dyn *image_dynamic(const struct image *image, int64_t tag);
const char *image_string(const struct image *image, uint32_t section, uint64_t offset);
const char *image_dynamic_string(const struct image *image, uint64_t offset);
/* The first library that the file needs whose name holds `part`. */
const char *image_needed(const struct image *image, const char *part);
/* The C library that a file is built for. One that is linked in shows only in the symbols. */
enum libc image_libc(const struct image *image);
/* The file's bytes for a range of memory that lies in one section. */
const uint8_t *image_bytes_at(const struct image *image, uint64_t address, uint64_t size);
/* No table records padding. A gap in a section is taken for it when it holds zeros, and aligning
 * its end could have caused it. */
bool section_is_padding(const struct section *section, uint64_t start, uint64_t end);

/* Whether a section is DWARF, or a link or an index that serves only DWARF. */
bool section_is_debug(const struct section *section);
bool image_has_debug_info(const struct image *image);
/* Whether its code was left out, as by objcopy --only-keep-debug. */
bool image_is_debug_file(const struct image *image);
/* The end of the highest segment. */
uint64_t image_top(const struct image *image);
/* The sizes of the segments, added up. */
uint64_t image_memory(const struct image *image);
/* The end of the last loaded byte in the file. */
uint64_t image_loaded_size(const struct image *image);
/* The first defined symbol of that name. Linear in the size of the table. */
const struct symbol *symbols_find(const symbol_vec *symbols, const char *name);

static inline uint32_t image_section_index(const struct image *image, const struct section *section)
{
    return (uint32_t)(section - image->sections.at);
}

static inline bool symbol_in_section(const struct symbol *symbol)
{
    return symbol->section != SYMBOL_UNDEFINED && symbol->section < SYMBOL_RESERVED;
}

/* Whether a symbol stands for bytes at its address. */
static inline bool symbol_occupies_memory(const struct image *image, const struct symbol *symbol)
{
    return symbol->size && symbol_in_section(symbol) && symbol->type != STT_TLS &&
           image->sections.at[symbol->section].flags & SHF_ALLOC;
}

static inline bool section_is_packed_relocs(const struct section *section)
{
    return section->type == SECTION_CREL || section->type == SECTION_ANDROID_REL ||
           section->type == SECTION_ANDROID_RELA || section->type == SECTION_ANDROID_RELR;
}

/* .tbss has an address but occupies none of the image's memory. */
static inline bool section_occupies_memory(const struct section *section)
{
    return section->flags & SHF_ALLOC && !(section->flags & SHF_TLS && section->type == SHT_NOBITS);
}

#endif
