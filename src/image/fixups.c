#include "image/fixups.h"

#include "support/bytes.h"

enum {
    WINDOW_SIZE = 48 * 1024, /* A multiple of every size of relocation entry. */
};

static uint64_t load_field(const struct binary *binary, const uint8_t *bytes, size_t width)
{
    uint64_t value = load_le(bytes, width);
    return binary->big_endian ? __builtin_bswap64(value) >> (64 - 8 * width) : value;
}

static uint64_t load_word(const struct binary *binary, const uint8_t *words, size_t index)
{
    /* Two calls, so that each copies a constant size: this runs for every relocation. */
    return binary->pointer_size == 8 ? load_field(binary, words + 8 * index, 8)
                                     : load_field(binary, words + 4 * index, 4);
}

uint64_t pointers_field(const struct pointers *pointers, uint64_t offset, size_t width)
{
    if (!range_fits(offset, width, pointers->section->file_size))
        return 0;
    return load_field(pointers->binary, region_bytes(pointers->binary, pointers->section) + offset,
                      width);
}

static uint64_t slot_value(const struct pointers *pointers, uint64_t offset)
{
    return pointers_field(pointers, offset, pointers->binary->pointer_size);
}

static void add_slot(struct pointers *pointers, struct pointer pointer)
{
    PUSH(pointers->binary->ctx, &pointers->relocated, pointer);
}

static bool find_definition(const struct image *image, uint32_t table, uint64_t index,
                            uint64_t *value)
{
    Elf_Data *symbols = elf_getdata(elf_getscn(image->elf, table), NULL);
    GElf_Sym symbol;
    if (!symbols || !gelf_getsym(symbols, (int)index, &symbol) || symbol.st_shndx == SHN_UNDEF)
        return false;
    *value = symbol.st_value;
    return true;
}

/* Whatever the machine, a relocation that fills a data pointer yields symbol + addend. */
static void add_entry(struct pointers *pointers, const struct section *table, const uint8_t *entry)
{
    const struct binary *binary = pointers->binary;
    uint64_t offset = load_word(binary, entry, 0), value = 0;
    if (binary->linked)
        offset -= pointers->section->address;
    if (offset >= pointers->section->size)
        return;
    uint64_t info = load_word(binary, entry, 1);
    uint64_t symbol = binary->pointer_size == 8 ? ELF64_R_SYM(info) : ELF32_R_SYM(info);
    uint64_t addend =
        table->type == SHT_RELA ? load_word(binary, entry, 2) : slot_value(pointers, offset);
    bool known =
        binary->linked && (!symbol || find_definition(binary->elf, table->link, symbol, &value));
    if (info)
        add_slot(pointers,
                 (struct pointer){offset, value + addend, known ? POINTER_LOCAL : POINTER_UNKNOWN});
}

static void add_packed_word(struct pointers *pointers, uint64_t word, uint64_t *next)
{
    uint64_t width = pointers->binary->pointer_size;
    uint64_t address = word & 1 ? *next : word, bitmap = word & 1 ? word >> 1 : 1;
    *next = address + (word & 1 ? 8 * width - 1 : 1) * width;
    for (uint64_t offset = address - pointers->section->address; bitmap; offset += width) {
        if (bitmap & 1 && offset < pointers->section->size)
            add_slot(pointers,
                     (struct pointer){offset, slot_value(pointers, offset), POINTER_LOCAL});
        bitmap >>= 1;
    }
}

static int scan_table(struct pointers *pointers, const struct region *region, uint8_t *window)
{
    const struct binary *binary = pointers->binary;
    const struct section *table = &binary->elf->sections.at[region->index];
    uint64_t words = table->type == SHT_RELA ? 3 : table->type == SHT_REL ? 2 : 1;
    uint64_t step = words * binary->pointer_size, next = 0;
    for (uint64_t start = 0; start < table->size; start += WINDOW_SIZE) {
        uint64_t size = MIN(table->size - start, WINDOW_SIZE);
        region_read(binary, region, start, window, size);
        for (uint64_t at = 0; at + step <= size; at += step)
            if (table->type == SHT_RELR)
                add_packed_word(pointers, load_word(binary, window + at, 0), &next);
            else
                add_entry(pointers, table, window + at);
        if (pointers->relocated.count > pointers->section->file_size)
            return image_damaged(binary->elf, "a section has more relocations than bytes");
    }
    return 0;
}

