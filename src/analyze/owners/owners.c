/* Gives each reference the owner that the linker's records prove. Where they leave a choice, the
 * globals that it could mean are joined so that they move as one, or else pinned. */
#include "analyze/owners/steps.h"
#include "analyze/owners/visibility.h"
#include "analyze/refs/hilo.h"
#include "analyze/refs/track.h"
#include "records/sections.h"
#include "support/text.h"

struct owners {
    struct context *scratch;
    const struct code *code;
    reference_vec *references;
    struct constraints *constraints;
    struct tracker *tracker;
    bool sections_mean_statics;
    VEC(struct reference *) unsettled;
};

/* A load may be wider than the scalars that it fetches together. */
static void settle_access(const struct code *code, struct constraints *constraints,
                          struct reference *reference)
{
    const struct insn *insn = INSN(code, reference->insn);
    uint64_t size = insn->traits & TRAIT_UNCHECKABLE ? 1 : MAX(insn->size, 1);
    uint64_t end = reference->target + size, covered = 0;
    struct constraint_set set = EMPTY_CONSTRAINT_SET;
    for (size_t i = objects_ending_below(code->objects, reference->target + 1);
         i < code->objects->count && code->objects->at[i].start < end; i++) {
        const struct object *object = &code->objects->at[i];
        constraint_set_add(&set, (uint32_t)i);
        covered += MIN(object->end, end) - MAX(object->start, reference->target);
    }
    set.has_fixed_member = covered != size;
    constraint_set_settle(constraints, set, REASON_USED_ACROSS, REASON_MAYBE_UNNAMED,
                          reference->site);
    reference->owner = set.has_fixed_member ? NONE : set.first;
}

/* Whether the linker's records alone name the owner, or show that there is none. */
static bool settle_by_scope(const struct code *code, struct constraints *constraints,
                            struct reference *reference)
{
    const struct scope *scope = &reference->scope;
    if (scope->kind == SCOPE_UNKNOWN)
        return false;
    const struct object *object = object_at(code->objects, scope->start);
    if (scope->kind == SCOPE_SYMBOL && scope->start == scope->end) {
        /* A label of no size is its object's only if it stands inside; else it marks an edge. */
        if (object && object->start == scope->start)
            pin_object(constraints, object, REASON_MAYBE_UNNAMED, reference->site);
        reference->owner = object_number(code->objects, object);
        return true;
    }
    if (object && scope->end <= object->end && scope->start < scope->end) {
        reference->owner = object_number(code->objects, object);
        return true;
    }
    size_t next = objects_ending_below(code->objects, scope->start + 1);
    return next == code->objects->count || code->objects->at[next].start >= scope->end;
}

/* crtstuff compares two names of its empty clone table, which often stands at a global's edge. */
static bool is_clone_table(const struct owners *owners, const struct reference *reference)
{
    if (reference->target != owners->code->input->landmarks.clone_table || reference->insn == NONE)
        return false;
    const char *name = function_of(owners->code, reference->insn)->name;
    return !name || uses_clone_table(name);
}

/* A biased base can fall on anything, even a function's first byte. */
static bool is_indexed_base(const struct owners *owners, const struct reference *reference)
{
    if (reference->insn == NONE)
        return false;
    struct uses uses = track_reference(owners->tracker, reference, TRACK_BRIEFLY);
    return uses.is_indexed && !uses.jump_count;
}

/* Whether the address is of a kind that never stands for a global. */
static bool is_not_data(const struct owners *owners, const struct reference *reference)
{
    const struct code *code = owners->code;
    const struct function *function = function_at(code, reference->target);
    const struct jump_table *table = table_starting_at(code, reference->target);
    const struct scope *scope = &reference->scope;
    if (is_clone_table(owners, reference))
        return true;
    if (scope->kind != SCOPE_UNKNOWN &&
        (reference->target < scope->start || reference->target >= scope->end) &&
        !function_at(code, scope->start))
        return false;
    if (reference->is_label)
        return true;
    if (function && function->start == reference->target)
        return !is_indexed_base(owners, reference);
    if (table && table->is_confirmed && reference->insn != NONE &&
        function_of(code, reference->insn)->family == table->family)
        return true;
    if (reference->site == reference->target && !object_at(code->objects, reference->site))
        return true; /* __dso_handle */
    /* A position-dependent jump table. */
    size_t slot = COUNT_BELOW(owners->references, site, reference->target);
    return slot < owners->references->count &&
           owners->references->at[slot].site == reference->target &&
           owners->references->at[slot].is_label && !object_at(code->objects, reference->target) &&
           reference->insn != NONE && SHAPE(code, reference->insn)->flow == FLOW_JUMP_INDIRECT;
}

