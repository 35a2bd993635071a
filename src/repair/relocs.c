/* Moves the relocations inside records, and retargets the pointers and ASan descriptors that lead
 * to them. */
#include <stddef.h>

#include "repair/edits.h"
#include "support/text.h"

enum {
    WORD = 8,
    SHADOW_GRAIN = 8,
};

static bool is_descriptor_start(const struct repair *repair, uint64_t place, uint64_t target)
{
    const asan_global_vec *globals = &repair->globals;
    for (size_t i = COUNT_BELOW(globals, start, target);
         i < globals->count && globals->at[i].start == target; i++)
        if (globals->at[i].descriptor == place)
            return true;
    return false;
}

static size_t slots_holding(const struct repair *repair, const struct section *got, uint64_t target)
{
    size_t count = 0;
    EACH(const struct reloc, reloc, &repair->image->relocs)
        count += !reloc->symbol && (uint64_t)reloc->addend == target &&
                 reloc->address - got->address < got->size;
    return count;
}

/* Where linkers do not relax loads from the GOT, a walk finds both of its bounds there. */
static bool is_end_in_got(const struct repair *repair, const struct records *records,
                          uint64_t place)
{
    const struct section *got = image_section_named(repair->image, ".got");
    const struct section *next = repair_successor(repair, records);
    return got && place - got->address < got->size &&
           slots_holding(repair, got, records->section->address) &&
           slots_holding(repair, got, next->address) == 1 &&
           !slots_holding(repair, got, next->address + next->size);
}

/* Yields where a pointer must lead after packing, and lists the change. */
static int follow_pointer(struct repair *repair, uint64_t place, uint64_t old, uint64_t *target)
{
    struct destination to = repair_locate(repair, old);
    *target = old;
    if (to.kind == DESTINATION_STAYS ||
        (to.kind == DESTINATION_END && is_descriptor_start(repair, place, old)))
        return 0;
    if (to.kind == DESTINATION_PADDING)
        return repair_refuse_reference(repair, to.records, "pointer", place, old,
                                       POINTS_INTO_PADDING);
    if (to.kind == DESTINATION_END && repair_successor(repair, to.records) &&
        !is_end_in_got(repair, to.records, place))
        return repair_refuse_reference(repair, to.records, "pointer", place, old,
                                       MAY_BE_NEXT_SECTION);
    *target = to.address;
    const struct section *home = image_section_at(repair->image, place);
    PUSH(repair->ctx, &repair->retargets, (struct retarget){place, (int64_t)(to.address - old)});
    repair_note(repair, CHANGE_POINTER, place, old, to.address, home ? home->name : NULL);
    return 0;
}

/* `entry` is where a RELA entry lies in the file. */
static int retarget_reloc(struct repair *repair, const struct reloc *reloc, uint64_t entry)
{
    const struct image *image = repair->image;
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
    TRY(follow_pointer(repair, reloc->address, old, &target));
    if (target == old && base == old_base)
        return 0;
    const struct records *records = repair_locate(repair, target == old ? old_base : old).records;
    if (kind != RELOC_RELATIVE && kind != RELOC_ABSOLUTE && records)
        return repair_refuse_reference(repair, records, "relocation", reloc->address, old,
                                       "it uses in an unknown way");
    if (!packed)
        repair_edit_word(repair, entry + offsetof(Elf64_Rela, r_addend), target - base);
    /* RELR keeps the addend in the slot, and GNU ld puts a copy there even for RELA. */
    const uint8_t *slot = image_bytes_at(image, reloc->address, WORD);
    if (slot && load_le(slot, WORD) == old)
        repair_edit_slot(repair, reloc->address, target);
    return 0;
}

static int move_reloc(struct repair *repair, const struct reloc *reloc, uint64_t entry)
{
    struct destination to = repair_locate(repair, reloc->address);
    if (to.kind == DESTINATION_PADDING)
        return repair_refuse_reference(repair, to.records, "relocation", reloc->address,
                                       (uint64_t)reloc->addend, "it stores between records");
    if (to.kind != DESTINATION_MOVES)
        return 0;
    if (reloc->table != RELOC_TABLE_RELR)
        repair_edit_word(repair, entry + offsetof(Elf64_Rela, r_offset), to.address);
    repair_note(repair, CHANGE_RELOCATION, reloc->address, reloc->address, to.address,
                repair->image->sections.at[reloc->section].name);
    return 0;
}

/* A fixed-address executable has no relocations, so a pointer looks like any other word. */
static int retarget_word(struct repair *repair, const struct section *section, uint64_t offset)
{
    uint64_t place = section->address + offset, old = load_le(section->bytes + offset, WORD);
    struct destination to = repair_locate(repair, old);
    if (to.kind == DESTINATION_STAYS)
        return 0;
    if (!is_descriptor_start(repair, place, old) && !text_equal(section->name, ".got") &&
        !repair_is_link_address(repair, place)) {
        if (repair->link_relocs.count || to.kind == DESTINATION_PADDING)
            return 0;
        return repair_refuse_reference(repair, to.records, "word", place, old, MAY_BE_A_NUMBER);
    }
    uint64_t target;
    TRY(follow_pointer(repair, place, old, &target));
    repair_edit_slot(repair, place, target);
    return 0;
}

static int retarget_words(struct repair *repair)
{
    EACH(const struct region, region, &repair->binary->sections) {
        const struct section *section = &repair->image->sections.at[region->index];
        if (!section->bytes || section_holds_images(repair->binary, region) ||
            !(section_holds_data(section) || text_equal(section->name, ".got")))
            continue;
        for (uint64_t at = 0; at + WORD <= section->size; at++)
            TRY(retarget_word(repair, section, at));
    }
    return 0;
}

int repair_pointers(struct repair *repair)
{
    const struct image *image = repair->image;
    uint64_t entry = 0;
    EACH(const struct reloc, reloc, &image->relocs) {
        bool first = reloc == image->relocs.at || reloc[-1].section != reloc->section;
        entry = first ? image->sections.at[reloc->section].offset : entry + sizeof(Elf64_Rela);
        TRY(move_reloc(repair, reloc, entry));
        TRY(retarget_reloc(repair, reloc, entry));
    }
    return image->header.e_type == ET_EXEC ? retarget_words(repair) : 0;
}

/* A descriptor whose two sizes are equal poisons nothing, and every runtime accepts it as long as
 * it covers whole shadow bytes. Removing it would shift the array that holds the others. */
int repair_descriptors(struct repair *repair)
{
    EACH(const struct records, records, &repair->padded)
        EACH(const struct asan_global, global, &repair->globals) {
            if (!region_holds(records->section, global->start))
                continue;
            uint64_t start = repair_packed(records, global->start);
            uint64_t size = repair_packed(records, global->start + global->size) - start;
            if (size != global->size || size % records->size)
                return repair_refuse(
                    repair, records,
                    context_format(repair->ctx, "'%s' is not made of whole records", global->name));
            if ((start | size) % SHADOW_GRAIN)
                return repair_refuse(repair, records,
                                     "ASan cannot describe records that are not a multiple of 8 "
                                     "bytes without a redzone");
            repair_edit_slot(repair, global->descriptor + (uint64_t)ASAN_WORD_PADDED_SIZE * WORD,
                             size);
            repair_note(repair, CHANGE_DESCRIPTOR, global->descriptor, global->padded_size, size,
                        global->name);
        }
    return 0;
}
