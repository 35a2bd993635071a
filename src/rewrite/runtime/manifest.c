#include "rewrite/runtime/manifest.h"

#include "analyze/names.h"
#include "support/text.h"

struct builder {
    const struct program *program;
    const struct plan *plan;
    const struct protection *protection;
    const struct definition *definitions;
    struct context *scratch;
    VEC(struct manifest_entry) entries;
    struct buffer strings;
    uint32_t *source_of;   /* By STT_FILE symbol: its offset in `strings`, once it is there. */
    const char *last_file; /* Neighbours mostly share their file. */
    uint32_t last_source;
    uint32_t string_name, constant_name; /* Literals share theirs. */
};

static uint32_t add_text(struct builder *builder, const char *text)
{
    return buffer_string(&builder->strings, text_printable(builder->scratch, text));
}

static uint32_t add_source(struct builder *builder, uint32_t file)
{
    if (file && !builder->source_of[file])
        builder->source_of[file] = add_text(builder, source_file(builder->program, file));
    return builder->source_of[file];
}

static void add_place(struct builder *builder, uint32_t object, struct manifest_entry *entry)
{
    const struct definition *definitions = builder->definitions;
    const char *file = definitions ? definitions[object].file : NULL;
    if (!file) {
        entry->source = add_source(builder, builder->program->objects->at[object].file);
        return;
    }
    if (!builder->last_file || !text_equal(file, builder->last_file))
        builder->last_source = add_text(builder, builder->last_file = file);
    entry->source = builder->last_source;
    entry->line = definitions[object].line;
}

static uint16_t flags_of(const struct builder *builder, uint32_t index)
{
    const struct plan *plan = builder->plan;
    const struct object *object = &builder->program->objects->at[index];
    const struct defence *defence = &builder->protection->of[index];
    bool is_grouped = plan->group_of[index] != NONE && !plan_moves_alone(plan, index);
    return (
        uint16_t)((defence->is_inferred ? ENTRY_INFERRED : 0) |
                  (object->is_literal ? ENTRY_LITERAL : 0) | (is_grouped ? ENTRY_GROUPED : 0) |
                  (area_of(builder->program->image, object) <= AREA_RELRO ? ENTRY_READ_ONLY : 0) |
                  (plan_joins_next(plan, index) ? ENTRY_JOINED : 0) |
                  (defence->has_bounds ? ENTRY_BOUNDED : 0) |
                  (defence->has_pointer_bounds ? ENTRY_POINTER_BOUNDED : 0) |
                  (defence->state == GLOBAL_PROTECTED ? ENTRY_PROTECTED : 0) |
                  (doubt_has(why_pinned(plan, object), REASON_IGNORE_LIST) ? ENTRY_IGNORED : 0));
}

static uint32_t add_name(struct builder *builder, const struct object *object)
{
    if (!object->is_literal)
        return add_text(builder, source_name(builder->scratch, object->name));
    return text_equal(object->name, STRING_LITERAL_NAME) ? builder->string_name
                                                         : builder->constant_name;
}

/* ASan knows of the globals that were compiled with it, and guard pages serve none that stays. */
static void add_global(struct builder *builder, uint32_t index)
{
    const struct object *object = &builder->program->objects->at[index];
    const struct defence *defence = &builder->protection->of[index];
    bool moves = builder->plan->group_of[index] != NONE;
    if (!moves &&
        (builder->plan->guards || doubt_has(why_pinned(builder->plan, object), REASON_HAS_ASAN) ||
         doubt_has(why_pinned(builder->plan, object), REASON_SANITIZER_RUNTIME)))
        return;
    struct manifest_entry entry = {
        .address = object->start + plan_shift(builder->plan, index),
        .size = object->end - object->start,
        .redzone = defence->redzone,
        .origin = object->start,
        .name = add_name(builder, object),
        .kind = moves              ? ENTRY_GLOBAL
                : defence->is_lent ? ENTRY_LENT
                                   : ENTRY_IN_PLACE,
        .flags = flags_of(builder, index),
    };
    add_place(builder, index, &entry);
    PUSH(builder->scratch, &builder->entries, entry);
}

static void add_poison(struct builder *builder)
{
    const struct plan *plan = builder->plan;
    uint32_t front = add_text(builder, "<redzone before the next global>");
    uint32_t vacated = add_text(builder, "<old place of a moved global>");
    EACH(const struct extent, range, &builder->protection->vacated)
        PUSH(builder->scratch, &builder->entries,
             (struct manifest_entry){range->start, .redzone = range->end - range->start,
                                     .name = vacated, .kind = ENTRY_VACATED});
    EACH(const struct group, group, &plan->groups) {
        uint64_t start =
            plan->areas[group->area].address + align_down(group->offset, SHADOW_GRANULE);
        if (group->front)
            PUSH(builder->scratch, &builder->entries,
                 (struct manifest_entry){start - group->front, .redzone = group->front,
                                         .name = front, .kind = ENTRY_FRONT});
    }
}

