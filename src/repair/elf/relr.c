/* Encodes a RELR table again in the room that it has.
 *
 * An even word is a slot's address, and an odd one a bitmap of the 63 slots that follow. A linker
 * starts afresh after any bitmap that would be empty, so packing can make its encoding longer: it
 * opens a gap after the records, and shifts every later bitmap. But an empty bitmap is valid. So
 * the old words are kept where they are, and only their bits change. */
#include "repair/elf/elf.h"

enum {
    BITMAP_SLOTS = 63,
    EMPTY_BITMAP = 1,
};

struct encoder {
    const address_vec *slots; /* Sorted. */
    size_t done;
    uint64_t next; /* The first slot of the next bitmap. */
};

static uint64_t take_address(struct encoder *encoder)
{
    uint64_t address = encoder->slots->at[encoder->done++];
    encoder->next = address + WORD;
    return address;
}

static bool bitmap_reaches(const struct encoder *encoder)
{
    uint64_t distance = encoder->slots->at[encoder->done] - encoder->next;
    return encoder->done && distance % WORD == 0 && distance / WORD < BITMAP_SLOTS;
}

static uint64_t take_bitmap(struct encoder *encoder)
{
    uint64_t word = EMPTY_BITMAP;
    while (encoder->done < encoder->slots->count && bitmap_reaches(encoder))
        word |= UINT64_C(2) << (encoder->slots->at[encoder->done++] - encoder->next) / WORD;
    encoder->next += (uint64_t)BITMAP_SLOTS * WORD;
    return word;
}

/* With `shape`, each word is of the same kind as the one there. Without, this is a linker's own
 * encoding, which serves when a slot has moved out of reach of the old bitmaps. */
static bool encode(const address_vec *slots, const uint8_t *shape, uint64_t *words, size_t count)
{
    struct encoder encoder = {.slots = slots};
    for (size_t i = 0; i < count; i++) {
        bool is_bitmap = encoder.done == slots->count ||
                         (shape ? shape[i * WORD] & 1 : bitmap_reaches(&encoder));
        words[i] = is_bitmap ? take_bitmap(&encoder) : take_address(&encoder);
    }
    return encoder.done == slots->count;
}

static int update_table(struct repair *repair, const struct section *table)
{
    const struct records *changed = NULL;
    address_vec slots = {0};
    uint64_t odd = 0;
    EACH(const struct reloc, reloc, &repair->binary->elf->relocs) {
        if (reloc->section != image_section_index(repair->binary->elf, table))
            continue;
        struct destination to = repair_locate(repair, reloc->address);
        changed = to.kind == DESTINATION_MOVES ? to.records : changed;
        PUSH(repair->ctx, &slots, to.kind == DESTINATION_MOVES ? to.address : reloc->address);
        odd |= *LAST(&slots) & 1;
    }
    if (!changed)
        return 0;
    addresses_sort(&slots);
    size_t count = table->size / WORD;
    uint64_t *words = NEW(repair->ctx, uint64_t, count);
    if (odd || !(encode(&slots, table->bytes, words, count) || encode(&slots, NULL, words, count)))
        return repair_refuse(repair, changed, "its relocations no longer fit in the RELR table");
    repair_edit(repair, table->offset, words, count * WORD);
    return 0;
}

int repair_relr(struct repair *repair)
{
    EACH(const uint32_t, index, &repair->binary->elf->loaded)
        if (repair->binary->elf->sections.at[*index].type == SHT_RELR)
            TRY(update_table(repair, &repair->binary->elf->sections.at[*index]));
    return 0;
}
