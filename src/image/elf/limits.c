#include "image/elf/limits.h"

#include "support/bytes.h"

enum {
    MOST_SECTIONS = 1 << 20,
    MOST_SEGMENTS = 1 << 16,
    MOST_SYMBOLS = 1 << 24,
    MOST_RELOCATIONS = 1 << 27,
};

static int check(const struct image *image, uint64_t count, unsigned most, const char *things)
{
    if (count <= most)
        return 0;
    return fail(image->ctx, ERR_LIMIT,
                "%s: claims more than the limit of %u %s; get an intact copy, or split the file",
                image->path, most, things);
}

/* 0 past the end of the file. */
static uint64_t field(const struct file *file, uint64_t base, uint64_t offset, size_t width)
{
    if (!range_fits(base, offset + width, file->size))
        return 0;
    uint64_t value = load_le(file->bytes + base + offset, width);
    return file->bytes[EI_DATA] == ELFDATA2MSB ? __builtin_bswap64(value) >> (64 - 8 * width)
                                               : value;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and members. */
#define FIELD_OF(type, base, member) \
    field(file, base, offsetof(type, member), sizeof((type){0}).member)
#define FIELD(type, base, member)                                               \
    (file->bytes[EI_CLASS] == ELFCLASS32 ? FIELD_OF(Elf32_##type, base, member) \
                                         : FIELD_OF(Elf64_##type, base, member))
/* NOLINTEND(bugprone-macro-parentheses) */

/* A count that the ELF header cannot hold is in the first section header. */
int check_header_counts(const struct image *image)
{
    const struct file *file = image->file;
    uint64_t first = file->size > EI_NIDENT ? FIELD(Ehdr, 0, e_shoff) : 0;
    if (first && !FIELD(Ehdr, 0, e_shnum))
        TRY(check(image, FIELD(Shdr, first, sh_size), MOST_SECTIONS, "sections"));
    if (first && FIELD(Ehdr, 0, e_phnum) == PN_XNUM)
        TRY(check(image, FIELD(Shdr, first, sh_info), MOST_SEGMENTS, "segments"));
    return 0;
}

static uint64_t entries(const struct image *image, const struct section *section, Elf_Type type)
{
    return section->size / gelf_fsize(image->elf, type, 1, EV_CURRENT);
}

int check_table_sizes(const struct image *image)
{
    uint64_t relocations = 0, bytes = 0;
    EACH(const struct section, section, &image->sections) {
        if (section->type == SHT_SYMTAB || section->type == SHT_DYNSYM)
            TRY(check(image, entries(image, section, ELF_T_SYM), MOST_SYMBOLS, "symbols"));
        if (section->type != SHT_RELA && section->type != SHT_REL && section->type != SHT_RELR)
            continue;
        relocations += entries(image, section,
                               section->type == SHT_RELA  ? ELF_T_RELA
                               : section->type == SHT_REL ? ELF_T_REL
                                                          : ELF_T_ADDR);
        bytes += section->size;
    }
    TRY(check(image, relocations, MOST_RELOCATIONS, "relocations"));
    return bytes > image->file->size ? image_damaged(image, "its relocation tables overlap") : 0;
}