static int by_offset(const void *left, const void *right)
{
    return ORDER(((const struct pointer *)left)->offset, ((const struct pointer *)right)->offset);
}

int pointers_read(const struct binary *binary, const struct region *section,
                  struct pointers *pointers)
{
    *pointers = (struct pointers){.binary = binary, .section = section};
    if (!binary->elf) {
        pointers->opaque = !binary->linked;
        return 0;
    }
    if (!section->file_size)
        return 0;
    uint8_t window[WINDOW_SIZE];
    EACH(const struct region, region, &binary->sections) {
        const struct section *table = &binary->elf->sections.at[region->index];
        if (binary->linked ? !region->loaded : table->info != section->index)
            continue;
        if (table->type == SHT_RELA || table->type == SHT_REL || table->type == SHT_RELR)
            TRY(scan_table(pointers, region, window));
        pointers->opaque |= section_is_packed_relocs(table);
    }
    SORT(&pointers->relocated, by_offset);
    return 0;
}

/* The pointer formats of <mach-o/fixup-chains.h>, which share a slot with the chain's link. */
enum {
    CHAINED_ARM64E = 1,
    CHAINED_64 = 2,
    CHAINED_64_OFFSET = 6,
    CHAINED_ARM64E_USERLAND = 9,
    CHAINED_ARM64E_USERLAND24 = 12,
};

bool binary_has_plain_pointers(const struct binary *binary)
{
    uint32_t format = binary->chain_format;
    return !format || format == CHAINED_64 || format == CHAINED_64_OFFSET;
}

bool chained_target(const struct binary *binary, uint64_t slot, uint64_t *target)
{
    uint32_t format = binary->chain_format;
    bool top = slot >> 63;
    if (format == CHAINED_64 || format == CHAINED_64_OFFSET) {
        *target = slot % (UINT64_C(1) << 36) + (format == CHAINED_64 ? 0 : binary->base);
        return !top; /* The top bit marks an import. */
    }
    /* On arm64e the top bit marks a signed pointer, and the next an import. */
    *target = slot % (UINT64_C(1) << (top ? 32 : 43)) +
              (format == CHAINED_ARM64E && !top ? 0 : binary->base);
    return !(slot >> 62 & 1) && (format == CHAINED_ARM64E || format == CHAINED_ARM64E_USERLAND ||
                                 format == CHAINED_ARM64E_USERLAND24);
}

struct pointer pointers_at(const struct pointers *pointers, uint64_t offset)
{
    const struct binary *binary = pointers->binary;
    size_t index = COUNT_BELOW(&pointers->relocated, offset, offset);
    if (index < pointers->relocated.count && pointers->relocated.at[index].offset == offset)
        return pointers->relocated.at[index];

    struct pointer pointer = {offset, slot_value(pointers, offset), POINTER_LOCAL};
    if (pointers->opaque)
        pointer.kind = POINTER_UNKNOWN;
    else if (!pointer.target)
        pointer.kind = POINTER_NULL;
    else if (binary->elf && binary->elf->header.e_type != ET_EXEC)
        pointer.kind = POINTER_UNRELOCATED;
    else if (binary->chain_format)
        pointer.kind = chained_target(binary, pointer.target, &pointer.target) ? POINTER_LOCAL
                                                                               : POINTER_UNKNOWN;
    return pointer;
}

static int by_address(const void *left, const void *right)
{
    const struct fixup *a = left, *b = right;
    return a->address == b->address ? ORDER(a->is_import, b->is_import)
                                    : ORDER(a->address, b->address);
}

void fixups_sort(fixup_vec *fixups)
{
    SORT(fixups, by_address);
}
