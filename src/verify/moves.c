#include "verify/moves.h"

#include "records/sections.h"
#include "support/text.h"

uint64_t shift_of_byte(const struct moves *moves, uint64_t address)
{
    size_t after = COUNT_BELOW(&moves->globals, origin, address + 1);
    if (!after)
        return 0;
    const struct manifest_entry *entry = &moves->globals.at[after - 1];
    uint64_t shift = entry->address - entry->origin;
    bool is_between_members = (!entry->redzone || entry->flags & ENTRY_JOINED) &&
                              after < moves->globals.count &&
                              entry[1].address - entry[1].origin == shift;
    return address - entry->origin < entry->size || is_between_members ? shift : 0;
}

const struct link_record *link_record_at(const struct moves *moves, uint64_t site, uint64_t target)
{
    size_t i = COUNT_BELOW(&moves->records, site, site);
    const struct link_record *record = i < moves->records.count ? &moves->records.at[i] : NULL;
    return record && record->site == site && target - record->target <= LONGEST_OPERAND_BIAS
               ? record
               : NULL;
}

bool is_known_shift(const struct moves *moves, uint64_t shift)
{
    return !shift || addresses_next(&moves->shifts, shift) == shift;
}

static int by_origin(const void *left, const void *right)
{
    return ORDER(((const struct manifest_entry *)left)->origin,
                 ((const struct manifest_entry *)right)->origin);
}

static int by_site(const void *left, const void *right)
{
    return ORDER(((const struct link_record *)left)->site,
                 ((const struct link_record *)right)->site);
}

static void add_record(struct context *ctx, const struct image *original, const struct reloc *reloc,
                       struct reloc_form form, struct moves *moves)
{
    const struct symbol *symbol = &original->symbols.at[reloc->symbol];
    if ((form.kind != RELOC_ABSOLUTE && form.kind != RELOC_PC_RELATIVE) ||
        form.width < sizeof(uint32_t) || !symbol_in_section(symbol) ||
        !section_holds_data(&original->sections.at[symbol->section]))
        return;
    const struct link_record record = {reloc->address, symbol->value + (uint64_t)reloc->addend,
                                       shift_of_byte(moves, symbol->value), form,
                                       .names_global = symbol->type == STT_OBJECT && symbol->size};
    if (record.names_global || shift_of_byte(moves, record.target) ||
        shift_of_byte(moves, record.target + LONGEST_OPERAND_BIAS))
        PUSH(ctx, &moves->records, record);
}

static int read_records(struct context *ctx, struct image *original, struct moves *moves)
{
    const struct arch *arch = arch_find(original->header.e_machine);
    reloc_vec relocs = {0};
    EACH(const struct section, table, &original->sections) {
        const struct section *target = static_relocs_target(original, table);
        if (!target || !section_holds_relas(table) ||
            !(section_holds_data(target) || target->flags & SHF_EXECINSTR))
            continue;
        relocs.count = 0;
        TRY(image_read_rela(original, image_section_index(original, table), RELOC_TABLE_STATIC,
                            &relocs));
        EACH(const struct reloc, reloc, &relocs)
            if (reloc->symbol)
                add_record(ctx, original, reloc, arch->classify(reloc->type), moves);
    }
    SORT(&moves->records, by_site);
    return 0;
}

int find_moves(struct context *ctx, const struct image *image, const struct manifest *manifest,
               struct image *original, struct moves *moves)
{
    *moves = (struct moves){0};
    for (size_t i = 0; i < manifest->count; i++) {
        const struct manifest_entry *entry = &manifest->entries[i];
        if (entry->kind == ENTRY_GLOBAL) {
            PUSH(ctx, &moves->globals, *entry);
            PUSH(ctx, &moves->shifts, entry->address - entry->origin);
        }
    }
    EACH(const uint32_t, index, &original->loaded) {
        const struct section *old = &original->sections.at[*index];
        if (section_holds_data(old) || old->flags & SHF_EXECINSTR)
            continue;
        EACH(const struct section, now, &image->sections) /* Names need not be unique. */
            if (text_equal(now->name, old->name))
                PUSH(ctx, &moves->shifts, now->address - old->address);
    }
    SORT(&moves->globals, by_origin);
    addresses_sort(&moves->shifts);
    return moves->globals.count ? read_records(ctx, original, moves) : 0;
}
