/* Finding the global that an address concerns, and telling the user what rests on inference. */
#include "runtime/line.h"

/* The last of some sorted entries that starts at or below an address, or NULL. */
static const struct manifest_entry *entry_from(const struct manifest_entry *entries, uint64_t count,
                                               uint64_t at)
{
    if (!count || entries->address > at)
        return NULL;
    for (uint64_t half; (half = count / 2) != 0; count -= half)
        entries += entries[half].address <= at ? half : 0;
    return entries;
}

const struct manifest_entry *runtime_global_at(uint64_t at)
{
    const struct manifest_entry *entry =
        entry_from(runtime_entries(), runtime_config.sorted_count, at);
    return entry && at - entry->address < entry->size ? entry : NULL;
}

bool runtime_is_lent(uint64_t at)
{
    const struct manifest_entry *entry =
        entry_from(runtime_entries() + runtime_config.sorted_count,
                   runtime_config.entry_count - runtime_config.sorted_count, at);
    return entry && at - entry->address < entry->size;
}

/* The file's data lies below the runtime's own. */
struct span runtime_gap_at(uint64_t at)
{
    const struct manifest_entry *first = runtime_entries();
    const struct manifest_entry *before = entry_from(first, runtime_config.sorted_count, at);
    const struct manifest_entry *after = before ? before + 1 : first;
    struct span gap = {
        before ? before->address + before->size + before->redzone : runtime_config.image_start,
        after < first + runtime_config.sorted_count ? after->address : runtime_config.self};
    return at >= gap.start && at < gap.end ? gap : (struct span){0};
}

static uint64_t distance(uint64_t address, uint64_t start, uint64_t size)
{
    if (address < start)
        return start - address;
    return address - start < size ? 0 : address - start - size + 1;
}

const struct manifest_entry *runtime_nearest_global(uint64_t address)
{
    const struct manifest_entry *nearest = NULL;
    uint64_t at = address - runtime_bias(), best = UINT64_MAX;
    bool is_ours = false;
    EACH_ENTRY(e) {
        is_ours |= at - e->address < e->size + e->redzone;
        uint64_t gap = distance(at, e->address, e->size);
        if (e->kind == ENTRY_GLOBAL && at - e->origin < e->size && best > BOUNDS_FIRST_REACH)
            gap = BOUNDS_FIRST_REACH; /* Its old place may be another global's redzone now. */
        if (entry_is_global(e) && e->kind != ENTRY_LENT && gap < best) {
            best = gap;
            nearest = e;
        }
    }
    return is_ours ? nearest : NULL;
}

const struct manifest_entry *runtime_inferred_global(const struct violation *violation)
{
    if (violation->global)
        return violation->is_inferred ? violation->global : NULL;
    uint64_t at = violation->address - runtime_bias();
    return runtime_is_lent(at) ? entry_from(runtime_entries(), runtime_config.sorted_count, at)
                               : NULL;
}

#define NO_SUPPRESSIONS "postsan: ASan's suppression files do not reach postsan's checks."

void runtime_explain_silencing(const struct manifest_entry *global)
{
    struct line line;
    line_start(&line, "postsan: to silence this finding, rewrite with an --ignorelist that has ");
    if (global) {
        line_text(&line, "'global:");
        line_name(&line, runtime_string(global->name));
        line_text(&line, "' or ");
    }
    line_text(&line, "'fun:FUNCTION'.\n" NO_SUPPRESSIONS);
    line_print(&line);
}

void runtime_advise(const struct manifest_entry *global)
{
    if (!global)
        return;
    struct line line;
    line_start(&line, "postsan: that this access means '");
    line_name(&line, runtime_string(global->name));
    line_text(
        &line,
        "' was inferred. If this report looks wrong, silence it\n"
        "postsan: with a 'global:' entry in an --ignorelist, or with --exact. For exact evidence,\n"
        "postsan: compile with -fdata-sections and link through 'postsan link'.\n" NO_SUPPRESSIONS);
    line_print(&line);
}
