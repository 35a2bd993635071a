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

static void check_entries(const struct judge *judge)
{
    const struct manifest *manifest = &judge->manifest;
    for (size_t i = 0; i < manifest->count; i++) {
        const struct manifest_entry *entry = &manifest->entries[i];
        const struct section *section = image_section_at(judge->image, entry->address);
        uint64_t redzone = entry->address + entry->size;
        if (i && entry->address < entry_end(entry - 1))
            report(judge, "redzone-overlap", entry->address, "overlap a moved global");
        else if (!section || entry_end(entry) > section->address + section->size)
            report(judge, "redzone-misplaced", redzone, "run out of their section");
        else if (!text_starts(section->name, OWN_SECTION_PREFIX) &&
                 (entry->kind != ENTRY_VACATED || section_keep_reason(section)))
            report(judge, "redzone-misplaced", redzone, "lie in a section that must stay as it is");
    }
}

/* The first entry whose poisoned bytes meet a range, or NULL. */
static const struct manifest_entry *poison_in(struct judge *judge, uint64_t start, uint64_t size)
{
    const struct manifest_entry *entries = judge->manifest.entries;
    size_t count = judge->manifest.count;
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
        if (entry)
            report(judge, "redzone-overlap", entry->address + entry->size,
                   context_format(judge->image->ctx, "overlap '%s'", symbol->name));
    }
}

/* The packed table is left as it was, so it still relocates the slots that moved away. */
static void check_relocs(struct judge *judge)
{
    EACH(const struct reloc, reloc, &judge->image->relocs) {
        const struct manifest_entry *entry = poison_in(judge, reloc->address, 1);
        if (entry && (entry->kind != ENTRY_VACATED || reloc->table != RELOC_TABLE_RELR))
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
    return original ? verify_against(image, &judge.manifest, original, findings) : 0;
}
