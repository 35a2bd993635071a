/* The linker's tables that analysis starts from: relocations, imports, marks and unwind records. */
#include "analyze/input/input.h"
#include "records/sections.h"
#include "support/text.h"

static int read_static_relocs(struct input *input)
{
    struct image *image = input->image;
    if (image_has_unreadable_relocs(image))
        return 0;
    for (uint32_t i = 1; i < image->sections.count; i++) {
        const struct section *target = static_relocs_target(image, &image->sections.at[i]);
        if (target && section_holds_relas(&image->sections.at[i]) &&
            (target->flags & SHF_EXECINSTR || section_holds_data(target)))
            TRY(image_read_rela(image, i, RELOC_TABLE_STATIC, &input->static_relocs));
    }
    relocs_sort(&input->static_relocs);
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
static void find_imports(struct input *input)
{
    const struct image *image = input->image;
    const struct section *versions = image_section_typed(image, SHT_GNU_versym);
    VEC(struct import) resolvers = {0};
    EACH(const struct symbol, symbol, &image->symbols)
        if (symbol->type == STT_GNU_IFUNC && symbol_in_section(symbol))
            PUSH(input->ctx, &resolvers, (struct import){0, symbol->name, symbol->value, true});
    SORT(&resolvers, by_definition);

    EACH(const struct reloc, reloc, &image->relocs) {
        enum reloc_kind kind = input->arch->classify(reloc->type).kind;
        if (reloc->symbol && (kind == RELOC_PLT_SLOT || kind == RELOC_GOT_SLOT)) {
            const struct symbol *symbol = &image->dynamic_symbols.at[reloc->symbol];
            uint64_t definition = symbol_in_section(symbol) ? symbol->value : 0;
            PUSH(input->ctx, &input->imports,
                 (struct import){reloc->address, symbol->name, definition,
                                 has_version(versions, reloc->symbol)});
        } else if (kind == RELOC_IRELATIVE) {
            size_t i = COUNT_BELOW(&resolvers, definition, (uint64_t)reloc->addend);
            if (i < resolvers.count && resolvers.at[i].definition == (uint64_t)reloc->addend)
                PUSH(input->ctx, &input->imports,
                     (struct import){reloc->address, resolvers.at[i].name, 0, true});
        }
    }
    SORT(&input->imports, by_slot);
}

const struct import *import_in_slot(const struct input *input, uint64_t slot)
{
    const size_t i = COUNT_BELOW(&input->imports, slot, slot);
    return slot && i < input->imports.count && input->imports.at[i].slot == slot
               ? &input->imports.at[i]
               : NULL;
}

/* Linkers' entries have many sizes, which are all multiples of a word. */
static void find_plt_entries(struct input *input)
{
    EACH(const uint32_t, index, &input->image->loaded) {
        const struct section *plt = &input->image->sections.at[*index];
        for (uint64_t at = 0; plt->bytes && at < plt->size && section_is_plt(plt);
             at += sizeof at) {
            const struct import *import = import_in_slot(
                input, input->arch->plt_slot(plt->bytes + at, plt->size - at, plt->address + at));
            if (import)
                PUSH(input->ctx, &input->plt, (struct plt_entry){plt->address + at, import});
        }
    }
    input->plt_index = KEY_INDEX(input->ctx, &input->plt, address);
}

static struct table_reader reader_at(const struct section *section, uint64_t address)
{
    uint64_t offset = address - section->address;
    return (struct table_reader){{.bytes = section->bytes + offset, .size = section->size - offset},
                                 address};
}

static int read_unwind(struct input *input)
{
    const struct image *image = input->image;
    const struct section *frames = image_section_named(image, ".eh_frame");
    if (frames && frames->bytes &&
        !unwind_read(input->ctx, reader_at(frames, frames->address), &input->unwind))
        return image_damaged(image, "the unwind table is malformed");

    input->lsdas = NEW(input->ctx, struct lsda, input->unwind.fdes.count);
    uint64_t sites = 0;
    for (size_t i = 0; i < input->unwind.fdes.count; i++) {
        const struct fde *fde = &input->unwind.fdes.at[i];
        if (!fde->lsda)
            continue;
        const struct section *section = image_section_at(image, fde->lsda);
        if (!section || !section->bytes || sites > image->file->size ||
            !lsda_read(input->ctx, reader_at(section, fde->lsda), fde->start, &input->lsdas[i]))
            return image_damaged(image, "an exception table is malformed");
        sites += input->lsdas[i].sites.count + input->lsdas[i].types.count;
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
static int check_reloc_places(const struct input *input)
{
    const struct image *image = input->image;
    EACH(const struct reloc, reloc, &image->relocs) {
        enum reloc_kind kind = input->arch->classify(reloc->type).kind;
        if ((kind != RELOC_NONE || reloc->address) &&
            !can_hold_pointers(image_section_at(image, reloc->address)) &&
            !(kind == RELOC_COPY && can_hold_pointers(image_section_at(image, reloc->address - 1))))
            return image_damaged(image, "a relocation lies outside the file's data");
    }
    return 0;
}

/* Some ABIs require a mapping symbol wherever code gives way to data, or data to code. */
static void find_mapping_symbols(struct input *input)
{
    const struct image *image = input->image;
    if (!input->arch->mapping_of)
        return;
    EACH(const struct symbol, symbol, &image->symbols) {
        if (!symbol_in_section(symbol) ||
            !section_occupies_memory(&image->sections.at[symbol->section]))
            continue;
        enum mapping mapping = input->arch->mapping_of(symbol->name);
        if (mapping == MAPPING_DATA)
            PUSH(input->ctx, &input->data_marks, symbol->value);
        else if (mapping == MAPPING_CODE)
            PUSH(input->ctx, &input->code_marks, symbol->value);
    }
    addresses_sort(&input->data_marks);
    addresses_sort(&input->code_marks);
}

int read_tables(struct input *input)
{
    TRY(image_read_relocs(input->image));
    TRY(read_static_relocs(input));
    TRY(refuse_relocated_table(input->image, ".eh_frame"));
    TRY(refuse_relocated_table(input->image, ".gcc_except_table"));
    TRY(check_reloc_places(input));
    TRY(probes_read(input->image, &input->probes));
    find_imports(input);
    find_plt_entries(input);
    find_mapping_symbols(input);
    input->landmarks = find_landmarks(input->ctx, input->image);
    return read_unwind(input);
}

bool address_is_in_got(const struct input *input, uint64_t address)
{
    const struct section *section = image_section_at(input->image, address);
    return section && text_equal(section->name, ".got");
}

bool section_is_plt(const struct section *section)
{
    return text_starts(section->name, ".plt") || text_equal(section->name, ".iplt");
}
