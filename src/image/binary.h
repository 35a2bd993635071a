/* A binary at the level of its sections, whatever its format. A universal Mach-O file holds
 * several. Every range in the file has been checked against the file's size. */
#ifndef IMAGE_BINARY_H
#define IMAGE_BINARY_H

#include "image/elf/elf_file.h"
#include "support/bytes.h"

enum binary_format {
    BINARY_NONE,
    BINARY_ELF,
    BINARY_PE,
    BINARY_MACHO,
};

/* A section or a segment. */
struct region {
    const char *name; /* A Mach-O section is "SEGMENT,SECTION"; an ELF segment is named by type. */
    uint64_t address, size; /* In memory. A PE address includes the image base. */
    uint64_t offset;        /* From the start of the file, not of the slice. */
    uint64_t file_size;     /* At most `size`: PE's rounding is left out. The rest is zeros. */
    uint64_t align;
    uint32_t access; /* PF_R, PF_W and PF_X. */
    uint32_t index;  /* In its table; for an ELF section, the index into image->sections. */
    bool loaded;     /* Whether it occupies memory at `address`. */
};
typedef VEC(struct region) region_vec;

struct binary {
    struct context *ctx;
    const struct file *file;
    enum binary_format format;
    const char *machine;   /* "x86-64", "aarch64", ... */
    bool is_slice;         /* One architecture of a universal file. */
    uint64_t offset, size; /* Its part of the file. */
    bool linked;           /* False for an object file, whose addresses mean nothing yet. */
    bool big_endian;
    unsigned pointer_size;
    region_vec sections;   /* In table order, without ELF's null section. */
    region_vec segments;   /* PE has none. */
    index_vec by_address;  /* Positions in `sections` of those that are loaded and not empty. */
    struct image *elf;     /* NULL for the other formats. */
    uint16_t elf_machine;  /* The EM_ value for `machine`, in any format; 0 if it has none. */
    uint64_t base;         /* PE and Mach-O: the address of the file's header. */
    uint32_t chain_format; /* Mach-O: the DYLD_CHAINED_PTR_ format, or 0 without chained fixups. */
};
typedef VEC(struct binary *) binary_vec;

/* Judges by the first bytes alone. */
enum binary_format binary_format_of(const struct file *file);
/* "ELF", "PE" or "Mach-O". */
const char *binary_format_name(enum binary_format format);

/* Appends the file's binaries: one, or each slice of a universal file. */
int binaries_read(struct context *ctx, const struct file *file, binary_vec *binaries);
struct binary *binary_of_image(struct image *image);

/* The loaded section that holds an address, or NULL. */
const struct region *binary_section_at(const struct binary *binary, uint64_t address);

/* The file's bytes for a range of memory that lies in one section, or NULL. */
const uint8_t *binary_bytes_at(const struct binary *binary, uint64_t address, uint64_t size);
/* A little-endian field at an offset from the binary's start; 0 past its end. */
uint64_t binary_field(const struct binary *binary, uint64_t offset, size_t width);

/* Fails with "FILE: damaged FORMAT file: WHAT". */
#define binary_damaged(binary, what) \
    file_damaged((binary)->ctx, (binary)->file, (binary)->format, what)
#define file_damaged(ctx, file, format, what)                                             \
    fail(ctx, ERR_MALFORMED, "%s: damaged %s file: %s; get an intact copy", (file)->path, \
         binary_format_name(format), what)

/* Copies part of a region, with zeros for what the file does not hold. Unlike region_bytes(), it
 * makes no page resident, which counts when thousands of headers lie far apart. */
void region_read(const struct binary *binary, const struct region *region, uint64_t offset,
                 void *to, size_t size);

/* The region's `file_size` bytes. */
static inline const uint8_t *region_bytes(const struct binary *binary, const struct region *region)
{
    return binary->file->bytes + (region->file_size ? region->offset : 0);
}

static inline bool region_holds(const struct region *region, uint64_t address)
{
    return address - region->address < region->size;
}

#endif
