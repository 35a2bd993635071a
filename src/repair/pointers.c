/* Makes pointers in data, and ASan's descriptors, follow the records. */
#include "repair/edits.h"
#include "support/text.h"

enum {
    SHADOW_GRAIN = 8,
};

static bool is_got(const struct region *section)
{
    return section && (text_equal(section->name, ".got") || text_ends(section->name, ",__got"));
}

/* In Mach-O, ASan pairs the address of each variable with that of its descriptor. */
static bool is_liveness(const struct region *section)
{
    return section && text_equal(section->name, "__DATA,__asan_liveness");
}

static bool is_descriptor_start(const struct repair *repair, uint64_t place, uint64_t target)
{
    const asan_global_vec *globals = &repair->globals;
    for (size_t i = COUNT_BELOW(globals, start, target);
         i < globals->count && globals->at[i].start == target; i++)
        if (globals->at[i].descriptor == place)
            return true;
    return false;
}

static size_t slots_holding(const struct repair *repair, uint64_t target)
{
    size_t count = 0;
    EACH(const uint64_t, held, &repair->got_targets)
        count += *held == target;
    return count;
}

/* Where linkers do not relax loads from the GOT, a walk finds both of its bounds there. */
static bool got_bounds_only(const struct repair *repair, const struct records *records)
{
    const struct region *next = repair_successor(repair, records);
    return slots_holding(repair, records->section->address) &&
           slots_holding(repair, next->address) == 1 &&
           !slots_holding(repair, next->address + next->size);
}

int repair_follow_pointer(struct repair *repair, uint64_t place, uint64_t old, uint64_t *target)
{
    struct destination to = repair_locate(repair, old);
    *target = old;
    if (to.kind == DESTINATION_STAYS)
        return 0;
    const struct region *home = binary_section_at(repair->binary, place);
    if (to.kind == DESTINATION_END &&
        (is_descriptor_start(repair, place, old) || is_liveness(home)))
        return 0;
    if (to.kind == DESTINATION_PADDING)
        return repair_refuse_reference(repair, to.records, "pointer", place, old,
                                       POINTS_INTO_PADDING);
    if (to.kind == DESTINATION_END && repair_successor(repair, to.records) &&
        !(is_got(home) && got_bounds_only(repair, to.records)))
        return repair_refuse_reference(repair, to.records, "pointer", place, old,
                                       MAY_BE_NEXT_SECTION);
    *target = to.address;
    PUSH(repair->ctx, &repair->retargets, (struct retarget){place, (int64_t)(to.address - old)});
    repair_note(repair, CHANGE_POINTER, place, old, to.address, home ? home->name : NULL);
    return 0;
}

int repair_move_slot(struct repair *repair, uint64_t place, uint64_t target, const char *table,
                     uint64_t *new_place)
{
    struct destination to = repair_locate(repair, place);
    *new_place = to.kind == DESTINATION_MOVES ? to.address : place;
    if (to.kind == DESTINATION_PADDING)
        return repair_refuse_reference(repair, to.records, "relocation", place, target,
                                       "it stores between records");
    PUSH(repair->ctx, &repair->slots, place);
    repair_note(repair, CHANGE_RELOCATION, place, place, *new_place, table);
    return 0;
}

int repair_fixups(struct repair *repair, const char *table, const struct records **moved)
{
    *moved = NULL;
    TRY(repair->format->read_fixups(repair->binary, &repair->fixups));
    EACH(const struct fixup, fixup, &repair->fixups)
        if (!fixup->is_import && is_got(binary_section_at(repair->binary, fixup->address)))
            PUSH(repair->ctx, &repair->got_targets, fixup->target);
    EACH(struct fixup, fixup, &repair->fixups) {
        uint64_t place = fixup->address, old = fixup->target;
        TRY(repair_move_slot(repair, place, old, table, &fixup->address));
        if (fixup->address != place)
            *moved = repair_locate(repair, place).records;
        if (!fixup->is_import)
            TRY(repair_follow_pointer(repair, place, old, &fixup->target));
        /* Every form keeps the target in the word's low bits. */
        fixup->word += fixup->target - old;
        if (fixup->target != old)
            repair_edit_slot(repair, place, fixup->width, fixup->word);
    }
    return 0;
}

static int retarget_word(struct repair *repair, const struct region *section, uint64_t offset)
{
    uint64_t place = section->address + offset;
    uint64_t old = load_le(region_bytes(repair->binary, section) + offset, WORD);
    struct destination to = repair_locate(repair, old);
    if (to.kind == DESTINATION_STAYS)
        return 0;
    if (!is_descriptor_start(repair, place, old) && !is_got(section) && !is_liveness(section) &&
        !repair_is_link_address(repair, place)) {
        if (repair->link_relocs.count || to.kind == DESTINATION_PADDING)
            return 0;
        return repair_refuse_reference(repair, to.records, "word", place, old,
                                       repair_may_be_a_number(repair));
    }
    uint64_t target;
    TRY(repair_follow_pointer(repair, place, old, &target));
    repair_edit_slot(repair, place, WORD, target);
    return 0;
}

/* A file with a fixed address has no relocations, so a pointer looks like any other word. */
int repair_words(struct repair *repair)
{
    EACH(const struct region, section, &repair->data)
        for (uint64_t at = 0; at + WORD <= section->file_size; at++)
            TRY(retarget_word(repair, section, at));
    return 0;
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
                             WORD, size);
            repair_note(repair, CHANGE_DESCRIPTOR, global->descriptor, global->padded_size, size,
                        global->name);
        }
    return 0;
}
