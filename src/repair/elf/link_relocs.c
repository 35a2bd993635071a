/* Keeps true the relocations that --emit-relocs left for other tools. They also show which words
 * are self-relative offsets, so that those can follow. */
#include <stddef.h>

#include "repair/elf/elf.h"

/* One entry of a table. */
struct entry {
    const struct reloc *reloc;
    const struct reloc *before; /* Or NULL. */
    const struct section *section;
    uint64_t offset; /* In the file. */
};

/* The section that such a table applies to, or NULL. */
static const struct section *link_table_target(const struct image *image,
                                               const struct section *table)
{
    const struct section *target = static_relocs_target(image, table);
    return target && table->type == SHT_RELA && image->sections.at[table->link].type == SHT_SYMTAB
               ? target
               : NULL;
}

int repair_read_link_relocs(struct repair *repair)
{
    struct image *image = repair->binary->elf;
    for (uint32_t i = 0; i < image->sections.count; i++) {
        const struct section *target = link_table_target(image, &image->sections.at[i]);
        if (target && target->flags & SHF_ALLOC)
            TRY(image_read_rela(image, i, RELOC_TABLE_STATIC, &repair->link_relocs));
    }
    relocs_sort(&repair->link_relocs);
    return 0;
}

static const struct symbol *symbol_of(const struct repair *repair, const struct reloc *reloc)
{
    return &repair->binary->elf->symbols.at[reloc->symbol];
}

static uint64_t target_of(const struct repair *repair, const struct reloc *reloc)
{
    return symbol_of(repair, reloc)->value + (uint64_t)reloc->addend;
}

/* The addend takes up whatever part of the move the symbol does not. */
static void set_target(struct repair *repair, const struct entry *entry, uint64_t target)
{
    repair_edit_field(repair, entry->offset + offsetof(Elf64_Rela, r_addend), WORD,
                      target - repair_symbol_value(repair, symbol_of(repair, entry->reloc)));
}

static bool leads_to_boundary(const struct repair *repair, const struct reloc *reloc)
{
    struct destination to = repair_locate(repair, target_of(repair, reloc));
    return to.at_record_start || to.kind == DESTINATION_END;
}

/* Where a table's entries count from its start, each addend includes the entry's own place in the
 * table, and so does not tell which record is meant. */
static bool may_continue_table(const struct repair *repair, const struct entry *entry)
{
    const struct reloc *before = entry->before;
    if (!before || !before->symbol)
        return false;
    struct reloc_form form = repair->arch->classify(before->type);
    return form.kind == RELOC_PC_RELATIVE &&
           before->address + form.width == entry->reloc->address &&
           !leads_to_boundary(repair, before);
}

/* Yields where a self-relative offset must lead after packing. */
static int find_new_target(const struct repair *repair, const struct entry *entry, uint64_t *target)
{
    const struct reloc *reloc = entry->reloc;
    const struct symbol *symbol = symbol_of(repair, reloc);
    const struct records *home = repair_symbol_home(repair, symbol);
    uint64_t old = *target = target_of(repair, reloc);
    struct destination to = repair_locate(repair, old);
    bool is_named = symbol->type != STT_SECTION;
    if (!home)
        return 0;
    /* Among instructions, those that lead to a record were retargeted, and the rest are data. */
    if (entry->section->flags & SHF_EXECINSTR &&
        (to.kind != DESTINATION_MOVES || !(to.at_record_start || symbol->type == STT_OBJECT) ||
         repair->arch->classify(reloc->type).half != HALF_BOTH))
        return 0;
    *target = to.address;
    bool follows_symbol =
        is_named && to.address - old == repair_symbol_value(repair, symbol) - symbol->value;
    bool is_sure = follows_symbol || to.kind == DESTINATION_STAYS ||
                   (leads_to_boundary(repair, reloc) && !may_continue_table(repair, entry));
    if (to.records == home && to.kind != DESTINATION_PADDING && is_sure)
        return 0;
    return repair_refuse_reference(repair, home, "self-relative offset", reloc->address, old,
                                   "does not tell which record it means");
}

static int follow_offset(struct repair *repair, const struct entry *entry, unsigned width)
{
    const struct reloc *reloc = entry->reloc;
    struct destination place = repair_locate(repair, reloc->address);
    uint64_t old = target_of(repair, reloc), target;
    TRY(find_new_target(repair, entry, &target));
    uint64_t moved_by = place.kind == DESTINATION_MOVES ? reloc->address - place.address : 0;
    const uint8_t *field = binary_bytes_at(repair->binary, reloc->address, width);
    if (target == old && !moved_by)
        return 0;
    const struct records *records = moved_by ? place.records : repair_locate(repair, old).records;
    uint64_t value = field ? (uint64_t)sign_extend(load_le(field, width), 8 * width) : 0;
    uint64_t changed = value + (target - old) + moved_by;
    if (!field || sign_extend(changed, 8 * width) != (int64_t)changed)
        return repair_refuse_reference(repair, records, "self-relative offset", reloc->address, old,
                                       "would be out of its reach");
    repair_edit_slot(repair, reloc->address, width, changed);
    set_target(repair, entry, target);
    repair_note(repair, CHANGE_OFFSET, reloc->address, value, changed, entry->section->name);
    return 0;
}

static int update_loaded(struct repair *repair, const struct entry *entry)
{
    const struct reloc *reloc = entry->reloc;
    struct destination place = repair_locate(repair, reloc->address);
    if (place.kind == DESTINATION_MOVES)
        repair_edit_field(repair, entry->offset + offsetof(Elf64_Rela, r_offset), WORD,
                          place.address);
    struct reloc_form form = repair->arch->classify(reloc->type);
    const struct retarget *retarget = repair_retarget_at(repair, reloc->address);
    if (!reloc->symbol || form.kind == RELOC_VIA_GOT)
        return 0;
    if (retarget)
        set_target(repair, entry, target_of(repair, reloc) + (uint64_t)retarget->distance);
    else if (form.kind == RELOC_PC_RELATIVE)
        TRY(follow_offset(repair, entry, form.width));
    return 0;
}

static void update_debug(struct repair *repair, const struct entry *entry)
{
    const struct reloc *reloc = entry->reloc;
    if (!reloc->symbol || !repair_symbol_home(repair, symbol_of(repair, reloc)))
        return;
    struct destination to = repair_locate(repair, target_of(repair, reloc));
    if (to.kind == DESTINATION_MOVES)
        set_target(repair, entry, to.address);
}

int repair_link_relocs(struct repair *repair)
{
    struct image *image = repair->binary->elf;
    reloc_vec relocs = {0};
    for (uint32_t i = 0; i < image->sections.count; i++) {
        const struct section *table = &image->sections.at[i];
        const struct section *target = link_table_target(image, table);
        if (!target || !(target->flags & SHF_ALLOC || section_is_debug(target)))
            continue;
        relocs.count = 0;
        TRY(image_read_rela(image, i, RELOC_TABLE_STATIC, &relocs));
        for (size_t k = 0; k < relocs.count; k++) {
            struct entry entry = {&relocs.at[k], k ? &relocs.at[k - 1] : NULL, target,
                                  table->offset + k * sizeof(Elf64_Rela)};
            if (target->flags & SHF_ALLOC)
                TRY(update_loaded(repair, &entry));
            else
                update_debug(repair, &entry);
        }
    }
    return 0;
}
