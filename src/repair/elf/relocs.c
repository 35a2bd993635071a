/* Moves the dynamic relocations inside records, and retargets those that lead to them. */
#include <stddef.h>

#include "repair/elf/elf.h"

/* `entry` is where a RELA entry lies in the file. */
static int retarget_reloc(struct repair *repair, const struct reloc *reloc, uint64_t entry)
{
    const struct image *image = repair->binary->elf;
    bool packed = reloc->table == RELOC_TABLE_RELR;
    enum reloc_kind kind = packed ? RELOC_RELATIVE : repair->arch->classify(reloc->type).kind;
    uint64_t old_base = 0, base = 0, target;
    if (kind == RELOC_NONE || kind == RELOC_TLS)
        return 0;
    if (reloc->symbol) {
        const struct symbol *symbol = &image->dynamic_symbols.at[reloc->symbol];
        if (!symbol_in_section(symbol) || !reloc->addend)
            return 0; /* It follows its symbol. */
        old_base = symbol->value;
        base = repair_symbol_value(repair, symbol);
    }
    uint64_t old = old_base + (uint64_t)reloc->addend;
    TRY(repair_follow_pointer(repair, reloc->address, old, &target));
    if (target == old && base == old_base)
        return 0;
    const struct records *records = repair_locate(repair, target == old ? old_base : old).records;
    if (kind != RELOC_RELATIVE && kind != RELOC_ABSOLUTE && records)
        return repair_refuse_reference(repair, records, "relocation", reloc->address, old,
                                       "it uses in an unknown way");
    if (!packed)
        repair_edit_field(repair, entry + offsetof(Elf64_Rela, r_addend), WORD, target - base);
    /* RELR keeps the addend in the slot, and GNU ld puts a copy there even for RELA. */
    const uint8_t *slot = image_bytes_at(image, reloc->address, WORD);
    if (slot && load_le(slot, WORD) == old)
        repair_edit_slot(repair, reloc->address, WORD, target);
    return 0;
}

static int move_reloc(struct repair *repair, const struct reloc *reloc, uint64_t entry)
{
    const char *table = repair->binary->elf->sections.at[reloc->section].name;
    uint64_t place;
    TRY(repair_move_slot(repair, reloc->address, (uint64_t)reloc->addend, table, &place));
    if (place != reloc->address && reloc->table != RELOC_TABLE_RELR)
        repair_edit_field(repair, entry + offsetof(Elf64_Rela, r_offset), WORD, place);
    return 0;
}

int repair_dynamic_relocs(struct repair *repair)
{
    const struct image *image = repair->binary->elf;
    const struct section *got = image_section_named(image, ".got");
    EACH(const struct reloc, reloc, &image->relocs)
        if (got && !reloc->symbol && reloc->address - got->address < got->size)
            PUSH(repair->ctx, &repair->got_targets, (uint64_t)reloc->addend);
    uint64_t entry = 0;
    EACH(const struct reloc, reloc, &image->relocs) {
        bool first = reloc == image->relocs.at || reloc[-1].section != reloc->section;
        entry = first ? image->sections.at[reloc->section].offset : entry + sizeof(Elf64_Rela);
        TRY(move_reloc(repair, reloc, entry));
        TRY(retarget_reloc(repair, reloc, entry));
    }
    return repair_relr(repair);
}
