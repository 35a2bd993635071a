#include "image/elf/stand_in.h"

#include "support/bytes.h"

struct table {
    struct image *image;
    struct buffer names;
};

static void add(struct table *table, struct symbol symbol)
{
    symbol.name_offset = *symbol.name ? buffer_string(&table->names, symbol.name) : 0;
    PUSH(table->image->ctx, &table->image->symbols, symbol);
}

/* The psABIs say where these two stand. */
static void add_marker(struct table *table, const char *name, uint64_t address)
{
    const struct image *image = table->image;
    const struct section *section = image_section_at(image, address);
    if (section && !symbols_find(&image->dynamic_symbols, name))
        add(table, (struct symbol){name, address, .section = image_section_index(image, section),
                                   .type = STT_OBJECT});
}

static void add_sections(const struct table *table)
{
    struct image *image = table->image;
    const struct section *old = image_section_typed(image, SHT_SYMTAB);
    const uint32_t index = old ? image_section_index(image, old) : 0;
    const struct section symbols = {".symtab",
                                    SHT_SYMTAB,
                                    .link = (uint32_t)image->sections.count,
                                    .align = sizeof(uint64_t),
                                    .entry_size = sizeof(Elf64_Sym),
                                    .bytes = table->names.bytes};
    PUSH(image->ctx, &image->sections,
         (struct section){".strtab", SHT_STRTAB, .size = table->names.size, .align = 1,
                          .bytes = table->names.bytes});
    if (index)
        image->sections.at[index] = symbols;
    else
        PUSH(image->ctx, &image->sections, symbols);
}

int image_stand_in_symbols(struct image *image)
{
    if (image->symbols.count)
        return 0;
    struct table table = {image, {.ctx = image->ctx}};
    buffer_string(&table.names, "");
    add(&table, (struct symbol){.name = ""});
    const struct section *dynamic = image_section_typed(image, SHT_DYNAMIC);
    const GElf_Dyn *got = image_dynamic(image, DT_PLTGOT);
    if (dynamic)
        add_marker(&table, "_DYNAMIC", dynamic->address);
    if (got && image->header.e_machine == EM_X86_64)
        add_marker(&table, "_GLOBAL_OFFSET_TABLE_", got->d_un.d_ptr);
    EACH(const struct symbol, symbol, &image->dynamic_symbols)
        if (*symbol->name)
            add(&table, *symbol);
    add_sections(&table);
    image->is_stripped = true;
    return 0;
}
