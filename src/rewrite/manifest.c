/* The table that tells the runtime, and later readers, what moved and what is poisoned. */
#include "analyze/names.h"
#include "rewrite/stages.h"
#include "support/text.h"

struct builder {
    const struct rewrite *rewrite;
    struct context *scratch;
    VEC(struct manifest_entry) entries;
    struct buffer strings;
    uint32_t *source_of;   /* By STT_FILE symbol: its offset in `strings`, once it is there. */
    const char *last_file; /* Neighbours mostly share their file. */
    uint32_t last_source;
};

static uint32_t add_text(struct builder *builder, const char *text)
{
    return buffer_string(&builder->strings, text_printable(builder->scratch, text));
}

static uint32_t add_source(struct builder *builder, uint32_t file)
{
    if (file && !builder->source_of[file])
        builder->source_of[file] = add_text(builder, source_file(&builder->rewrite->program, file));
    return builder->source_of[file];
}

static void add_place(struct builder *builder, uint32_t object, struct manifest_entry *entry)
{
    const struct definition *definitions = builder->rewrite->definitions;
    const char *file = definitions ? definitions[object].file : NULL;
    if (!file) {
        entry->source = add_source(builder, builder->rewrite->program.objects.at[object].file);
        return;
    }
    if (!builder->last_file || !text_equal(file, builder->last_file))
        builder->last_source = add_text(builder, builder->last_file = file);
    entry->source = builder->last_source;
    entry->line = definitions[object].line;
}

static void add_group(struct builder *builder, const struct group *group)
{
    const struct plan *plan = &builder->rewrite->plan;
    uint16_t flags = (group->is_inferred ? ENTRY_INFERRED : 0) |
                     (group->first != group->last ? ENTRY_GROUPED : 0) |
                     (group->area <= AREA_RELRO ? ENTRY_READ_ONLY : 0);
    for (uint32_t i = group->first; i <= group->last; i++) {
        const struct object *object = &plan->program->objects.at[i];
        struct manifest_entry entry = {
            .address = object->start + plan_shift(plan, i),
            .size = object->end - object->start,
            .redzone = i == group->last ? group->redzone : 0,
            .origin = object->start,
            .name = add_text(builder, source_name(builder->scratch, object->name)),
            .kind = ENTRY_GLOBAL,
            .flags = flags,
        };
        add_place(builder, i, &entry);
        PUSH(builder->scratch, &builder->entries, entry);
    }
}

/* Whether nothing can be using the bytes between a moved object and the next, which also moved. */
static bool leaves_gap_too(const struct plan *plan, uint32_t object)
{
    const struct object *last = &plan->program->objects.at[object], *next = last + 1;
    if (last == LAST(&plan->program->objects) || plan->group_of[object + 1] == NONE ||
        next->section != last->section || last->gap_is_used)
        return false;
    const struct section *section = &plan->program->image->sections.at[last->section];
    if (next->start - last->end >= MIN(section->align, next->start & -next->start))
        return false;
    for (uint64_t at = last->end; section->bytes && at < next->start; at++)
        if (section->bytes[at - section->address])
            return false;
    return true;
}

/* A short overrun of a global on the ignore list is what the user asked not to hear of. */
static void spare_ignored(const struct program *program, uint64_t *start, uint64_t *end)
{
    const uint64_t margin = 32, low = *start, high = *end;
    for (size_t i = objects_ending_below(program, low - MIN(low, margin));
         i < program->objects.count && program->objects.at[i].start < high + margin; i++) {
        const struct object *object = &program->objects.at[i];
        if (object->pinned.reason != REASON_IGNORE_LIST)
            continue;
        if (object->end <= low)
            *start = MAX(*start, object->end + margin);
        else
            *end = MIN(*end, object->start - MIN(object->start, margin));
    }
}

/* Shadow memory cannot spare the end of a granule, so ranges shrink to whole ones. */
static void add_vacated_range(struct builder *builder, uint32_t name, uint64_t start, uint64_t end)
{
    spare_ignored(builder->rewrite->plan.program, &start, &end);
    start = align_up(start, SHADOW_GRANULE);
    end = align_down(end, SHADOW_GRANULE);
    if (start < end)
        PUSH(builder->scratch, &builder->entries,
             (struct manifest_entry){start, .redzone = end - start, .name = name,
                                     .kind = ENTRY_VACATED});
}

/* Unnamed data between the members of a group, such as strings, is still used where it was. */
static void add_vacated(struct builder *builder)
{
    const struct plan *plan = &builder->rewrite->plan;
    const struct object *objects = plan->program->objects.at, *first = NULL;
    uint32_t name = add_text(builder, "<old place of a moved global>");
    EACH(const struct group, group, &plan->groups) {
        for (uint32_t i = group->first; i <= group->last; i++) {
            first = first ? first : &objects[i];
            if (leaves_gap_too(plan, i))
                continue;
            add_vacated_range(builder, name, first->start, objects[i].end);
            first = NULL;
        }
    }
}

static int by_address(const void *left, const void *right)
{
    return ORDER(((const struct manifest_entry *)left)->address,
                 ((const struct manifest_entry *)right)->address);
}

int add_manifest(struct rewrite *rewrite)
{
    const struct plan *plan = &rewrite->plan;
    struct context *scratch = context_child(rewrite->ctx);
    struct builder builder = {rewrite, scratch, .strings = {.ctx = scratch},
                              .source_of = NEW(scratch, uint32_t, rewrite->image->symbols.count)};
    add_text(&builder, "");
    uint32_t front = add_text(&builder, "<redzone before the next global>");
    add_vacated(&builder);
    EACH(const struct group, group, &plan->groups) {
        uint64_t start =
            plan->areas[group->area].address + align_down(group->offset, SHADOW_GRANULE);
        if (group->front)
            PUSH(scratch, &builder.entries,
                 (struct manifest_entry){start - group->front, .redzone = group->front,
                                         .name = front, .kind = ENTRY_FRONT});
        add_group(&builder, group);
    }
    SORT(&builder.entries, by_address);

    size_t table_size = builder.entries.count * sizeof(struct manifest_entry);
    if (table_size + builder.strings.size > UINT32_MAX)
        return fail(rewrite->ctx, ERR_LIMIT, "%s: the names of its globals exceed 4 GiB",
                    rewrite->input);
    struct buffer out = {.ctx = rewrite->ctx};
    EACH(struct manifest_entry, entry, &builder.entries) {
        entry->name += (uint32_t)table_size;
        entry->source += (uint32_t)table_size;
    }
    buffer_append(&out, builder.entries.at, table_size);
    buffer_append(&out, builder.strings.bytes, builder.strings.size);
    rewrite->entry_count = (uint32_t)builder.entries.count;
    rewrite->manifest =
        draft_add_buffer(rewrite->draft, OWN_SECTION_PREFIX "manifest", SHT_PROGBITS, 8, &out);
    context_free(scratch);
    return 0;
}
