#include "inspect/diff.h"

#include "inspect/identity.h"
#include "support/bytes.h"
#include "support/text.h"

const char *change_name(unsigned index)
{
    static const char *const names[CHANGE_KINDS] = {
        "added",     "removed",     "stride",  "moved",   "carried",  "resized",
        "realigned", "permissions", "redzone", "content", "pointers",
    };
    return names[index];
}

size_t pairs_count(const pair_vec *pairs, unsigned changes)
{
    size_t count = 0;
    EACH(const struct pair, pair, pairs)
        count += (pair->changes & changes) != 0;
    return count;
}

bool section_was_kept(const struct pair *pair)
{
    const struct layout_section *section = pair->new;
    return !(pair->changes & ~(unsigned)CHANGE_POINTERS) && section->keep_reason;
}

bool section_stayed_padded(const struct pair *pair)
{
    const struct layout_section *section = pair->new;
    return section && section->records.kind && !layout_records_packed(&section->records) &&
           !(pair->changes & CHANGE_STRIDE);
}

static unsigned change_if(bool differs, enum change change)
{
    return differs ? (unsigned)change : 0;
}

static unsigned compare_ranges(const struct diff *diff, const void *left, const void *right)
{
    (void)diff;
    const struct layout_range *old = left, *new = right;
    bool resized = old->file_size != new->file_size || old->memory_size != new->memory_size;
    return change_if(old->address != new->address, CHANGE_MOVED) |
           change_if(resized, CHANGE_RESIZED) |
           change_if(old->align != new->align, CHANGE_REALIGNED) |
           change_if(!text_equal(old->permissions, new->permissions), CHANGE_PERMISSIONS) |
           change_if(old->hash != new->hash, CHANGE_CONTENT);
}

/* A saved layout may call a spacing irregular that is not, so its offsets decide. */
static uint64_t stride_of(const struct layout_section *section)
{
    const struct layout_records *records = &section->records;
    return records->stride
               ? records->stride
               : records_stride(&records->offsets, records->size, section->range.file_size);
}

static bool spacing_differs(const struct layout_records *old, const struct layout_records *new)
{
    if (old->size != new->size)
        return true;
    /* Uneven on both sides: records that were only appended leave the others where they were. */
    for (size_t i = 0; i < MIN(old->offsets.count, new->offsets.count); i++)
        if (old->offsets.at[i] != new->offsets.at[i])
            return true;
    return false;
}

static bool stride_changed(const struct layout_section *old, const struct layout_section *new)
{
    if (!new->records.kind)
        return false;
    if (!old || !old->records.count)
        return !layout_records_packed(&new->records);
    return stride_of(old) != stride_of(new) || spacing_differs(&old->records, &new->records);
}

static unsigned compare_sections(const struct diff *diff, const void *left, const void *right)
{
    const struct layout_section *old = left, *new = right;
    unsigned changes = compare_ranges(diff, &old->range, &new->range);
    if (changes & CHANGE_CONTENT && old->masked_hash && old->masked_hash == new->masked_hash)
        changes ^= CHANGE_CONTENT | CHANGE_POINTERS;
    return changes;
}

static unsigned compare_globals(const struct diff *diff, const void *left, const void *right)
{
    const struct layout_global *old = left, *new = right;
    const struct layout_range *from = &diff->old->sections.at[old->section].range;
    const struct layout_range *to = &diff->new->sections.at[new->section].range;
    bool same_place = text_equal(from->name, to->name) &&
                      old->address - from->address == new->address - to->address;
    bool same_address = text_equal(from->name, to->name) && old->address == new->address;
    bool same_redzones =
        old->redzone_before == new->redzone_before &&
        old->redzone_after == new->redzone_after &&text_equal(old->bounds ? old->bounds : "",
                                                              new->bounds ? new->bounds : "");
    return change_if(!same_address, same_place ? CHANGE_CARRIED : CHANGE_MOVED) |
           change_if(old->size != new->size, CHANGE_RESIZED) |
           change_if(!same_redzones, CHANGE_REDZONE);
}

static unsigned compare_devices(const struct diff *diff, const void *left, const void *right)
{
    (void)diff;
    const struct layout_device *old = left, *new = right;
    return change_if(old->size != new->size, CHANGE_RESIZED) |
           change_if(old->hash != new->hash, CHANGE_CONTENT);
}

static unsigned compare_exports(const struct diff *diff, const void *left, const void *right)
{
    (void)diff;
    const struct layout_export *old = left, *new = right;
    return change_if(old->size != new->size, CHANGE_RESIZED);
}

/* Against a stripped file, every static would seem to have been removed. */
static void drop_lone(pair_vec *pairs)
{
    size_t kept = 0;
    EACH(const struct pair, pair, pairs)
        if (pair->old && pair->new)
            pairs->at[kept++] = *pair;
    pairs->count = kept;
}