static bool has_static_reloc(const struct code *code, uint64_t address)
{
    const reloc_vec *relocs = &code->input->static_relocs;
    size_t i = COUNT_BELOW(relocs, address, address);
    return i < relocs->count && relocs->at[i].address == address;
}

/* clang turns a table of pointers into one of distances from its own start, which no dynamic
 * relocation describes. find_references() has listed the entries that a static one describes. */
static void pin_relative_table(const struct code *code, struct constraints *constraints,
                               const struct reference *reference)
{
    const struct section *section = image_section_at(code->image, reference->target);
    if (!section || (section->flags & SHF_WRITE && !text_starts(section->name, ".data.rel.ro")))
        return;
    size_t next = objects_ending_below(code->objects, reference->target + 1);
    uint64_t end = section->address + section->size;
    if (next < code->objects->count) {
        const struct object *object = &code->objects->at[next];
        end = MIN(end, object->start <= reference->target ? object->end : object->start);
    }
    pin_around(constraints, reference->target, false, REASON_RELATIVE_OFFSET, reference->site);
    const struct jump_table table = {.address = reference->target, .entry_size = sizeof(int32_t)};
    for (uint32_t entry = 0; table.address + 4 * (uint64_t)entry < end; entry++) {
        uint64_t target = table_target(code, &table, entry);
        if (!image_section_at(code->image, target) && !object_at(code->objects, target - 1))
            break;
        if (has_static_reloc(code, table.address + 4 * (uint64_t)entry))
            continue;
        pin_around(constraints, target, false, REASON_RELATIVE_OFFSET, reference->site);
        pin_around(constraints, target - 1, false, REASON_RELATIVE_OFFSET, reference->site);
    }
}

/* A GOT slot does not say which name it is for, and __stop_* can be where a global starts. */
static bool may_hold_marker(const struct owners *owners, const struct reference *reference)
{
    return reference->kind == REFERENCE_POINTER && reference->scope.kind == SCOPE_SYMBOL &&
           addresses_next(&owners->code->input->landmarks.labels, reference->target) ==
               reference->target &&
           address_is_in_got(owners->code->input, reference->site);
}

static void examine(struct owners *owners, struct reference *reference)
{
    const struct code *code = owners->code;
    if (reference->kind == REFERENCE_ACCESS && reference->scope.kind < SCOPE_INPUT_SECTION) {
        settle_access(code, owners->constraints, reference);
        return;
    }
    if (is_not_data(owners, reference))
        return;
    reference->is_label = false;
    if (reference->kind == REFERENCE_ADDRESS) {
        struct uses uses = track_reference(owners->tracker, reference, TRACK_NEARBY);
        if (uses.is_relative_table && !uses.jump_count)
            pin_relative_table(code, owners->constraints, reference);
    }
    if (may_hold_marker(owners, reference))
        reference->scope.end = reference->scope.start;
    if (settle_by_scope(code, owners->constraints, reference))
        return;
    if (reference->kind == REFERENCE_ACCESS)
        settle_access(code, owners->constraints, reference);
    else // NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers.
        PUSH(owners->scratch, &owners->unsettled, reference);
}

static bool could_mean(const struct owners *owners, const struct scope *scope,
                       const struct object *object)
{
    return object->is_static || !scope_is_section(scope) || !owners->sections_mean_statics;
}

/* An input section moves whole, with any unnamed data between its globals. That takes a global at
 * each of its ends, and no label by which other code could find the unnamed data. */
static bool can_move_whole(const struct owners *owners, const struct scope *scope, uint32_t first,
                           uint32_t last)
{
    const struct object *objects = owners->code->objects->at;
    if (scope->kind < SCOPE_INPUT_SECTION || objects[first].start != scope->start ||
        objects[last].end != scope->end)
        return false;
    for (uint32_t i = first; i <= last; i++)
        if (!could_mean(owners, scope, &objects[i]) ||
            (i < last && addresses_next(&owners->code->input->landmarks.labels, objects[i].end) <
                             objects[i + 1].start))
            return false;
    return true;
}

