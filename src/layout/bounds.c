#include "layout/bounds.h"

#include "layout/strays.h"
#include "support/text.h"

struct planner {
    struct context *ctx, *scratch;
    const struct program *program;
    const struct plan *plan;
    const struct defence *defences;
    const struct provenance *provenance;
    address_vec targets;     /* Of all references; sorted. */
    uint32_t *bounded_below; /* By object, and one more: how many before it have bounds. */
    bool *is_decoy;          /* By object: its start also serves as a base of another. */
    uint64_t handle;         /* __dso_handle, or 0. */
    stray_vec strays;
    const thread_local_vec *thread_locals;
    size_t next_stray, next_thread_access;
    struct bounds bounds;
};

/* Where an access points if its index is zero, as far as that may tell its global. A compiler that
 * uses no anchors takes each global's own address, and may keep a bias in the offset. */
static uint64_t base_of(const struct planner *planner, const struct derived_access *access)
{
    const struct program *program = planner->program;
    return program->references->at[access->reference].target +
           (program->arch->anchor_reach ? (uint64_t)(int64_t)access->offset : 0);
}

/* Whether a reference could mean any global that has bounds. */
static bool needs_bounds(const struct planner *planner, const struct reference *reference)
{
    const struct program *program = planner->program;
    const struct scope *scope = &reference->scope;
    const struct jump_table *table = table_starting_at(program->code, reference->target);
    bool is_open = scope->kind == SCOPE_UNKNOWN;
    size_t first = is_open ? 0 : objects_ending_below(program->objects, scope->start + 1);
    size_t end =
        is_open ? program->objects->count : objects_starting_below(program->objects, scope->end);
    return !(table && table->is_confirmed) && first < end &&
           planner->bounded_below[end] > planner->bounded_below[first];
}

/* A compiler keeps a static or a constant only if something uses it. One that nothing points to is
 * reached from a biased base, and the likeliest is the start of the global before. */
static bool is_followed_by_orphan(const struct planner *planner, const struct object *object)
{
    const struct program *program = planner->program;
    const struct section *section = &program->image->sections.at[object->section];
    const bool is_constant =
        !(section->flags & SHF_WRITE) || text_starts(section->name, ".data.rel.ro");
    uint64_t at = object->end, limit = object->end + BOUNDS_FIRST_REACH;
    for (const struct object *next = object + 1; at < limit; at = next++->end) {
        bool has_next = next <= LAST(program->objects) && next->section == object->section;
        uint64_t end = has_next ? next->start : section->address + section->size;
        if (!section_is_padding(section, at, end) && addresses_next(&planner->targets, at) >= end)
            return true;
        if (!has_next || next->start >= limit)
            break;
        if ((next->is_static || is_constant) &&
            !planner->defences[next - program->objects->at].is_addressed &&
            addresses_next(&planner->targets, next->start) >= next->end)
            return true;
    }
    return false;
}

/* The global whose first element a reference points into, unless something speaks against it. */
static uint32_t expected_global(const struct planner *planner, const struct derived_access *access)
{
    const struct program *program = planner->program;
    uint64_t base = base_of(planner, access);
    const struct object *object = object_at(program->objects, base);
    if (!object || base - object->start >= access->step ||
        object->end - object->start <= access->step)
        return NONE;
    uint32_t index = (uint32_t)(object - program->objects->at);
    uint32_t file =
        planner->provenance
            ->files[function_of(program->code, access->insn) - program->code->functions.at];
    uint64_t first =
        program->references->at[access->reference].target + (uint64_t)(int64_t)access->offset;
    if (access->is_biased || (first >= object->end && first - object->start <= INT32_MAX))
        planner->is_decoy[index] |= access->is_biased || access->starts_at_offset;
    else if (planner->defences[index].has_bounds &&
             !(file && object->file && file != object->file) &&
             (!access->starts_at_offset || first >= object->start) &&
             !is_followed_by_orphan(planner, object))
        return index;
    return NONE;
}

/* How many bytes before a global can be the end of nothing that is indexed. */
static uint8_t closed_bytes_before(const struct planner *planner, const struct object *object)
{
    const struct program *program = planner->program;
    uint64_t distance = object->start - planner->handle;
    if (planner->handle && distance <= BOUNDS_FIRST_REACH &&
        objects_starting_below(program->objects, planner->handle) ==
            (size_t)(object - program->objects->at))
        return (uint8_t)distance;
    uint8_t count = 0;
    while (count < BOUNDS_FIRST_REACH &&
           !image_section_at(program->image, object->start - count - 1))
        count++;
    return count;
}

