/* ELF relocation tables: RELA, RELR as the gABI defines it, and LLVM's CREL. */
#include "image/elf/elf_file.h"
#include "support/bytes.h"

/* Bits of a CREL section's header, which holds the count above them. */
enum {
    CREL_SHIFT = 3,
    CREL_HAS_ADDENDS = 4,
    CREL_HEADER_BITS = 3,
};

/* An entry starts with a ULEB128 of up to 67 bits: three flags, and the step from the last address.
 * Each flag says that the step of another member follows. */
static int read_crel(struct image *image, uint32_t index, enum reloc_table table,
                     size_t symbol_count, reloc_vec *to)
{
    const struct section *section = &image->sections.at[index];
    struct cursor in = {section->bytes, .size = section->size};
    struct reloc reloc = {.section = index, .table = table};
    uint64_t header = cursor_uleb(&in);
    for (uint64_t left = header >> CREL_HEADER_BITS; left && !in.overrun; left--) {
        uint64_t first = cursor_uint(&in, 1);
        uint64_t step = (first & 0x7f) >> 3 | (first & 0x80 ? cursor_uleb(&in) << 4 : 0);
        reloc.address += step << (header & CREL_SHIFT);
        reloc.symbol += first & 1 ? (uint32_t)cursor_sleb(&in) : 0;
        reloc.type += first & 2 ? (uint32_t)cursor_sleb(&in) : 0;
        if (first & 4)
            reloc.addend = (int64_t)((uint64_t)reloc.addend + (uint64_t)cursor_sleb(&in));
        if (reloc.symbol && reloc.symbol >= symbol_count)
            return image_damaged(image, "a relocation names a symbol that does not exist");
        PUSH(image->ctx, to, reloc);
    }
    return in.overrun ? image_damaged(image, "a relocation table is unreadable") : 0;
}

bool section_holds_relas(const struct section *section)
{
    return section->type == SHT_RELA ||
           (section->type == SECTION_CREL && section->size && section->bytes[0] & CREL_HAS_ADDENDS);
}

static int read_rela(struct image *image, uint32_t index, enum reloc_table table,
                     size_t symbol_count, reloc_vec *to)
{
    Elf_Data *data = elf_getdata(image->sections.at[index].handle, NULL);
    if (!data || data->d_type != ELF_T_RELA)
        return image_damaged(image, "a relocation table is unreadable");
    RESERVE(image->ctx, to, data->d_size / sizeof(GElf_Rela));
    GElf_Rela raw;
    for (int i = 0; gelf_getrela(data, i, &raw); i++) {
        struct reloc reloc = {
            .address = raw.r_offset,
            .addend = raw.r_addend,
            .type = (uint32_t)GELF_R_TYPE(raw.r_info),
            .symbol = (uint32_t)GELF_R_SYM(raw.r_info),
            .section = index,
            .table = table,
        };
        if (reloc.symbol && reloc.symbol >= symbol_count)
            return image_damaged(image, "a relocation names a symbol that does not exist");
        PUSH(image->ctx, to, reloc);
    }
    return 0;
}

int image_read_rela(struct image *image, uint32_t section, enum reloc_table table, reloc_vec *to)
{
    const symbol_vec *symbols =
        table == RELOC_TABLE_STATIC ? &image->symbols : &image->dynamic_symbols;
    if (image->sections.at[section].type == SECTION_CREL)
        return read_crel(image, section, table, symbols->count, to);
    return read_rela(image, section, table, symbols->count, to);
}

static int add_relr_slot(struct image *image, uint32_t index, uint64_t address)
{
    const uint8_t *slot = image_bytes_at(image, address, 8);
    if (!slot || image->relocs.count > image->file->size / 8)
        return image_damaged(image, "a packed relocation lies outside the file's data");
    PUSH(image->ctx, &image->relocs,
         (struct reloc){.address = address,
                        .addend = (int64_t)load_le(slot, 8),
                        .section = index,
                        .table = RELOC_TABLE_RELR});
    return 0;
}

/* An even word is an address. An odd word is a bitmap of the 63 slots that follow. */
static int read_relr(struct image *image, uint32_t index)
{
    const struct section *section = &image->sections.at[index];
    uint64_t next = 0;
    for (uint64_t at = 0; at + 8 <= section->size; at += 8) {
        uint64_t word = load_le(section->bytes + at, 8);
        if (!(word & 1)) {
            TRY(add_relr_slot(image, index, word));
            next = word + 8;
            continue;
        }
        for (unsigned bit = 1; bit < 64; bit++, next += 8)
            if (word >> bit & 1)
                TRY(add_relr_slot(image, index, next));
    }
    return 0;
}

int image_read_relocs(struct image *image)
{
    if (image->relocs.count)
        return 0;
    const struct section *symbols = image_section_typed(image, SHT_DYNSYM);
    size_t symbol_count =
        symbols ? symbols->size / gelf_fsize(image->elf, ELF_T_SYM, 1, EV_CURRENT) : 0;
    const GElf_Dyn *plt = image_dynamic(image, DT_JMPREL);
    bool little_64 = image->header.e_ident[EI_CLASS] == ELFCLASS64 &&
                     image->header.e_ident[EI_DATA] == ELFDATA2LSB;
    EACH(const uint32_t, index, &image->loaded) {
        const struct section *section = &image->sections.at[*index];
        bool is_plt = plt && plt->d_un.d_ptr == section->address;
        if (section->type == SHT_RELA)
            TRY(read_rela(image, *index, is_plt ? RELOC_TABLE_PLT : RELOC_TABLE_RELA, symbol_count,
                          &image->relocs));
        else if (section->type == SHT_RELR && little_64)
            TRY(read_relr(image, *index));
    }
    return 0;
}

const struct section *static_relocs_target(const struct image *image, const struct section *table)
{
    bool is_table =
        table->type == SHT_RELA || table->type == SHT_REL || table->type == SECTION_CREL ||
        (table->flags & SHF_INFO_LINK && image->sections.at[table->link].type == SHT_SYMTAB);
    bool is_static = is_table && !(table->flags & SHF_ALLOC);
    return is_static && table->info < image->sections.count ? &image->sections.at[table->info]
                                                            : NULL;
}

bool image_has_unreadable_relocs(const struct image *image)
{
    EACH(const struct section, table, &image->sections) {
        const struct section *target = static_relocs_target(image, table);
        if (target && target->flags & SHF_ALLOC && table->size && !section_holds_relas(table))
            return true;
    }
    return false;
}

static int by_address(const void *left, const void *right)
{
    const struct reloc *a = left, *b = right;
    int order = ORDER(a->address, b->address);
    return order ? order : ORDER(a->type, b->type);
}

void relocs_sort(reloc_vec *relocs)
{
    SORT(relocs, by_address);
}
