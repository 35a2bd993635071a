#include "verify/rewritten.h"

#include <inttypes.h>

#include "records/sections.h"
#include "support/text.h"
#include "verify/original.h"

struct judge {
    const struct image *image;
    struct manifest manifest;
    finding_vec *findings;
    size_t recent; /* Among the manifest's entries. */
};

static uint64_t entry_end(const struct manifest_entry *entry)
{
    return entry->address + entry->size + entry->redzone;
}

static void report(const struct judge *judge, const char *code, uint64_t address, const char *what)
{
    const struct section *section = image_section_at(judge->image, address);
    finding_add(
        judge->image->ctx, judge->findings, code, section ? section->name : NULL,
        context_format(judge->image->ctx, "the poisoned bytes at %#" PRIx64 " %s", address, what));
}

/* A redzone in place may take in the room between two sections. */
static bool fits_section(const struct image *image, const struct section *section,
                         const struct manifest_entry *entry)
{
    uint64_t end = section->address + section->size;
    if (entry->kind != ENTRY_IN_PLACE || entry->address + entry->size > end)
        return entry_end(entry) <= end;
    EACH(const uint32_t, index, &image->loaded)
        if (entry_end(entry) > end && image->sections.at[*index].size &&
            image->sections.at[*index].address - end < entry_end(entry) - end)
            return false;
    return true;
}

static void check_entries(const struct judge *judge)
{
    const struct manifest *manifest = &judge->manifest;
    for (size_t i = 0; i < manifest->sorted_count; i++) {
        const struct manifest_entry *entry = &manifest->entries[i];
        const struct section *section = image_section_at(judge->image, entry->address);
        uint64_t redzone = entry->address + entry->size;
        bool is_in_place = entry->kind == ENTRY_VACATED || entry->kind == ENTRY_IN_PLACE;
        bool is_defended = entry->redzone || entry->flags & ENTRY_BOUNDED;
        if (i && entry->address < entry_end(entry - 1))
            report(judge, "redzone-overlap", entry->address, "overlap a global");
        else if (!section || !fits_section(judge->image, section, entry))
            report(judge, "redzone-misplaced", redzone, "run out of their section");
        else if (!text_starts(section->name, OWN_SECTION_PREFIX) &&
                 (!is_in_place || (is_defended && section_keep_reason(section))))
            report(judge, "redzone-misplaced", redzone, "lie in a section that must stay as it is");
    }
}

static bool is_lent(const struct manifest *manifest, uint64_t start, uint64_t size)
{
    const struct manifest_entry *lent = manifest->entries + manifest->sorted_count;
    size_t count = manifest->count - manifest->sorted_count;
    size_t after = count ? vec_count_below(&lent->address, count, sizeof *lent, start + 1) : 0;
    return after && range_fits(start - lent[after - 1].address, size, lent[after - 1].size);
}

/* The first entry whose poisoned bytes meet a range, or NULL. */
static const struct manifest_entry *poison_in(struct judge *judge, uint64_t start, uint64_t size)
{
    const struct manifest_entry *entries = judge->manifest.entries;
    size_t count = judge->manifest.sorted_count;
    size_t i = count ? vec_count_below_near(&entries->address, count, sizeof *entries, start + 1,
                                            &judge->recent)
                     : 0;
    for (i -= i != 0; i < count && entries[i].address < start + size; i++)
        if (entries[i].redzone && entries[i].address + entries[i].size < start + size &&
            entry_end(&entries[i]) > start)
            return &entries[i];
    return NULL;
}

static void check_symbols(struct judge *judge, const symbol_vec *symbols)
{
    EACH(const struct symbol, symbol, symbols) {
        if (!symbol_occupies_memory(judge->image, symbol))
            continue;
        const struct manifest_entry *entry = poison_in(judge, symbol->value, symbol->size);
        /* Another file's code would be reported for using an exported global that is lent. */
        if (entry && (symbols == &judge->image->dynamic_symbols ||
                      !is_lent(&judge->manifest, symbol->value, symbol->size)))
            report(judge, "redzone-overlap", entry->address + entry->size,
                   context_format(judge->image->ctx, "overlap '%s'", symbol->name));
    }
}

/* The packed table is left as it was, so it still relocates the slots that moved away. */
static void check_relocs(struct judge *judge)
{
    EACH(const struct reloc, reloc, &judge->image->relocs) {
        const struct manifest_entry *entry = poison_in(judge, reloc->address, 1);
        bool may_be_vacated =
            entry && (entry->kind == ENTRY_VACATED || entry->kind == ENTRY_IN_PLACE);
        if (entry && !(may_be_vacated && reloc->table == RELOC_TABLE_RELR))
            report(judge, "redzone-overlap", reloc->address, "are the target of a relocation");
    }
}

int verify_rewritten(struct image *image, const struct note *note, struct image *original,
                     finding_vec *findings)
{
    struct judge judge = {.image = image, .findings = findings};
    TRY(manifest_read(image, note, &judge.manifest));
    TRY(image_read_symbols(image));
    TRY(image_read_relocs(image));
    check_entries(&judge);
    check_symbols(&judge, &image->symbols);
    check_symbols(&judge, &image->dynamic_symbols);
    check_relocs(&judge);
    return original ? verify_against(image, note, &judge.manifest, original, findings) : 0;
}

int count_globals(const struct image *image, const struct note *note, struct global_counts *counts)
{
    struct manifest manifest;
    TRY(manifest_read(image, note, &manifest));
    for (size_t i = 0; i < manifest.count; i++) {
        const struct manifest_entry *entry = &manifest.entries[i];
        if (!entry_is_global(entry) || entry->flags & ENTRY_LITERAL)
            continue;
        ++*(entry->kind == ENTRY_GLOBAL ? &counts->moved : &counts->in_place);
        counts->with_redzone += entry->redzone != 0;
        counts->with_bounds += (entry->flags & ENTRY_BOUNDED) != 0;
    }
    return 0;
}