/* Returns the owner of every reference with this one's scope, or NONE. */
static uint32_t settle_scope(const struct owners *owners, const struct reference *reference)
{
    const struct code *code = owners->code;
    const struct scope *scope = &reference->scope;
    uint32_t first = (uint32_t)objects_ending_below(code->objects, scope->start + 1);
    uint32_t end = (uint32_t)(scope->kind == SCOPE_UNKNOWN
                                  ? code->objects->count
                                  : objects_starting_below(code->objects, scope->end));
    bool is_anchor = code->arch->anchor_reach && scope->kind >= SCOPE_INPUT_SECTION;
    if (first < end && can_move_whole(owners, scope, first, end - 1)) {
        constraint_set_settle(owners->constraints, (struct constraint_set){first, end - 1, false},
                              is_anchor ? REASON_ANCHOR : REASON_SHARED_SECTION, REASON_UNPROVEN,
                              reference->site);
        return first;
    }
    for (uint32_t i = first; i < end; i++)
        if (could_mean(owners, scope, &code->objects->at[i]))
            pin_object(owners->constraints, &code->objects->at[i],
                       is_anchor ? REASON_ANCHOR_PINNED : REASON_UNPROVEN, reference->site);
    return NONE;
}

static int compare_scopes(const struct scope *a, const struct scope *b)
{
    int order = ORDER(a->start, b->start);
    order = order ? order : ORDER(a->end, b->end);
    return order ? order : ORDER(a->kind, b->kind);
}

static int by_scope(const void *left, const void *right)
{
    const struct reference *a = *(const struct reference *const *)left;
    const struct reference *b = *(const struct reference *const *)right;
    int order = compare_scopes(&a->scope, &b->scope);
    return order ? order : ORDER(a->site, b->site);
}

/* An address could mean any global in its scope, however far from it that lies. */
static void settle_the_rest(struct owners *owners)
{
    const struct code *code = owners->code;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers.
    SORT(&owners->unsettled, by_scope);
    const struct reference *previous = NULL;
    EACH(struct reference *const, item, &owners->unsettled) {
        struct reference *reference = *item;
        reference->owner = previous && !compare_scopes(&previous->scope, &reference->scope)
                               ? previous->owner
                               : settle_scope(owners, reference);
        previous = reference;
        /* Assembly may put a local label in a global, and reach it by that. */
        const struct object *inside = object_at(code->objects, reference->target);
        const struct object *before = object_at(code->objects, reference->target - 1);
        if (reference->owner == NONE && inside && !(before && before->is_static))
            pin_object(owners->constraints, inside, REASON_UNPROVEN, reference->site);
    }
}

/* An address in code that may not be patched could, like any other, mean any global in its scope.
 * Bytes that only look like such an operand have no relocation, and so no scope. */
static void pin_unpatchable_scopes(const struct owners *owners, const reference_vec *all)
{
    const struct code *code = owners->code;
    struct scope last = {0};
    EACH(const struct reference, reference, all) {
        const struct scope *scope = &reference->scope;
        if (reference_is_patchable(code, reference) || reference->kind == REFERENCE_ACCESS ||
            scope->kind == SCOPE_UNKNOWN || !compare_scopes(scope, &last) ||
            is_not_data(owners, reference))
            continue;
        last = *scope;
        for (size_t i = objects_ending_below(code->objects, scope->start + 1);
             i < objects_starting_below(code->objects, scope->end); i++)
            if (could_mean(owners, scope, &code->objects->at[i]))
                pin_object(owners->constraints, &code->objects->at[i],
                           scope->kind == SCOPE_OUTPUT_SECTION ? REASON_UNPROVEN
                                                               : REASON_UNREACHED_BYTES,
                           reference->site);
    }
}

/* Without relocations, a link tells only of the operands that were decoded. */
static bool has_evidence(const struct code *code)
{
    const struct input *input = code->input;
    if (input->static_relocs.count)
        return true;
    if (input->guesses_addresses || code->image->is_stripped)
        return false;
    EACH(const struct function, function, &code->functions)
        if (function->has_undecoded)
            return false;
    return input->link && !image_has_unreadable_relocs(code->image);
}

void assign_owners(const struct code *code, const reference_vec *all, reference_vec *references,
                   struct constraints *constraints)
{
    if (!has_evidence(code)) {
        EACH(const struct object, object, code->objects)
            pin_object(constraints, object, REASON_UNPROVEN, 0);
        return;
    }
    struct context *scratch = context_child(code->ctx);
    struct owners owners = {scratch,
                            code,
                            references,
                            constraints,
                            tracker_new(scratch, code),
                            .sections_mean_statics = sections_mean_statics(code, references)};

    EACH(struct reference, reference, references)
        examine(&owners, reference);
    settle_the_rest(&owners);
    pin_unpatchable_scopes(&owners, all);
    context_free(scratch);
}
