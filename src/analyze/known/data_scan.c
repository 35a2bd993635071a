#include "analyze/known/data_scan.h"

#include "analyze/known/segment_scan.h"
#include "records/sections.h"
#include "support/text.h"

static bool takes_address(const reference_vec *references, const struct function *function,
                          uint64_t address)
{
    for (size_t i = COUNT_BELOW(references, site, function->start);
         i < references->count && references->at[i].site < function->end; i++)
        if (references->at[i].target == address)
            return true;
    return false;
}

/* Whether a function takes a section's end and also its start, as a walk over a linker set does.
 * In a static glibc, one such set ends at __data_start. */
static bool walks_section_to(const struct code *code, const reference_vec *references,
                             const struct function *function, uint64_t end)
{
    const struct section *section = image_section_at(code->image, end - 1);
    return section && section->address + section->size == end && section_keep_reason(section) &&
           takes_address(references, function, section->address);
}

/* Where the file takes the address of a marker, or 0. A global that starts at the same address is
 * the likelier meaning, unless the linker's records say otherwise. */
static uint64_t marker_taken_at(const struct code *code, const reference_vec *references,
                                enum landmark landmark)
{
    const char *name = landmark_name(landmark);
    const struct image *image = code->image;
    const struct symbol *marker = code->input->landmarks.symbols[landmark];
    EACH(const struct reloc, reloc, &image->relocs)
        if (reloc->symbol && text_equal(image->dynamic_symbols.at[reloc->symbol].name, name))
            return reloc->address;
    if (!marker || marker->size)
        return 0;
    EACH(const struct reloc, reloc, &code->input->static_relocs)
        if (&image->symbols.at[reloc->symbol] == marker)
            return reloc->address;
    EACH(const struct reference, reference, references) {
        if (reference->target - marker->value >= 8 || reference->kind == REFERENCE_ACCESS)
            continue;
        /* Without the linker's records, a GOT slot does not say which name it is for. */
        if (reference->scope.kind != SCOPE_UNKNOWN &&
            (code->input->static_relocs.count || !address_is_in_got(code->input, reference->site)))
            continue;
        const struct function *function = function_at(code, reference->site);
        if (function && takes_clone_table(code, function, reference->target))
            continue;
        if (function && walks_section_to(code, references, function, reference->target))
            continue;
        bool is_bare = !object_at(code->objects, reference->target) &&
                       reference->site != reference->target &&
                       (reference->target == marker->value || reference->insn != NONE);
        if (is_bare || (reference->target == marker->value && landmark == LANDMARK_BSS_START))
            return reference->site;
    }
    return 0;
}

/* A compiler may bias a scan's start by a word, onto __dso_handle. Returns where a function that
 * also takes _end takes that address, or 0. */
static uint64_t biased_scan_at(const struct code *code, const reference_vec *references)
{
    const struct symbol *start = code->input->landmarks.symbols[LANDMARK_DATA_START];
    const struct symbol *end = code->input->landmarks.symbols[LANDMARK_END];
    const struct function *takes_start = NULL, *takes_end = NULL;
    if (!start || !end || object_at(code->objects, start->value + sizeof(uint64_t)))
        return 0;
    EACH(const struct reference, reference, references) {
        if (reference->kind != REFERENCE_ADDRESS || reference->insn == NONE ||
            reference->scope.kind != SCOPE_UNKNOWN)
            continue;
        if (reference->target == start->value + sizeof(uint64_t))
            takes_start = function_of(code, reference->insn);
        else if (reference->target == end->value && !object_at(code->objects, end->value))
            takes_end = function_of(code, reference->insn);
        if (takes_start && takes_start == takes_end)
            return reference->site;
    }
    return 0;
}

/* The same for markers that have lost their symbols. __data_start is a word of zeros that starts
 * .data, __bss_start is where that ends, and _end is where .bss does. */
static uint64_t unnamed_scan_at(const struct code *code, const reference_vec *references)
{
    const struct section *data = image_section_named(code->image, ".data");
    const struct section *bss = image_section_named(code->image, ".bss");
    if (!code->image->is_stripped || !data || !bss)
        return 0;
    const uint8_t *first = image_bytes_at(code->image, data->address, sizeof(uint64_t));
    const bool has_marker = !code->input->is_library && first && !load_le(first, sizeof(uint64_t));
    bool takes_start = false;
    uint64_t end_site = 0;
    EACH(const struct reference, reference, references) {
        const struct function *function = function_at(code, reference->site);
        if (reference->kind == REFERENCE_ACCESS || reference->site == reference->target ||
            (function && takes_clone_table(code, function, reference->target)))
            continue;
        if (reference->target - (bss->address + bss->size - sizeof(uint64_t)) <= sizeof(uint64_t) &&
            !object_at(code->objects, reference->target))
            end_site = reference->site;
        takes_start |= (has_marker && reference->target - data->address < sizeof(uint64_t)) ||
                       ((reference->target == data->address + data->size ||
                         reference->target == bss->address) &&
                        !object_at(code->objects, reference->target));
        if (has_marker && reference->target == data->address + sizeof(uint64_t) && function)
            takes_start |= takes_address(references, function, bss->address + bss->size);
    }
    return takes_start ? end_site : 0;
}

/* A collector in another file shows only by the names that register with it: Boehm's, or D's. */
static bool links_collector(const struct image *image)
{
    EACH(const struct symbol, symbol, &image->symbols)
        if (text_equal(symbol->name, "GC_init") || text_starts(symbol->name, "GC_malloc") ||
            text_starts(symbol->name, "_d_dso_registry"))
            return true;
    return false;
}

struct data_scan find_data_scan(const struct code *code, const reference_vec *references)
{
    uint64_t site = marker_taken_at(code, references, LANDMARK_DATA_START);
    site = site ? site : marker_taken_at(code, references, LANDMARK_DATA_START_ALIAS);
    site = site ? site : biased_scan_at(code, references);
    if (!site && marker_taken_at(code, references, LANDMARK_END))
        site = marker_taken_at(code, references, LANDMARK_BSS_START);
    site = site ? site : unnamed_scan_at(code, references);
    site = site ? site : find_segment_scan(code, references);
    return (struct data_scan){site || links_collector(code->image), site};
}
