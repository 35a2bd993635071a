/* Gives each reference the owner that the linker's records prove. Where they leave a choice, the
 * globals that it could mean are joined so that they move as one, or else pinned. */
#include "analyze/code/track.h"
#include "analyze/owners/visibility.h"
#include "analyze/passes.h"
#include "analyze/refs/hilo.h"
#include "records/sections.h"
#include "support/text.h"

struct owners {
    struct context *scratch;
    struct program *program;
    struct tracker *tracker;
    bool sections_mean_statics;
    address_vec markers;  /* Symbols of no size in data, such as __stop_*; sorted. */
    uint64_t clone_table; /* __TMC_END__, or 0. */
    VEC(struct reference *) unsettled;
};

static uint32_t index_of(const struct program *program, const struct object *object)
{
    return object ? (uint32_t)(object - program->objects.at) : NONE;
}

/* A load may be wider than the scalars that it fetches together. */
static void settle_access(struct program *program, struct reference *reference)
{
    const struct insn *insn = &program->insns.at[reference->insn];
    uint64_t size = insn->traits & TRAIT_UNCHECKABLE ? 1 : MAX(insn->size, 1);
    uint64_t end = reference->target + size, covered = 0;
    struct constraint_set set = EMPTY_CONSTRAINT_SET;
    for (size_t i = objects_ending_below(program, reference->target + 1);
         i < program->objects.count && program->objects.at[i].start < end; i++) {
        const struct object *object = &program->objects.at[i];
        constraint_set_add(&set, (uint32_t)i);
        covered += MIN(object->end, end) - MAX(object->start, reference->target);
    }
    set.has_fixed_member = covered != size;
    constraint_set_settle(program, set, REASON_USED_ACROSS, REASON_MAYBE_UNNAMED, reference->site);
    reference->owner = set.has_fixed_member ? NONE : set.first;
}

/* Whether the linker's records alone name the owner, or show that there is none. */
static bool settle_by_scope(const struct program *program, struct reference *reference)
{
    const struct scope *scope = &reference->scope;
    if (scope->kind == SCOPE_UNKNOWN)
        return false;
    const struct object *object = object_at(program, scope->start);
    if (scope->kind == SCOPE_SYMBOL && scope->start == scope->end) {
        /* A label of no size is its object's only if it stands inside; else it marks an edge. */
        if (object && object->start == scope->start)
            doubt_raise(&program->objects.at[index_of(program, object)].pinned,
                        REASON_MAYBE_UNNAMED, reference->site);
        reference->owner = index_of(program, object);
        return true;
    }
    if (object && scope->end <= object->end && scope->start < scope->end) {
        reference->owner = index_of(program, object);
        return true;
    }
    size_t next = objects_ending_below(program, scope->start + 1);
    return next == program->objects.count || program->objects.at[next].start >= scope->end;
}

/* crtstuff compares two names of its empty clone table, which often stands at a global's edge. */
static bool is_clone_table(const struct owners *owners, const struct reference *reference)
{
    if (reference->target != owners->clone_table || reference->insn == NONE)
        return false;
    const char *name = function_of(owners->program, reference->insn)->name;
    return !name || text_ends(name, "register_tm_clones");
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
    const struct program *program = owners->program;
    const struct function *function = function_at(program, reference->target);
    const struct jump_table *table = table_starting_at(program, reference->target);
    const struct scope *scope = &reference->scope;
    if (is_clone_table(owners, reference))
        return true;
    if (scope->kind != SCOPE_UNKNOWN &&
        (reference->target < scope->start || reference->target >= scope->end) &&
        !function_at(program, scope->start))
        return false;
    if (reference->is_label)
        return true;
    if (function && function->start == reference->target)
        return !is_indexed_base(owners, reference);
    if (table && table->is_confirmed && reference->insn != NONE &&
        function_of(program, reference->insn)->family == table->family)
        return true;
    if (reference->site == reference->target && !object_at(program, reference->site))
        return true; /* __dso_handle */
    /* A position-dependent jump table. */
    size_t slot = COUNT_BELOW(&program->references, site, reference->target);
    return slot < program->references.count &&
           program->references.at[slot].site == reference->target &&
           program->references.at[slot].is_label && !object_at(program, reference->target) &&
           reference->insn != NONE && program->insns.at[reference->insn].flow == FLOW_JUMP_INDIRECT;
}

static bool has_static_reloc(const struct program *program, uint64_t address)
{
    const reloc_vec *relocs = &program->static_relocs;
    size_t i = COUNT_BELOW(relocs, address, address);
    return i < relocs->count && relocs->at[i].address == address;
}

/* clang turns a table of pointers into one of distances from its own start, which no dynamic
 * relocation describes. find_references() has seen to the entries that a static one does. */
