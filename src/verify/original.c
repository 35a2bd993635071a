/* Compares a rewritten file with its original. Data may differ only in pointers, and a pointer
 * only by the distance that something moved. */
#include "verify/original.h"

#include <inttypes.h>

#include "records/sections.h"
#include "support/text.h"

struct comparer {
    struct context *scratch;
    const struct image *image, *original;
    finding_vec *findings;
    VEC(struct manifest_entry) moved; /* By origin. */
    address_vec shifts;               /* Sorted. */
    address_vec left_slots; /* Sorted: where relocations were that moved with their globals. */
    const struct section *copies;
};

static void report(const struct comparer *c, const char *code, uint64_t address, const char *what)
{
    const struct section *section = image_section_at(c->original, address);
    finding_add(c->image->ctx, c->findings, code, section ? section->name : NULL,
                context_format(c->image->ctx, "what was at %#" PRIx64 " %s", address, what));
}

static int by_origin(const void *left, const void *right)
{
    return ORDER(((const struct manifest_entry *)left)->origin,
                 ((const struct manifest_entry *)right)->origin);
}

static void find_moves(struct comparer *c, const struct manifest *manifest)
{
    for (size_t i = 0; i < manifest->count; i++) {
        const struct manifest_entry *entry = &manifest->entries[i];
        if (entry->kind == ENTRY_GLOBAL) {
            PUSH(c->scratch, &c->moved, *entry);
            PUSH(c->scratch, &c->shifts, entry->address - entry->origin);
        }
    }
    EACH(const uint32_t, index, &c->original->loaded) {
        const struct section *old = &c->original->sections.at[*index];
        if (section_holds_data(old) || old->flags & SHF_EXECINSTR)
            continue;
        EACH(const struct section, now, &c->image->sections) /* Names need not be unique. */
            if (text_equal(now->name, old->name))
                PUSH(c->scratch, &c->shifts, now->address - old->address);
    }
    SORT(&c->moved, by_origin);
    addresses_sort(&c->shifts);
}

static bool follows_move(const struct comparer *c, uint64_t old, uint64_t now)
{
    if (old == now || addresses_next(&c->shifts, now - old) == now - old)
        return true;
    const struct section *code = image_section_at(c->original, old);
    return code && code->flags & SHF_EXECINSTR && c->copies &&
           now - c->copies->address < c->copies->size;
}

/* Where the pointer that explains a changed byte ends, or 0. Packed data may hold one anywhere. */
static uint64_t changed_pointer_end(const struct comparer *c, const uint8_t *old,
                                    const uint8_t *now, uint64_t size, uint64_t changed)
{
    uint64_t likely = align_down(changed, sizeof(uint64_t));
    if (range_fits(likely, sizeof(uint64_t), size) &&
        follows_move(c, load_le(old + likely, sizeof(uint64_t)),
                     load_le(now + likely, sizeof(uint64_t))))
        return likely + sizeof(uint64_t);
    for (unsigned width = sizeof(uint64_t); width >= sizeof(uint32_t); width /= 2)
        for (uint64_t at = changed - MIN(changed, width - 1); at <= changed; at++)
            if (range_fits(at, width, size) &&
                follows_move(c, load_le(old + at, width), load_le(now + at, width)))
                return at + width;
    return 0;
}

/* Such a slot may be cleared, when its global's first value is copied from the old place. */
static bool is_in_left_slot(const struct comparer *c, uint64_t address)
{
    return addresses_next(&c->left_slots, address - (sizeof(uint64_t) - 1)) <= address;
}

static void compare_bytes(const struct comparer *c, const char *code, uint64_t origin,
                          uint64_t address, uint64_t size)
{
    const uint8_t *old = image_bytes_at(c->original, origin, size);
    const uint8_t *now = image_bytes_at(c->image, address, size);
    if (old && !now)
        report(c, code, origin, "is missing from the file");
    if (!old || !now || memcmp(old, now, size) == 0)
        return;
    for (uint64_t at = 0; at < size;) {
        uint64_t next = old[at] == now[at] || (!now[at] && is_in_left_slot(c, origin + at))
                            ? at + 1
                            : changed_pointer_end(c, old, now, size, at);
        if (!next) {
            report(c, code, origin + at, "has changed, and is no pointer to a moved global");
            return;
        }
        at = next;
    }
}