static int by_address(const void *left, const void *right)
{
    const struct manifest_entry *a = left, *b = right;
    int order = ORDER(a->kind == ENTRY_LENT, b->kind == ENTRY_LENT);
    return order ? order : ORDER(a->address, b->address);
}

/* The runtime knows a global by its entry. Returns the table's address, or 0. */
static uint64_t add_bounds_table(struct draft *draft, const struct bounds *bounds,
                                 const struct builder *builder)
{
    const struct program *program = builder->program;
    uint32_t *entry_of = NEW(builder->scratch, uint32_t, program->objects->count);
    struct buffer out = {.ctx = draft->ctx};
    if (!bounds->checks.count)
        return 0;
    EACH(const struct manifest_entry, entry, &builder->entries)
        if (entry_is_global(entry))
            entry_of[objects_starting_below(program->objects, entry->origin)] =
                (uint32_t)(entry - builder->entries.at);
    EACH(const struct bounds_check, given, &bounds->checks) {
        struct bounds_check check = *given;
        if (check.kind != BOUNDS_THREAD_LOCAL)
            check.global = check.global == NONE ? UINT32_MAX : entry_of[check.global];
        buffer_append(&out, &check, sizeof check);
    }
    buffer_append(&out, bounds->links.at, bounds->links.count * sizeof *bounds->links.at);
    uint32_t id = draft_add_buffer(draft, OWN_SECTION_PREFIX "bounds", SHT_PROGBITS, 8, &out);
    return draft_section(draft, id)->address;
}

/* Returns its address, or 0 if it is empty. */
static uint64_t add_table(struct draft *draft, const char *name, const void *rows, size_t size)
{
    struct buffer out = {.ctx = draft->ctx};
    if (!size)
        return 0;
    buffer_append(&out, rows, size);
    return draft_section(draft, draft_add_buffer(draft, name, SHT_PROGBITS, 8, &out))->address;
}

/* Their names lie among the manifest's strings, which follow its entries. */
static const struct runtime_thread_local *describe_thread_locals(struct builder *builder)
{
    const thread_local_vec *globals = &builder->protection->thread_locals;
    struct runtime_thread_local *rows =
        NEW(builder->scratch, struct runtime_thread_local, globals->count);
    for (size_t i = 0; i < globals->count; i++)
        rows[i] = (struct runtime_thread_local){
            (int32_t)globals->at[i].start, (uint32_t)globals->at[i].size,
            (uint32_t)(builder->entries.count * sizeof(struct manifest_entry)) +
                add_text(builder, source_name(builder->scratch, globals->at[i].name))};
    return rows;
}

int add_manifest(struct draft *draft, const struct plan *plan, const struct protection *protection,
                 const struct bounds *bounds, const struct definition *definitions,
                 struct manifest_output *manifest)
{
    struct context *scratch = context_child(draft->ctx);
    *manifest = (struct manifest_output){0};
    struct builder builder = {plan->program,
                              plan,
                              protection,
                              definitions,
                              scratch,
                              .strings = {.ctx = scratch},
                              .source_of = NEW(scratch, uint32_t, draft->image->symbols.count)};
    add_text(&builder, "");
    builder.string_name = add_text(&builder, STRING_LITERAL_NAME);
    builder.constant_name = add_text(&builder, CONSTANT_NAME);
    for (uint32_t i = 0; i < plan->program->objects->count; i++)
        add_global(&builder, i);
    add_poison(&builder);
    SORT(&builder.entries, by_address);
    const struct runtime_thread_local *thread_locals = describe_thread_locals(&builder);

    size_t table_size = builder.entries.count * sizeof(struct manifest_entry);
    if (table_size + builder.strings.size > UINT32_MAX)
        return fail(draft->ctx, ERR_LIMIT, "%s: the names of its globals exceed 4 GiB",
                    draft->image->path);
    struct buffer out = {.ctx = draft->ctx};
    EACH(struct manifest_entry, entry, &builder.entries) {
        manifest->sorted_count += entry->kind != ENTRY_LENT;
        entry->name += (uint32_t)table_size;
        entry->source += (uint32_t)table_size;
    }
    buffer_append(&out, builder.entries.at, table_size);
    buffer_append(&out, builder.strings.bytes, builder.strings.size);
    manifest->entry_count = (uint32_t)builder.entries.count;
    manifest->section =
        draft_add_buffer(draft, OWN_SECTION_PREFIX "manifest", SHT_PROGBITS, 8, &out);
    manifest->text_name = (uint32_t)table_size + builder.string_name;
    manifest->text_count = protection->texts.count;
    manifest->text_table = add_table(draft, OWN_SECTION_PREFIX "literals", protection->texts.at,
                                     protection->texts.count * sizeof *protection->texts.at);
    manifest->thread_local_count = protection->thread_locals.count;
    manifest->thread_local_table =
        add_table(draft, OWN_SECTION_PREFIX "threads", thread_locals,
                  protection->thread_locals.count * sizeof *thread_locals);
    manifest->bounds_table = add_bounds_table(draft, bounds, &builder);
    context_free(scratch);
    return 0;
}