static struct bounds_check check_of(const struct program *program,
                                    const struct derived_access *access)
{
    return (struct bounds_check){
        .kind = access->reference == NONE ? BOUNDS_POINTER : BOUNDS_REFERENCE,
        .flags = (uint8_t)((access->is_in_loop ? BOUNDS_IN_LOOP : 0) |
                           (access->is_downward ? BOUNDS_DOWNWARD : 0) |
                           (access->frame.uses_frame_pointer ? BOUNDS_BY_FRAME_POINTER : 0)),
        .size = (uint8_t)SHAPE(program->code, access->insn)->size,
        .step = access->step,
        .depth = access->frame.depth,
        .offset = access->offset,
        .global = NONE,
        .either = NONE,
    };
}

/* A compiler that uses section anchors knows where one global meets the next, and computes one base
 * for the end of the first and the start of the second. */
static uint32_t global_at_seam(const struct planner *planner, const struct derived_access *access)
{
    const struct program *program = planner->program;
    uint64_t base = base_of(planner, access);
    const struct object *after = object_at(program->objects, base);
    const struct object *before = object_at(program->objects, base - 1);
    return program->arch->anchor_reach && after && before && after != before &&
                   program->references->at[access->reference].scope.kind != SCOPE_SYMBOL
               ? (uint32_t)(after - program->objects->at)
               : NONE;
}

static void add_access(struct planner *planner, const struct derived_access *access)
{
    const struct program *program = planner->program;
    struct bounds_check check = check_of(program, access);
    if (access->reference != NONE) {
        check.global = proven_owner(program, &program->references->at[access->reference]);
        check.flags |= check.global == NONE ? 0 : BOUNDS_PROVEN;
        if (check.global == NONE) {
            check.global = expected_global(planner, access);
            check.either = global_at_seam(planner, access);
        }
        if (check.global != NONE &&
            base_of(planner, access) == program->objects->at[check.global].start)
            check.front = closed_bytes_before(planner, &program->objects->at[check.global]);
    }
    PUSH(planner->ctx, &planner->bounds.accesses,
         (struct bounded_access){access->insn, access->reference});
    PUSH(planner->ctx, &planner->bounds.checks, check);
}

static void add_stray(struct planner *planner, const struct stray *stray)
{
    PUSH(planner->ctx, &planner->bounds.accesses,
         (struct bounded_access){stray->insn, stray->reference});
    PUSH(planner->ctx, &planner->bounds.checks,
         (struct bounds_check){.kind = BOUNDS_REFERENCE,
                               .flags = BOUNDS_CONSTANT | (stray->is_proven ? BOUNDS_PROVEN : 0),
                               .size = (uint8_t)SHAPE(planner->program->code, stray->insn)->size,
                               .global = stray->object,
                               .either = NONE});
}

/* Whether a branch may have tested an index for a range that does not start at zero. */
static bool follows_test(const struct code *code, uint32_t index)
{
    const struct function *function = function_of(code, index);
    while (index > function->first && SHAPE(code, index - 1)->flow != FLOW_BRANCH)
        index--;
    return index > function->first || function != &code->functions.at[function->family];
}

/* Thread-local arrays always adjoin, so a first access counts only where no bias is in sight. */
static void add_thread_access(struct planner *planner, const struct thread_access *access)
{
    const uint64_t base = (uint64_t)(int64_t)access->offset;
    const size_t after = COUNT_BELOW(planner->thread_locals, start, base + (base != UINT64_MAX));
    const struct thread_local *array = after ? &planner->thread_locals->at[after - 1] : NULL;
    if (!access->size && planner->thread_locals->count)
        PUSH(planner->ctx, &planner->bounds.thread_calls, access->insn);
    if (!access->size || !array || base - array->start >= array->size ||
        array->size <= access->step)
        return;
    const bool may_be_biased = access->is_in_loop ||
                               follows_test(planner->program->code, access->insn) ||
                               base - array->start >= access->step;
    PUSH(planner->ctx, &planner->bounds.accesses, (struct bounded_access){access->insn, NONE});
    PUSH(planner->ctx, &planner->bounds.checks,
         (struct bounds_check){.kind = BOUNDS_THREAD_LOCAL,
                               .flags = (uint8_t)((may_be_biased ? BOUNDS_IN_LOOP : 0) |
                                                  (access->is_absolute ? BOUNDS_ABSOLUTE : 0)),
                               .size = (uint8_t)access->size,
                               .step = access->step,
                               .global = (uint32_t)after - 1,
                               .either = NONE});
}

