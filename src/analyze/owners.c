/* Gives each reference its owner. Where it has several candidates, they are joined so that they
 * move as one, or pinned if one of them cannot move. */
#include "analyze/candidates.h"
#include "analyze/passes.h"
#include "records/sections.h"
#include "support/text.h"

enum {
    WORK_PER_REFERENCE = 256,
    LEAST_WORK = 1 << 22,
};

/* Kept small and with its key, since every pointer of a large table may be sorted as one. */
struct unproven {
    uint64_t target;
    struct reference *reference;
    const struct uses *uses;
};

struct owners {
    struct inference inference;
    struct tracker *tracker;
    VEC(struct unproven) deferred;
    VEC(const struct reference *) unproven;
    struct candidates found;
    uint64_t clone_table; /* __TMC_END__, or 0. */
};

static uint32_t index_of(const struct program *program, const struct object *object)
{
    return object ? (uint32_t)(object - program->objects.at) : NONE;
}

static void settle(struct program *program, struct reference *reference, struct candidates *found)
{
    struct object *objects = program->objects.at;
    uint32_t first = NONE, last = 0;
    EACH(const uint32_t, index, &found->objects) {
        first = MIN(first, *index);
        last = MAX(last, *index);
    }
    if (first == NONE)
        return;
    if (found->may_stay || objects[first].section != objects[last].section) {
        bool is_far = found->reason == REASON_FAR_BASE || !found->may_stay;
        EACH(const uint32_t, index, &found->objects)
            doubt_raise(&objects[*index].pinned, is_far ? found->reason : REASON_MAYBE_UNNAMED,
                        reference->site);
        return;
    }
    reference->owner = first;
    found->work += last - first;
    for (uint32_t i = first; i < last; i++)
        doubt_raise(&objects[i].joined, found->reason, reference->site);
}

/* A load may be wider than the scalars that it fetches together. */
static void settle_access(struct owners *owners, struct reference *reference)
{
    struct program *program = owners->inference.program;
    const struct insn *insn = &program->insns.at[reference->insn];
    uint64_t size = insn->traits & TRAIT_UNCHECKABLE ? 1 : MAX(insn->size, 1);
    struct candidates *found = &owners->found;
    found->objects.count = 0;
    found->reason = REASON_USED_ACROSS;
    uint64_t covered = 0;
    for (size_t i = objects_ending_below(program, reference->target + 1);
         i < program->objects.count && program->objects.at[i].start < reference->target + size;
         i++) {
        const struct object *object = &program->objects.at[i];
        PUSH(owners->inference.ctx, &found->objects, (uint32_t)i);
        covered +=
            MIN(object->end, reference->target + size) - MAX(object->start, reference->target);
    }
    found->may_stay = covered != size;
    settle(program, reference, found);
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
    const char *name = function_of(owners->inference.program, reference->insn)->name;
    return !name || text_ends(name, "register_tm_clones");
}

/* A biased base can fall on anything, even a function's first byte. */
static bool is_indexed_base(const struct owners *owners, const struct reference *reference)
{
    if (reference->insn == NONE)
        return false;
    struct uses uses = track_reference(owners->tracker, reference, TRACK_BRIEFLY);
    return (uses.guessed.is_set || uses.is_indexed) && !uses.jump_count;
}

