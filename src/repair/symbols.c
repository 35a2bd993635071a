/* Keeps the symbol tables true, and the relocations that --emit-relocs left for other tools. */
#include <stddef.h>

#include "analyze/input/landmarks.h"
#include "repair/edits.h"

static const struct records *home_of(const struct repair *repair, const struct symbol *symbol)
{
    EACH(const struct records, records, &repair->padded) {
        uint64_t offset = symbol->value - records->section->address;
        if (symbol->section != records->section->index || offset > records->section->size)
            continue;
        bool follows = records_are_wrappers(records) || is_trailing_marker(symbol->name);
        return offset == records->section->size && follows ? NULL : records;
    }
    return NULL;
}

uint64_t repair_symbol_value(const struct repair *repair, const struct symbol *symbol)
{
    const struct records *home = home_of(repair, symbol);
    return home ? repair_packed(home, symbol->value) : symbol->value;
}

static void update_table(struct repair *repair, uint32_t type, const symbol_vec *symbols)
{
    const struct section *table = image_section_typed(repair->image, type);
    for (size_t i = 0; i < symbols->count; i++) {
        const struct symbol *symbol = &symbols->at[i];
        const struct records *home = home_of(repair, symbol);
        if (!home)
            continue;
        uint64_t value = repair_packed(home, symbol->value);
        uint64_t end = symbol->value + MIN(symbol->size, home->section->size);
        uint64_t size = repair_packed(home, end) - value;
        uint64_t entry = table->offset + i * sizeof(Elf64_Sym);
        repair_edit_word(repair, entry + offsetof(Elf64_Sym, st_value), value);
        repair_edit_word(repair, entry + offsetof(Elf64_Sym, st_size), size);
        repair_note(repair, CHANGE_SYMBOL, symbol->value, symbol->value, value, symbol->name);
        repair_note(repair, CHANGE_SYMBOL_SIZE, symbol->value, symbol->size, size, symbol->name);
    }
}

void repair_symbols(struct repair *repair)
{
    update_table(repair, SHT_SYMTAB, &repair->image->symbols);
    update_table(repair, SHT_DYNSYM, &repair->image->dynamic_symbols);
}

static bool is_link_table(const struct image *image, const struct section *section)
{
    const struct section *target = static_relocs_target(image, section);
    return target && section->type == SHT_RELA && target->flags & SHF_ALLOC &&
           image->sections.at[section->link].type == SHT_SYMTAB;
}

int repair_read_link_relocs(struct repair *repair)
{
    struct image *image = repair->image;
    for (uint32_t i = 0; i < image->sections.count; i++)
        if (is_link_table(image, &image->sections.at[i]))
            TRY(image_read_rela(image, i, RELOC_TABLE_STATIC, &repair->link_relocs));
    relocs_sort(&repair->link_relocs);
    return 0;
}

/* The addend takes up whatever part of the move the symbol does not. */
static int update_link_reloc(struct repair *repair, const struct reloc *reloc, uint64_t entry)
{
    struct destination place = repair_locate(repair, reloc->address);
    if (place.kind == DESTINATION_MOVES)
        repair_edit_word(repair, entry + offsetof(Elf64_Rela, r_offset), place.address);
    enum reloc_kind kind = repair->arch->classify(reloc->type).kind;
    if (!reloc->symbol || kind == RELOC_VIA_GOT)
        return 0;

    const struct symbol *symbol = &repair->image->symbols.at[reloc->symbol];
    uint64_t old = symbol->value + (uint64_t)reloc->addend;
    size_t index = COUNT_BELOW(&repair->retargets, place, reloc->address);
    if (index < repair->retargets.count && repair->retargets.at[index].place == reloc->address) {
        uint64_t target = old + (uint64_t)repair->retargets.at[index].distance;
        repair_edit_word(repair, entry + offsetof(Elf64_Rela, r_addend),
                         target - repair_symbol_value(repair, symbol));
        return 0;
    }
    const struct section *tables = repair->image->sections.at;
    bool in_data = !(tables[tables[reloc->section].info].flags & SHF_EXECINSTR);
    struct destination to = repair_locate(repair, old);
    if (in_data && kind == RELOC_PC_RELATIVE && home_of(repair, symbol) &&
        to.kind != DESTINATION_STAYS)
        return repair_refuse_reference(repair, to.records, "self-relative pointer", reloc->address,
                                       old, "is a record");
    return 0;
}

static int by_place(const void *left, const void *right)
{
    return ORDER(((const struct retarget *)left)->place, ((const struct retarget *)right)->place);
}

int repair_link_relocs(struct repair *repair)
{
    struct image *image = repair->image;
    reloc_vec relocs = {0};
    SORT(&repair->retargets, by_place);
    for (uint32_t i = 0; i < image->sections.count; i++) {
        if (!is_link_table(image, &image->sections.at[i]))
            continue;
        relocs.count = 0;
        TRY(image_read_rela(image, i, RELOC_TABLE_STATIC, &relocs));
        for (size_t k = 0; k < relocs.count; k++)
            TRY(update_link_reloc(repair, &relocs.at[k],
                                  image->sections.at[i].offset + k * sizeof(Elf64_Rela)));
    }
    return 0;
}