static void classify(struct diff *diff, pair_vec *pairs,
                     unsigned (*compare)(const struct diff *, const void *, const void *))
{
    EACH(struct pair, pair, pairs) {
        if (pair->old && pair->new)
            pair->changes = compare(diff, pair->old, pair->new);
        else
            pair->changes = pair->new ? CHANGE_ADDED : CHANGE_REMOVED;
        diff->differences += pair->changes != 0;
    }
}

static int breaks_first(const void *left, const void *right)
{
    const struct stride_change *a = left, *b = right;
    int order = ORDER(b->breaks_abi, a->breaks_abi);
    return order ? order : ORDER(a->new, b->new);
}

static void find_stride_changes(struct context *ctx, struct diff *diff)
{
    EACH(struct pair, pair, &diff->sections) {
        const struct layout_section *old = pair->old, *new = pair->new;
        if (!new || !stride_changed(old, new))
            continue;
        /* Readers step by the record's size, so going back to that breaks none of them. */
        bool restored =
            old && old->records.size == new->records.size &&layout_records_packed(&new->records);
        diff->differences += !pair->changes;
        diff->abi_breaks += !restored;
        pair->changes |= CHANGE_STRIDE;
        PUSH(ctx, &diff->strides, (struct stride_change){old, new, !restored});
    }
    SORT(&diff->strides, breaks_first);
}

static uint64_t magnitude(int64_t delta)
{
    return delta < 0 ? 0 - (uint64_t)delta : (uint64_t)delta;
}

static int largest_first(const void *left, const void *right)
{
    const struct size_change *a = left, *b = right;
    int order = ORDER(MAX(magnitude(b->file), magnitude(b->memory)),
                      MAX(magnitude(a->file), magnitude(a->memory)));
    return order ? order
                 : strcmp(a->section ? a->section->name : "", b->section ? b->section->name : "");
}

static void total_sizes(struct context *ctx, struct diff *diff)
{
    static const struct layout_range absent;
    diff->total.file = size_delta(diff->old->file_size, diff->new->file_size);
    diff->total.memory = size_delta(diff->old->memory_size, diff->new->memory_size);
    struct size_change rest = diff->total;
    EACH(const struct pair, pair, &diff->sections) {
        const struct layout_range *old = pair->old ? pair->old : &absent;
        const struct layout_range *new = pair->new ? pair->new : &absent;
        struct size_change change = {pair->new ? new : old,
                                     size_delta(old->file_size, new->file_size),
                                     size_delta(old->memory_size, new->memory_size)};
        if (change.file || change.memory)
            PUSH(ctx, &diff->sizes, change);
        rest.file = size_delta((uint64_t)change.file, (uint64_t)rest.file);
        rest.memory = size_delta((uint64_t)change.memory, (uint64_t)rest.memory);
    }
    if (rest.file || rest.memory)
        PUSH(ctx, &diff->sizes, rest);
    SORT(&diff->sizes, largest_first);
}

struct diff *diff_layouts(struct context *ctx, const struct layout *old, const struct layout *new)
{
    struct diff *diff = NEW(ctx, struct diff, 1);
    diff->old = old;
    diff->new = new;
    diff->globals_compared = old->globals_from && new->globals_from;
    diff->only_shared_globals =
        diff->globals_compared && !text_equal(old->globals_from, new->globals_from);
    diff->exports_compared = old->has_exports && new->has_exports;
    diff->soname_changed = diff->exports_compared && !text_equal(old->soname ? old->soname : "",
                                                                 new->soname ? new->soname : "");
    diff->differences = diff->soname_changed;

    diff->segments =
        match_lists(ctx, MATCH_LIST(&old->segments), MATCH_LIST(&new->segments), &range_identity);
    diff->sections =
        match_lists(ctx, MATCH_LIST(&old->sections), MATCH_LIST(&new->sections), &range_identity);
    diff->devices =
        match_lists(ctx, MATCH_LIST(&old->devices), MATCH_LIST(&new->devices), &device_identity);
    if (diff->globals_compared)
        diff->globals = match_lists(ctx, MATCH_LIST(&old->globals), MATCH_LIST(&new->globals),
                                    &global_identity);
    if (diff->only_shared_globals)
        drop_lone(&diff->globals);
    if (diff->exports_compared)
        diff->exports = match_lists(ctx, MATCH_LIST(&old->exports), MATCH_LIST(&new->exports),
                                    &export_identity);

    classify(diff, &diff->segments, compare_ranges);
    classify(diff, &diff->sections, compare_sections);
    classify(diff, &diff->devices, compare_devices);
    classify(diff, &diff->globals, compare_globals);
    classify(diff, &diff->exports, compare_exports);
    EACH(const struct pair, pair, &diff->exports)
        diff->abi_breaks += export_breaks_abi(pair);
    find_stride_changes(ctx, diff);
    total_sizes(ctx, diff);
    /* Headers, and the gaps between sections, belong to none of the lists. */
    if (!diff->differences)
        diff->differences = old->hash != new->hash;
    return diff;
}
