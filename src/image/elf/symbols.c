/* ELF symbol tables. */
#include "image/elf/elf_file.h"
#include "support/text.h"

static Elf_Data *extended_indices(const struct image *image, uint32_t table)
{
    for (uint32_t i = 1; i < image->sections.count; i++)
        if (image->sections.at[i].type == SHT_SYMTAB_SHNDX && image->sections.at[i].link == table)
            return elf_getdata(elf_getscn(image->elf, i), NULL);
    return NULL;
}

static int read_table(struct image *image, uint32_t type, symbol_vec *symbols)
{
    const struct section *table = image_section_typed(image, type);
    if (!table || symbols->count)
        return 0;
    uint32_t index = image_section_index(image, table), file = 0;
    Elf_Data *data = elf_getdata(elf_getscn(image->elf, index), NULL);
    Elf_Data *indices = extended_indices(image, index);
    if (!data || data->d_type != ELF_T_SYM)
        return image_damaged(image, "a symbol table is unreadable");
    size_t count = data->d_size / gelf_fsize(image->elf, ELF_T_SYM, 1, EV_CURRENT);
    RESERVE(image->ctx, symbols, count);

    for (uint32_t i = 0; i < count; i++) {
        GElf_Sym raw;
        Elf32_Word extended = 0;
        if (!gelf_getsymshndx(data, indices, (int)i, &raw, &extended))
            return image_damaged(image, "a symbol table is truncated");
        struct symbol symbol = {
            .name = image_string(image, table->link, raw.st_name),
            .name_offset = raw.st_name,
            .value = raw.st_value,
            .size = raw.st_size,
            .section = raw.st_shndx == SHN_XINDEX ? extended : raw.st_shndx,
            .type = GELF_ST_TYPE(raw.st_info),
            .bind = GELF_ST_BIND(raw.st_info),
            .other = raw.st_other,
        };
        if (raw.st_shndx >= SHN_LORESERVE && raw.st_shndx != SHN_XINDEX)
            symbol.section |= SYMBOL_RESERVED;
        else if (symbol.section >= image->sections.count)
            symbol.section = SYMBOL_RESERVED | SHN_ABS; /* As binutils read a stale index. */
        if (!symbol.name)
            return image_damaged(image, "a symbol's name lies outside its string table");
        /* GNU ld puts a nameless file symbol before the globals that it made local. */
        if (symbol.type == STT_FILE)
            file = *symbol.name ? i : 0;
        if (symbol.bind == STB_LOCAL)
            symbol.file = file;
        PUSH(image->ctx, symbols, symbol);
    }
    return 0;
}

int image_read_symbols(struct image *image)
{
    TRY(read_table(image, SHT_SYMTAB, &image->symbols));
    return read_table(image, SHT_DYNSYM, &image->dynamic_symbols);
}

const struct symbol *symbols_find(const symbol_vec *symbols, const char *name)
{
    EACH(const struct symbol, symbol, symbols)
        if (symbol->section != SYMBOL_UNDEFINED && text_equal(symbol->name, name))
            return symbol;
    return NULL;
}
