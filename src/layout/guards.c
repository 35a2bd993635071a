#include "layout/guards.h"

static void mark(const struct program *program, bool *is_marked, uint64_t address)
{
    const struct object *object = object_at(program->objects, address);
    if (object)
        is_marked[object - program->objects->at] = true;
}

/* By object: whether anything but an access at a fixed place inside it can reach it. */
static bool *find_addressed(struct context *scratch, const struct program *program)
{
    bool *is_addressed = NEW(scratch, bool, program->objects->count);
    EACH(const struct reference, reference, program->references) {
        if (reference->owner == NONE)
            continue;
        const struct object *owner = &program->objects->at[reference->owner];
        is_addressed[reference->owner] |=
            reference->kind != REFERENCE_ACCESS ||
            !range_fits(reference->target - owner->start,
                        SHAPE(program->code, reference->insn)->size, owner->end - owner->start);
    }
    EACH(const struct symbol, symbol, &program->image->dynamic_symbols)
        if (symbol_in_section(symbol) && symbol->type != STT_TLS)
            mark(program, is_addressed, symbol->value);
    return is_addressed;
}

static void pin_unaddressed(struct context *scratch, struct plan *plan)
{
    const struct program *program = plan->program;
    const bool *is_addressed = find_addressed(scratch, program);
    const struct doubt *joined = program->joined;
    for (size_t i = 0; i < program->objects->count; i++)
        if (!is_addressed[i] && !joined[i].all && !(i && joined[i - 1].all))
            doubt_raise(&plan->pinned[i], REASON_NOT_ADDRESSED, 0);
}

/* A slot that the loader fills with the address of one of this file's exported globals. */
struct export_slot {
    uint64_t site, target;
};

struct early_search {
    struct context *scratch;
    const struct program *program;
    struct plan *plan;
    VEC(struct export_slot) slots; /* By site. */
    bool *is_seen;                 /* By object. */
    index_vec pending;
};

static int by_site(const void *left, const void *right)
{
    return ORDER(((const struct export_slot *)left)->site,
                 ((const struct export_slot *)right)->site);
}

static void reach(struct early_search *search, const struct object *object, uint64_t site)
{
    const struct program *program = search->program;
    if (!object || search->is_seen[object - program->objects->at])
        return;
    search->is_seen[object - program->objects->at] = true;
    PUSH(search->scratch, &search->pending, (uint32_t)(object - program->objects->at));
    if (program->image->sections.at[object->section].bytes) /* Zeros are there from the start. */
        plan_pin(search->plan, object, REASON_READ_EARLY, site);
}

/* Follows the addresses that a range holds. Code may take one more step, through the GOT. */
static void follow(struct early_search *search, uint64_t start, uint64_t end, bool is_code)
{
    const struct program *program = search->program;
    for (size_t i = COUNT_BELOW(program->references, site, start);
         i < program->references->count && program->references->at[i].site < end; i++) {
        const struct reference *reference = &program->references->at[i];
        if (reference->owner != NONE)
            reach(search, &program->objects->at[reference->owner], reference->site);
        else if (object_at(program->objects, reference->target))
            reach(search, object_at(program->objects, reference->target), reference->site);
        else if (is_code)
            follow(search, reference->target, reference->target + 1, false);
    }
    for (size_t i = COUNT_BELOW(&search->slots, site, start);
         i < search->slots.count && search->slots.at[i].site < end; i++)
        reach(search, object_at(program->objects, search->slots.at[i].target),
              search->slots.at[i].site);
}

/* The loader may call an IFUNC resolver before it has the first values copied in. */
static void pin_read_early(struct context *scratch, struct plan *plan)
{
    const struct program *program = plan->program;
    struct early_search search = {scratch, program, plan,
                                  .is_seen = NEW(scratch, bool, program->objects->count)};
    EACH(const struct reloc, reloc, &program->image->relocs) {
        const symbol_vec *symbols = &program->image->dynamic_symbols;
        if (reloc->symbol && symbol_in_section(&symbols->at[reloc->symbol]))
            PUSH(scratch, &search.slots,
                 (struct export_slot){reloc->address, symbols->at[reloc->symbol].value});
    }
    SORT(&search.slots, by_site);
    EACH(const struct function, function, &program->code->functions)
        if (function_is_early(program, function))
            follow(&search, function->start, function->end, true);
    while (search.pending.count) {
        const struct object *object =
            &program->objects->at[search.pending.at[--search.pending.count]];
        follow(&search, object->start, object->end, false);
    }
}

/* Even constants would move to a writable segment, where a collector would meet their guards. */
static void pin_all_if_scanned(struct plan *plan)
{
    const struct program *program = plan->program;
    struct doubt scan = {0};
    EACH(const struct object, object, program->objects) {
        if (!(program->image->sections.at[object->section].flags & SHF_WRITE))
            continue;
        if (!doubt_has(why_pinned(plan, object), REASON_DATA_SCAN))
            return; /* A walk between two labels goes no further. */
        scan = *why_pinned(plan, object);
    }
    if (scan.all)
        EACH(const struct object, object, program->objects)
            plan_pin(plan, object, REASON_DATA_SCAN, scan.site);
}

void pin_unguardable(struct plan *plan)
{
    const struct program *program = plan->program;
    struct context *scratch = context_child(program->ctx);
    pin_all_if_scanned(plan);
    if (!program->input->is_static)
        pin_read_early(scratch, plan);
    pin_unaddressed(scratch, plan);
    context_free(scratch);
}

uint64_t place_against_guard(const struct plan *plan, struct group *group, uint64_t alignment,
                             uint64_t least_guard)
{
    const uint64_t page = plan->program->arch->page_size;
    const uint64_t guard = MAX(align_up(least_guard, page), page);
    uint64_t start = group_start(plan, group), size = group_end(plan, group) - start;
    uint64_t phase = start % alignment;
    group->offset = align_up(MAX(plan->areas[group->area].size, guard), alignment) + phase;
    uint64_t top = align_up(group->offset + size, page);
    if (plan->guards == GUARDS_AFTER)
        group->offset = align_down(top - size - phase, alignment) + phase;
    return top + guard;
}

uint64_t guard_slack(const struct plan *plan, uint32_t object)
{
    if (!plan->guards || plan->group_of[object] == NONE)
        return UINT64_MAX;
    const uint64_t page = plan->program->arch->page_size;
    const struct group *group = &plan->groups.at[plan->group_of[object]];
    if (plan->guards == GUARDS_BEFORE)
        return object == group->first ? group->offset % page : UINT64_MAX;
    uint64_t end = group->offset + group_end(plan, group) - group_start(plan, group);
    return object == group->last ? align_up(end, page) - end : UINT64_MAX;
}