/* Adds the strays and the accesses to thread-locals that stand before an instruction, in order. */
static void add_others(struct planner *planner, uint32_t before)
{
    const struct provenance *provenance = planner->provenance;
    for (;;) {
        const uint32_t stray = planner->next_stray < planner->strays.count
                                   ? planner->strays.at[planner->next_stray].insn
                                   : NONE;
        const uint32_t local =
            planner->next_thread_access < provenance->thread_accesses.count
                ? provenance->thread_accesses.at[planner->next_thread_access].insn
                : NONE;
        if (MIN(stray, local) >= before)
            return;
        if (stray < local)
            add_stray(planner, &planner->strays.at[planner->next_stray++]);
        else
            add_thread_access(planner,
                              &provenance->thread_accesses.at[planner->next_thread_access++]);
    }
}

/* A check, under the key of the list of links that it belongs in. */
struct member {
    uint64_t key;
    uint32_t check;
};
typedef VEC(struct member) member_vec;

static int by_key(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    int order = ORDER(a->key, b->key);
    return order ? order : ORDER(a->check, b->check);
}

/* Writes one list for each key. It is the list of the check that the key numbers or, with
 * `is_shared`, of each member. */
static void link_members(struct planner *planner, member_vec *members, bool is_shared)
{
    struct bounds *bounds = &planner->bounds;
    SORT(members, by_key);
    for (size_t first = 0, end; first < members->count; first = end) {
        uint32_t start = (uint32_t)bounds->links.count;
        for (end = first; end < members->count && members->at[end].key == members->at[first].key;
             end++)
            PUSH(planner->ctx, &bounds->links, members->at[end].check);
        for (size_t i = first; i < (is_shared ? end : first + 1); i++) {
            struct bounds_check *check =
                &bounds->checks.at[is_shared ? members->at[i].check : members->at[i].key];
            check->first_link = start;
            check->link_count = (uint32_t)(end - first);
        }
    }
}

/* The accesses of one function that expect one global vouch for each other. If a loop uses their
 * reference, each may be a peeled trip of it. */
static void link_siblings(struct planner *planner)
{
    const struct program *program = planner->program;
    struct bounds *bounds = &planner->bounds;
    if (!bounds->accesses.count)
        return;
    struct bounds_check *checks = bounds->checks.at + bounds->roots.count;
    bool *is_looped = NEW(planner->scratch, bool, program->references->count);
    member_vec members = {0};
    for (size_t i = 0; i < bounds->accesses.count; i++)
        if (checks[i].kind == BOUNDS_REFERENCE && checks[i].flags & BOUNDS_IN_LOOP)
            is_looped[bounds->accesses.at[i].reference] = true;
    for (size_t i = 0; i < bounds->accesses.count; i++) {
        const struct bounded_access *access = &bounds->accesses.at[i];
        if (checks[i].kind != BOUNDS_REFERENCE || checks[i].global == NONE ||
            checks[i].flags & (BOUNDS_PROVEN | BOUNDS_CONSTANT))
            continue;
        checks[i].flags |= is_looped[access->reference] ? BOUNDS_IN_LOOP : 0;
        if (planner->is_decoy[checks[i].global])
            checks[i].global = NONE;
        else
            PUSH(planner->scratch, &members,
                 (struct member){
                     (uint64_t)function_of(program->code, (uint32_t)access->insn)->family << 32 |
                         checks[i].global,
                     (uint32_t)(bounds->roots.count + i)});
    }
    link_members(planner, &members, true);
}

/* The accesses of a trusted root all lie in one object, so they too vouch for each other. One of
 * two roots is an index, which accesses to several objects may share. */