static void pin_relative_table(struct program *program, const struct reference *reference)
{
    const struct section *section = image_section_at(program->image, reference->target);
    if (!section || (section->flags & SHF_WRITE && !text_starts(section->name, ".data.rel.ro")))
        return;
    size_t next = objects_ending_below(program, reference->target + 1);
    uint64_t end = section->address + section->size;
    if (next < program->objects.count) {
        const struct object *object = &program->objects.at[next];
        end = MIN(end, object->start <= reference->target ? object->end : object->start);
    }
    pin_around(program, reference->target, false, REASON_RELATIVE_OFFSET, reference->site);
    const struct jump_table table = {.address = reference->target, .entry_size = sizeof(int32_t)};
    for (uint32_t entry = 0; table.address + 4 * (uint64_t)entry < end; entry++) {
        uint64_t target = table_target(program, &table, entry);
        if (!image_section_at(program->image, target) && !object_at(program, target - 1))
            break;
        if (has_static_reloc(program, table.address + 4 * (uint64_t)entry))
            continue;
        pin_around(program, target, false, REASON_RELATIVE_OFFSET, reference->site);
        pin_around(program, target - 1, false, REASON_RELATIVE_OFFSET, reference->site);
    }
}

/* A GOT slot does not say which name it is for, and __stop_* can be where a global starts. */
static bool may_hold_marker(const struct owners *owners, const struct reference *reference)
{
    return reference->kind == REFERENCE_POINTER && reference->scope.kind == SCOPE_SYMBOL &&
           addresses_next(&owners->markers, reference->target) == reference->target &&
           address_is_in_got(owners->program, reference->site);
}

static void examine(struct owners *owners, struct reference *reference)
{
    struct program *program = owners->program;
    if (reference->kind == REFERENCE_ACCESS && reference->scope.kind < SCOPE_INPUT_SECTION) {
        settle_access(program, reference);
        return;
    }
    if (is_not_data(owners, reference))
        return;
    reference->is_label = false;
    if (reference->kind == REFERENCE_ADDRESS) {
        struct uses uses = track_reference(owners->tracker, reference, TRACK_NEARBY);
        if (uses.is_relative_table && !uses.jump_count)
            pin_relative_table(program, reference);
    }
    if (may_hold_marker(owners, reference))
        reference->scope.end = reference->scope.start;
    if (settle_by_scope(program, reference))
        return;
    if (reference->kind == REFERENCE_ACCESS)
        settle_access(program, reference);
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
    const struct object *objects = owners->program->objects.at;
    if (scope->kind < SCOPE_INPUT_SECTION || objects[first].start != scope->start ||
        objects[last].end != scope->end)
        return false;
    for (uint32_t i = first; i <= last; i++)
        if (!could_mean(owners, scope, &objects[i]) ||
            (i < last && addresses_next(&owners->markers, objects[i].end) < objects[i + 1].start))
            return false;
    return true;
}

/* Returns the owner of every reference with this one's scope, or NONE. */
static uint32_t settle_scope(const struct owners *owners, const struct reference *reference)
{
    struct program *program = owners->program;
    const struct scope *scope = &reference->scope;
    uint32_t first = (uint32_t)objects_ending_below(program, scope->start + 1);
    uint32_t end =
        (uint32_t)(scope->kind == SCOPE_UNKNOWN ? program->objects.count
                                                : objects_starting_below(program, scope->end));
    bool is_anchor = program->arch->anchor_reach && scope->kind >= SCOPE_INPUT_SECTION;
    if (first < end && can_move_whole(owners, scope, first, end - 1)) {
        constraint_set_settle(program, (struct constraint_set){first, end - 1, false},
                              is_anchor ? REASON_ANCHOR : REASON_SHARED_SECTION, REASON_UNPROVEN,
                              reference->site);
        return first;
    }
    for (uint32_t i = first; i < end; i++)
        if (could_mean(owners, scope, &program->objects.at[i]))
            doubt_raise(&program->objects.at[i].pinned,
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
    struct program *program = owners->program;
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
        struct object *inside = object_at(program, reference->target);
        const struct object *before = object_at(program, reference->target - 1);
        if (reference->owner == NONE && inside && !(before && before->is_static))
            doubt_raise(&inside->pinned, REASON_UNPROVEN, reference->site);
    }
}

static void read_markers(struct owners *owners)
{
    EACH(const struct symbol, symbol, &owners->program->image->symbols) {
        if (!symbol_in_section(symbol) || symbol->type > STT_OBJECT)
            continue;
        if (text_equal(symbol->name, "__TMC_END__"))
            owners->clone_table = symbol->value;
        /* Every link defines the last few, and find_hazards() looks after their users. */
        else if (!symbol->size && symbol->name[0] != '$' && !is_clone_table_marker(symbol->name) &&
                 !is_standard_marker(symbol->name))
            PUSH(owners->scratch, &owners->markers, symbol->value);
    }
    addresses_sort(&owners->markers);
}

void find_owners(struct program *program)
{
    if (!program->static_relocs.count && !program->link) {
        EACH(struct object, object, &program->objects)
            doubt_raise(&object->pinned, REASON_UNPROVEN, 0);
        return;
    }
    struct context *scratch = context_child(program->ctx);
    struct owners owners = {scratch, program, tracker_new(scratch, program),
                            .sections_mean_statics = sections_mean_statics(program)};
    read_markers(&owners);
    EACH(struct reference, reference, &program->references)
        examine(&owners, reference);
    settle_the_rest(&owners);
    context_free(scratch);
}