/* Whether the address is of a kind that never stands for a global. */
static bool is_not_data(const struct owners *owners, const struct reference *reference)
{
    const struct program *program = owners->inference.program;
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
    if (!section || !section_is_constant(section))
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

static void record_loops(struct owners *owners, const struct reference *reference,
                         const struct uses *uses)
{
    const struct program *program = owners->inference.program;
    struct span span = uses->exact;
    const struct object *object = object_at(program, reference->target + (uint64_t)span.low);
    for (unsigned i = 0; span.is_set && object && i < uses->comparison_count; i++) {
        const struct comparison *comparison = &uses->comparisons[i];
        if (comparison->stride)
            PUSH(owners->inference.ctx, &owners->inference.loops,
                 (struct loop){loop_key(program, reference, comparison), index_of(program, object),
                               *comparison});
    }
}

/* A few references may each have thousands of candidates. If most do, inference would take
 * quadratic time and protect little, so it stops, and only what is proven moves. */
static bool has_given_up(const struct owners *owners)
{
    return owners->found.work >
           LEAST_WORK + WORK_PER_REFERENCE * owners->inference.program->references.count;
}

static void infer(struct owners *owners, struct reference *reference, const struct uses *uses)
{
    if (has_given_up(owners))
        return;
    find_candidates(&owners->inference, reference, uses, &owners->found);
    settle(owners->inference.program, reference, &owners->found);
    bool is_decided = reference->owner != NONE;
    EACH(const uint32_t, index, &owners->found.objects)
        is_decided &= *index == reference->owner;
    if (is_decided &&
        reference->target != owners->inference.program->objects.at[reference->owner].start)
        owners->inference.has_offset_use[reference->owner] = true;
}

/* A GOT slot does not say which name it is for, and __stop_* can be where a global starts. */
static bool may_hold_marker(const struct owners *owners, const struct reference *reference)
{
    return reference->kind == REFERENCE_POINTER && reference->scope.kind == SCOPE_SYMBOL &&
           addresses_next(&owners->inference.markers, reference->target) == reference->target &&
           address_is_in_got(owners->inference.program, reference->site);
}

static void defer(struct owners *owners, struct reference *reference, const struct uses *uses)
{
    static const struct uses untracked;
    struct context *ctx = owners->inference.ctx;
    uses =
        reference->kind == REFERENCE_ADDRESS ? context_copy(ctx, uses, sizeof *uses) : &untracked;
    PUSH(ctx, &owners->deferred, (struct unproven){reference->target, reference, uses});
}

static void examine(struct owners *owners, struct reference *reference)
{
    struct program *program = owners->inference.program;
    struct uses uses = {0};
    if (reference->kind == REFERENCE_ACCESS && reference->scope.kind < SCOPE_INPUT_SECTION) {
        settle_access(owners, reference);
        return;
    }
    if (is_not_data(owners, reference))
        return;
    reference->is_label = false;
    if (reference->kind == REFERENCE_ADDRESS) {
        uses = track_reference(owners->tracker, reference, TRACK_NEARBY);
        record_loops(owners, reference, &uses);
        if (uses.is_relative_table && !uses.jump_count)
            pin_relative_table(program, reference);
    }
    if (may_hold_marker(owners, reference))
        reference->scope.end = reference->scope.start;
    if (settle_by_scope(program, reference))
        return;
    if (reference->kind == REFERENCE_ACCESS) {
        settle_access(owners, reference);
        return;
    }
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers.
    PUSH(owners->inference.ctx, &owners->unproven, reference);
    /* A loop's limit is judged once every loop is known, and a boundary once it is known what
     * else means the object after it. */
    if (uses.comparison_count ||
        (!uses.exact.is_set && !uses.is_indexed && object_at(program, reference->target) &&
         object_at(program, reference->target - 1)))
        defer(owners, reference, &uses);
    else
        infer(owners, reference, &uses);
}

/* Padding that one reference takes along cannot also be unnamed data that another leaves behind. */
static void pin_contested_gaps(struct program *program)
{
    for (int is_second_pass = 0; is_second_pass < 2; is_second_pass++) {
        EACH(const struct reference, reference, &program->references) {
            size_t after = objects_ending_below(program, reference->target + 1);
            if (!after || object_at(program, reference->target))
                continue;
            struct object *before = &program->objects.at[after - 1];
            const struct section *section = image_section_at(program->image, reference->target);
            if (!section || image_section_index(program->image, section) != before->section)
                continue;
            if (!is_second_pass)
                before->gap_is_used |= reference->owner == NONE;
            else if (before->gap_is_used && reference->owner != NONE &&
                     section->flags & SHF_WRITE && reference->scope.kind < SCOPE_INPUT_SECTION)
                doubt_raise(&program->objects.at[reference->owner].pinned, REASON_MAYBE_UNNAMED,
                            reference->site);
        }
    }
}

static int by_scope(const void *left, const void *right)
{
    const struct reference *a = *(const struct reference *const *)left;
    const struct reference *b = *(const struct reference *const *)right;
    int order = ORDER(a->scope.start, b->scope.start);
    order = order ? order : ORDER(a->scope.end, b->scope.end);
    return order ? order : ORDER(a->site, b->site);
}

/* An object is exact only if no unproven address could mean it, however far off that address is. */
static void mark_inferred(struct owners *owners, bool exact)
{
    struct program *program = owners->inference.program;
    EACH(const struct reference *, item, &owners->unproven)
        if ((*item)->owner != NONE)
            doubt_raise(&program->objects.at[(*item)->owner].unproven, REASON_UNPROVEN,
                        (*item)->site);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers.
    SORT(&owners->unproven, by_scope);
    const struct scope *done = NULL;
    EACH(const struct reference *, item, &owners->unproven) {
        const struct scope *scope = &(*item)->scope;
        if (done && done->start == scope->start && done->end == scope->end)
            continue;
        done = scope;
        uint64_t end = scope->kind == SCOPE_UNKNOWN ? UINT64_MAX : scope->end;
        for (size_t i = objects_ending_below(program, scope->start + 1);
             i < program->objects.count && program->objects.at[i].start < end; i++)
            if (is_in_scope(&owners->inference.visibility, scope, &program->objects.at[i]))
                doubt_raise(&program->objects.at[i].unproven, REASON_UNPROVEN, (*item)->site);
    }
    EACH(struct object, object, &program->objects)
        if (exact && object->unproven.reason)
            doubt_raise(&object->pinned, REASON_UNPROVEN, object->unproven.site);
}

static void read_markers(struct owners *owners)
{
    struct inference *inference = &owners->inference;
    const struct image *image = inference->program->image;
    EACH(const struct symbol, symbol, &image->symbols) {
        if (!symbol_in_section(symbol) || symbol->type > STT_OBJECT)
            continue;
        inference->has_statics |= symbol->size && symbol->file;
        if (text_equal(symbol->name, "__TMC_END__"))
            owners->clone_table = symbol->value;
        /* Every link defines the last few, and find_hazards() looks after their users. */
        else if (!symbol->size && symbol->name[0] != '$' &&
                 !text_equal(symbol->name, "__TMC_LIST__") && !is_standard_marker(symbol->name))
            PUSH(inference->ctx, &inference->markers, symbol->value);
    }
    addresses_sort(&inference->markers);
}

static int by_falling_target(const void *left, const void *right)
{
    const struct unproven *a = left, *b = right;
    int order = ORDER(b->target, a->target);
    return order ? order : ORDER(a->reference, b->reference);
}

static int by_key(const void *left, const void *right)
{
    const struct loop *a = left, *b = right;
    int order = ORDER(a->key, b->key);
    return order ? order : ORDER(a->object, b->object);
}

void find_owners(struct program *program, bool exact)
{
    struct context *scratch = context_child(program->ctx);
    struct owners owners = {
        .inference = {.ctx = scratch,
                      .program = program,
                      .visibility = visibility_find(scratch, program),
                      .users = users_find(scratch, program)},
        .tracker = tracker_new(scratch, program),
    };
    owners.inference.has_offset_use = NEW(scratch, bool, program->objects.count);
    read_markers(&owners);
    EACH(struct reference, reference, &program->references)
        examine(&owners, reference);
    SORT(&owners.inference.loops, by_key);
    SORT(&owners.deferred, by_falling_target);
    EACH(struct unproven, item, &owners.deferred)
        infer(&owners, item->reference, item->uses);
    pin_contested_gaps(program);
    mark_inferred(&owners, exact || has_given_up(&owners));
    context_free(scratch);
}