/* Device images may run to gigabytes, and are hashed so that their pages need not stay. */
static void compare_section(const struct comparer *c, const struct section *old)
{
    const struct section *now = image_section_at(c->image, old->address);
    if (!now || now->address != old->address || now->size != old->size ||
        !text_equal(now->name, old->name))
        report(c, "kept-section-moved", old->address, "no longer has its address and size");
    else if (!old->bytes || !now->bytes ||
             file_hash(c->original->file, old->offset, old->size) !=
                 file_hash(c->image->file, now->offset, now->size))
        compare_bytes(c, "kept-section-changed", old->address, now->address, old->size);
}

static uint64_t new_address(const struct comparer *c, uint64_t address, size_t *recent)
{
    size_t after = COUNT_BELOW_NEAR(&c->moved, origin, address + 1, recent);
    const struct manifest_entry *entry = after ? &c->moved.at[after - 1] : NULL;
    if (!entry)
        return address;
    uint64_t shift = entry->address - entry->origin;
    bool is_between_members =
        !entry->redzone && after < c->moved.count && entry[1].address - entry[1].origin == shift;
    return address + (address - entry->origin < entry->size || is_between_members ? shift : 0);
}

static void find_left_slots(struct comparer *c)
{
    size_t recent = 0;
    EACH(const struct reloc, reloc, &c->original->relocs)
        if (reloc->table != RELOC_TABLE_RELR &&
            new_address(c, reloc->address, &recent) != reloc->address)
            PUSH(c->scratch, &c->left_slots, reloc->address);
    addresses_sort(&c->left_slots);
}

static void compare_relocs(const struct comparer *c)
{
    const reloc_vec *all = &c->image->relocs;
    reloc_vec sorted = {context_copy(c->scratch, all->at, all->count * sizeof *all->at), all->count,
                        all->count};
    relocs_sort(&sorted);
    size_t recent_global = 0, recent_reloc = 0;
    EACH(const struct reloc, old, &c->original->relocs) {
        uint64_t address = new_address(c, old->address, &recent_global);
        bool is_found = false;
        for (size_t i = COUNT_BELOW_NEAR(&sorted, address, address, &recent_reloc);
             i < sorted.count && sorted.at[i].address == address && !is_found; i++)
            is_found = (sorted.at[i].type == old->type || old->table == RELOC_TABLE_RELR) &&
                       follows_move(c, (uint64_t)old->addend, (uint64_t)sorted.at[i].addend);
        if (!is_found)
            report(c, "relocation-changed", old->address, "is no longer relocated as it was");
    }
}

int verify_against(struct image *image, const struct manifest *manifest, struct image *original,
                   finding_vec *findings)
{
    TRY(image_read_symbols(original));
    TRY(image_read_relocs(original));
    struct comparer c = {.scratch = context_child(image->ctx),
                         .image = image,
                         .original = original,
                         .findings = findings,
                         .copies = image_section_named(image, OWN_SECTION_PREFIX "text")};
    find_moves(&c, manifest);
    find_left_slots(&c);
    EACH(const uint32_t, index, &original->loaded)
        if (section_holds_data(&original->sections.at[*index]))
            compare_section(&c, &original->sections.at[*index]);
    /* Without a section for them, start-up code copies their first values in. */
    EACH(const struct manifest_entry, entry, &c.moved)
        if (image_bytes_at(image, entry->address, entry->size))
            compare_bytes(&c, "moved-global-changed", entry->origin, entry->address, entry->size);
    compare_relocs(&c);
    context_free(c.scratch);
    return 0;
}