static void share_roots_links(const struct bounds *bounds, const bool *has_two_roots)
{
    for (size_t i = 0; i < bounds->roots.count; i++) {
        const struct bounds_check *root = &bounds->checks.at[i];
        for (uint32_t link = 0; root->flags & BOUNDS_TRUSTED && link < root->link_count; link++) {
            uint32_t number = bounds->links.at[root->first_link + link];
            if (has_two_roots[number])
                continue;
            struct bounds_check *check = &bounds->checks.at[number];
            check->first_link = root->first_link;
            check->link_count = root->link_count;
        }
    }
}

/* Returns each root's number, by its index in the provenance. */
static uint32_t *add_roots(struct planner *planner)
{
    const struct provenance *provenance = planner->provenance;
    uint32_t *numbers = NEW(planner->scratch, uint32_t, provenance->roots.count);
    member_vec order = {0};
    for (uint32_t i = 0; i < provenance->roots.count; i++)
        PUSH(planner->scratch, &order,
             (struct member){2 * provenance->roots.at[i].before +
                                 !provenance->roots.at[i].is_skipped_by_jumps,
                             i});
    SORT(&order, by_key);
    EACH(const struct member, member, &order) {
        const struct pointer_root *root = &provenance->roots.at[member->check];
        numbers[member->check] = (uint32_t)planner->bounds.roots.count;
        PUSH(planner->ctx, &planner->bounds.roots, *root);
        PUSH(planner->ctx, &planner->bounds.checks,
             (struct bounds_check){
                 .kind = BOUNDS_ROOT,
                 .flags = (uint8_t)((root->is_trusted ? BOUNDS_TRUSTED : 0) |
                                    (root->frame.uses_frame_pointer ? BOUNDS_BY_FRAME_POINTER : 0)),
                 .depth = root->frame.depth,
                 .global = NONE});
    }
    return numbers;
}

static void survey(struct planner *planner)
{
    const struct program *program = planner->program;
    const struct symbol *handle = program->input->landmarks.symbols[LANDMARK_DSO_HANDLE];
    planner->handle = handle && !handle->size ? handle->value : 0;
    planner->is_decoy = NEW(planner->scratch, bool, program->objects->count);
    EACH(const struct reference, reference, program->references)
        if (!function_at(program->code, reference->target))
            PUSH(planner->scratch, &planner->targets, reference->target);
    EACH(const struct address_use, use, &planner->provenance->uses)
        if (use->address != program->references->at[use->reference].target)
            PUSH(planner->scratch, &planner->targets, use->address);
    addresses_sort(&planner->targets);
}

struct bounds plan_bounds(struct context *ctx, const struct plan *plan,
                          const struct protection *protection, const struct provenance *provenance,
                          const struct protection_options *options)
{
    const struct program *program = plan->program;
    struct context *scratch = context_child(ctx);
    struct planner planner = {ctx,
                              scratch,
                              program,
                              plan,
                              protection->of,
                              provenance,
                              .bounded_below = NEW(scratch, uint32_t, program->objects->count + 1)};
    for (size_t i = 0; i < program->objects->count; i++)
        planner.bounded_below[i + 1] = planner.bounded_below[i] + protection->of[i].has_bounds;
    survey(&planner);
    planner.thread_locals = &protection->thread_locals;
    planner.strays = find_strays(scratch, plan, provenance, options);
    const uint32_t *numbers = protection->has_pointer_bounds ? add_roots(&planner) : NULL;
    member_vec members = {0};
    bool *has_two_roots = NEW(scratch, bool,
                              provenance->roots.count + provenance->accesses.count +
                                  planner.strays.count + provenance->thread_accesses.count);
    EACH(const struct derived_access, access, &provenance->accesses) {
        add_others(&planner, access->insn);
        if (!access->step ||
            (access->reference == NONE
                 ? !protection->has_pointer_bounds
                 : !needs_bounds(&planner, &program->references->at[access->reference])))
            continue;
        for (size_t i = 0; i < COUNT_OF(access->roots); i++)
            if (numbers && access->roots[i] != NONE)
                PUSH(scratch, &members,
                     (struct member){numbers[access->roots[i]],
                                     (uint32_t)planner.bounds.checks.count});
        has_two_roots[planner.bounds.checks.count] = access->roots[1] != NONE;
        add_access(&planner, access);
    }
    add_others(&planner, NONE);
    link_members(&planner, &members, false);
    share_roots_links(&planner.bounds, has_two_roots);
    link_siblings(&planner);
    context_free(scratch);
    return planner.bounds;
}
