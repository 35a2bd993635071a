/* The linker's tables that analysis starts from: relocations, imports and unwind records. */
#include "analyze/passes.h"
#include "records/sections.h"

static int read_static_relocs(struct program *program)
{
    struct image *image = program->image;
    for (uint32_t i = 1; i < image->sections.count; i++) {
        const struct section *target = static_relocs_target(image, &image->sections.at[i]);
        if (target && (target->flags & SHF_EXECINSTR || section_holds_data(target)))
            TRY(image_read_rela(image, i, RELOC_TABLE_STATIC, &program->static_relocs));
    }
    relocs_sort(&program->static_relocs);
    return 0;
}

static int by_slot(const void *left, const void *right)
{
    return ORDER(((const struct import *)left)->slot, ((const struct import *)right)->slot);
}

static int by_definition(const void *left, const void *right)
{
    const struct import *a = left, *b = right;
    int order = ORDER(a->definition, b->definition);
    /* Of several names, the public one has the fewest leading underscores. */
    order = order ? order : ORDER(strspn(a->name, "_"), strspn(b->name, "_"));
    return order ? order : strcmp(a->name, b->name);
}

static bool has_version(const struct section *versions, uint32_t symbol)
{
    struct cursor in = {versions ? versions->bytes : NULL, .size = versions ? versions->size : 0};
    cursor_take(&in, symbol * sizeof(Elf64_Versym));
    return cursor_uint(&in, sizeof(Elf64_Versym)) > VER_NDX_GLOBAL;
}

/* A static file reaches its string functions through slots that only their resolvers name. */
static void find_imports(struct program *program)
{
    const struct image *image = program->image;
    const struct section *versions = image_section_typed(image, SHT_GNU_versym);
    VEC(struct import) resolvers = {0};
    EACH(const struct symbol, symbol, &image->symbols)
        if (symbol->type == STT_GNU_IFUNC && symbol_in_section(symbol))
            PUSH(program->ctx, &resolvers, (struct import){0, symbol->name, symbol->value, true});
    SORT(&resolvers, by_definition);

    EACH(const struct reloc, reloc, &image->relocs) {
        enum reloc_kind kind = program->arch->classify(reloc->type).kind;
        if (reloc->symbol && (kind == RELOC_PLT_SLOT || kind == RELOC_GOT_SLOT)) {
            const struct symbol *symbol = &image->dynamic_symbols.at[reloc->symbol];
            uint64_t definition = symbol_in_section(symbol) ? symbol->value : 0;
            PUSH(program->ctx, &program->imports,
                 (struct import){reloc->address, symbol->name, definition,
                                 has_version(versions, reloc->symbol)});
        } else if (kind == RELOC_IRELATIVE) {
            size_t i = COUNT_BELOW(&resolvers, definition, (uint64_t)reloc->addend);
            if (i < resolvers.count && resolvers.at[i].definition == (uint64_t)reloc->addend)
                PUSH(program->ctx, &program->imports,
                     (struct import){reloc->address, resolvers.at[i].name, 0, true});
        }
    }
    SORT(&program->imports, by_slot);
}

static struct table_reader reader_at(const struct section *section, uint64_t address)
{
    uint64_t offset = address - section->address;
    return (struct table_reader){{.bytes = section->bytes + offset, .size = section->size - offset},
                                 address};
}

static int read_unwind(struct program *program)
{
    const struct image *image = program->image;
    const struct section *frames = image_section_named(image, ".eh_frame");
    if (frames && frames->bytes &&
        !unwind_read(program->ctx, reader_at(frames, frames->address), &program->unwind))
        return image_damaged(image, "the unwind table is malformed");

    program->lsdas = NEW(program->ctx, struct lsda, program->unwind.fdes.count);
    uint64_t sites = 0;
    for (size_t i = 0; i < program->unwind.fdes.count; i++) {
        const struct fde *fde = &program->unwind.fdes.at[i];
        if (!fde->lsda)
            continue;
        const struct section *section = image_section_at(image, fde->lsda);
        if (!section || !section->bytes || sites > image->file->size ||
            !lsda_read(program->ctx, reader_at(section, fde->lsda), fde->start, &program->lsdas[i]))
            return image_damaged(image, "an exception table is malformed");
        sites += program->lsdas[i].sites.count + program->lsdas[i].types.count;
    }
    return 0;
}

/* Unwind and exception tables are written anew, and their relocations would stay behind. */
static int refuse_relocated_table(const struct image *image, const char *name)
{
    const struct section *table = image_section_named(image, name);
    EACH(const struct reloc, reloc, &image->relocs)
        if (table && reloc->address - table->address < table->size)
            return fail(image->ctx, ERR_UNSUPPORTED,
                        "%s: the loader relocates its %s; compile with -fPIC", image->path, name);
    return 0;
}

static bool can_hold_pointers(const struct section *section)
{
    return section && (section->type == SHT_PROGBITS || section_holds_data(section));
}

/* A relocation elsewhere would land in what the rewrite moves or adds. That of an empty copy may
 * stand at a section's end. */
static int check_reloc_places(const struct program *program)
{
    const struct image *image = program->image;
    EACH(const struct reloc, reloc, &image->relocs) {
        enum reloc_kind kind = program->arch->classify(reloc->type).kind;
        if ((kind != RELOC_NONE || reloc->address) &&
            !can_hold_pointers(image_section_at(image, reloc->address)) &&
            !(kind == RELOC_COPY && can_hold_pointers(image_section_at(image, reloc->address - 1))))
            return image_damaged(image, "a relocation lies outside the file's data");
    }
    return 0;
}

int read_tables(struct program *program)
{
    TRY(image_read_relocs(program->image));
    TRY(read_static_relocs(program));
    TRY(refuse_relocated_table(program->image, ".eh_frame"));
    TRY(refuse_relocated_table(program->image, ".gcc_except_table"));
    TRY(check_reloc_places(program));
    find_imports(program);
    return read_unwind(program);
}
