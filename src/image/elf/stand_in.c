#include "image/elf/stand_in.h"

#include <lzma.h>

#include "support/bytes.h"

/* Of .gnu_debugdata, unpacked. */
enum {
    LARGEST_MINI_DEBUG_INFO = 256 << 20
};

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

static int unpack(const struct image *image, const struct section *section, struct buffer *out)
{
    lzma_ret result = LZMA_BUF_ERROR;
    for (size_t room = 8 * section->size + 1;
         result == LZMA_BUF_ERROR && room < 2 * (size_t)LARGEST_MINI_DEBUG_INFO; room *= 2) {
        uint64_t memory = LARGEST_MINI_DEBUG_INFO;
        size_t read = 0;
        buffer_reserve(out, room);
        result = lzma_stream_buffer_decode(&memory, 0, NULL, section->bytes, &read, section->size,
                                           out->bytes, &out->size, room);
    }
    return result == LZMA_OK ? 0 : fail(image->ctx, ERR_MALFORMED, "it cannot be unpacked");
}

/* Fedora and Android keep the names of functions in an ELF file of their own, packed by xz. Its few
 * variables are left out: a table that lacks most of them cannot tell padding from data. */
static int add_mini_debug_info(struct table *table, const struct section *section)
{
    const struct image *image = table->image;
    struct buffer bytes = {.ctx = image->ctx};
    struct image *mini;
    TRY(unpack(image, section, &bytes));
    TRY(image_read_bytes(image->ctx, section->name, bytes.bytes, bytes.size, &mini));
    TRY(image_read_symbols(mini));
    EACH(const struct symbol, symbol, &mini->symbols) {
        const struct section *home = image_section_at(image, symbol->value);
        if ((symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC) &&
            symbol_in_section(symbol) && home && home->flags & SHF_EXECINSTR &&
            range_fits(symbol->value - home->address, symbol->size, home->size))
            add(table, (struct symbol){symbol->name, symbol->value, symbol->size,
                                       image_section_index(image, home), .type = symbol->type,
                                       .bind = symbol->bind, .other = symbol->other});
    }
    return 0;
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

void image_stand_in_symbols(struct image *image)
{
    if (image->symbols.count)
        return;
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
    const struct section *mini = image_section_named(image, ".gnu_debugdata");
    if (mini && mini->bytes && add_mini_debug_info(&table, mini))
        context_warn(image->ctx, "%s: its .gnu_debugdata is not used: %s", image->path,
                     context_error(image->ctx));
    add_sections(&table);
    image->is_stripped = true;
}
