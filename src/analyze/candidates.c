/* An address need not lie in the object that it means: `a + N` is also the next object's start,
 * and compilers turn `a[c - 97]` into a base of `a - 97`. docs/ownership.md lists the rules. */
#include "analyze/candidates.h"

#include "analyze/passes.h"
#include "records/sections.h"

enum {
    FAR_BASE_REACH = 1 << 20,
    WIDEST_STEP = 8, /* Tables of larger elements are seldom indexed by a character. */
};

struct question {
    const struct inference *inference;
    const struct program *program;
    const struct reference *reference;
    const struct uses *uses;
    const struct object *inside; /* The object that holds the address, or NULL. */
    struct candidates *found;
};

static void add(const struct question *q, const struct object *object)
{
    PUSH(q->inference->ctx, &q->found->objects, (uint32_t)(object - q->program->objects.at));
}

static bool sees(const struct question *q, const struct object *object)
{
    q->found->work++;
    return object && is_visible(&q->inference->visibility, q->program, q->reference, object);
}

static const struct object *object_before(const struct program *program, uint64_t address)
{
    size_t count = objects_ending_below(program, address + 1);
    return count ? &program->objects.at[count - 1] : NULL;
}

static bool holds_data(const struct program *program, uint64_t address)
{
    const struct section *section = image_section_at(program->image, address);
    return section && section_holds_data(section);
}

/* Whether an address in no object lies in alignment padding, as opposed to unnamed data. */
static bool is_padding(const struct question *q, uint64_t address)
{
    const struct section *section = image_section_at(q->program->image, address);
    if (!section)
        return true;
    const struct object *before = object_before(q->program, address);
    const struct object *after = before ? before + 1 : q->program->objects.at;
    if (!q->inference->has_statics || !(section->flags & SHF_WRITE) || !before ||
        before == LAST(&q->program->objects) || before->section != after->section ||
        after->start - before->end >= MIN(after->start & -after->start, section->align))
        return false;
    for (uint64_t at = before->end; section->bytes && at < after->start; at++)
        if (section->bytes[at - section->address])
            return false;
    return true;
}

/* Whatever lies at an address is a candidate. */
static void add_place(const struct question *q, uint64_t address)
{
    const struct object *object = object_at(q->program, address);
    const struct scope *scope = &q->reference->scope;
    if (scope->kind != SCOPE_UNKNOWN && (address < scope->start || address >= scope->end))
        return;
    if (object)
        add(q, object);
    else if (!is_padding(q, address))
        q->found->may_stay = true;
}

static void add_span(const struct question *q, struct span span)
{
    if (span.is_set) {
        add_place(q, q->reference->target + (uint64_t)span.low);
        add_place(q, q->reference->target + (uint64_t)span.high);
    }
}

static bool is_decided(const struct question *q)
{
    return q->found->objects.count || q->found->may_stay;
}

/* An access that is sure to happen picks the object. One that may never happen, such as a read of
 * a header that only heap objects have, adds to what the address itself points at. */
static bool by_accesses(const struct question *q)
{
    q->found->reason = REASON_USED_ACROSS;
    add_span(q, q->uses->certain);
    if (is_decided(q))
        return true;
    add_span(q, q->uses->exact);
    if (!is_decided(q) || !q->inside)
        add_span(q, q->uses->guessed);
    if (!is_decided(q))
        return false;
    if (q->inside || (holds_data(q->program, q->reference->target) &&
                      !object_at(q->program, q->reference->target - 1)))
        add_place(q, q->reference->target);
    return true;
}

/* An address that a loop's pointer is compared with, within a step of that pointer's object, is
 * the loop's limit. */
static bool by_loop(const struct question *q)
{
    const struct inference *inference = q->inference;
    uint64_t target = q->reference->target;
    for (unsigned c = 0; c < q->uses->comparison_count; c++) {
        uint64_t key = loop_key(q->program, q->reference, &q->uses->comparisons[c]);
        for (size_t i = COUNT_BELOW(&inference->loops, key, key);
             i < inference->loops.count && inference->loops.at[i].key == key; i++) {
            const struct loop *loop = &inference->loops.at[i];
            const struct object *object = &q->program->objects.at[loop->object];
            int64_t stride = loop->comparison.stride;
            if (!sees(q, object) || target < object->start + (uint64_t)MIN(stride, 0) ||
                target > object->end + (uint64_t)MAX(stride, 0))
                continue;
            add(q, object);
            if (!loop->comparison.ends_loop && q->inside && q->inside->start == target)
                add(q, q->inside);
            q->found->reason = REASON_AT_BOUNDARY;
            return true;
        }
    }
    return false;
}

static bool is_marked(const struct question *q)
{
    uint64_t target = q->reference->target;
    return q->reference->scope.kind == SCOPE_UNKNOWN &&
           addresses_next(&q->inference->markers, target) == target;
}

/* Whether the same function takes an address in the unnamed data that ends at an object's start,
 * as one does that walks a constant array with no symbol. */
static bool may_end_unnamed_data(const struct question *q)
{
    const struct program *program = q->program;
    const struct object *before = object_before(program, q->inside->start);
    if (q->reference->insn == NONE || !q->uses->comparison_count ||
        !holds_data(program, q->inside->start - 1) || is_padding(q, q->inside->start - 1))
        return false;
    const struct function *function = function_of(program, q->reference->insn);
    for (const struct reference *other =
             program->references.at + COUNT_BELOW(&program->references, site, function->start);
         other <= LAST(&program->references) && other->site < function->end;
         other++, q->found->work++)
        if (other->kind == REFERENCE_ADDRESS && other->target < q->inside->start &&
            other->target >= (before ? before->end : 0) && holds_data(program, other->target))
            return true;
    return false;
}

static uint64_t step_of(const struct uses *uses)
{
    return (uint64_t)MAX(uses->index.step, 1);
}

/* Whether the address is indexed upward from the first element of what can be an array of them.
 * A mask or a shift that lets the index run past that array was made for another. */
static bool indexes_first_element(const struct question *q)
{
    uint64_t step = step_of(q->uses), size = q->inside->end - q->inside->start;
    return q->uses->is_indexed && !q->uses->is_downward &&
           q->reference->target - q->inside->start < step && size >= 2 * step &&
           q->uses->index.limit <= (int64_t)(size + step);
}

/* Whether the address is the one use of a static constant, and shows no sign of being the end of
 * the object before: that has users, and they are elsewhere. */
static bool is_only_use(const struct question *q, const struct object *before)
{
    const struct users *users = &q->inference->users;
    const struct section *section = &q->program->image->sections.at[q->inside->section];
    return q->inside->is_static && q->inference->visibility.trusts_files &&
           section_is_constant(section) && !q->uses->comparison_count && !q->uses->is_downward &&
           !q->inference->has_offset_use[q->inside - q->program->objects.at] &&
           user_count(users, q->inside) == 1 && user_count(users, before) &&
           !is_user(users, q->reference, before);
}

static void at_start(const struct question *q)
{
    const struct object *before = object_at(q->program, q->inside->start - 1);
    q->found->reason = REASON_AT_BOUNDARY;
    add(q, q->inside);
    if (sees(q, before) && !is_only_use(q, before))
        add(q, before);
    q->found->may_stay = is_marked(q) || (!before && may_end_unnamed_data(q));
}

/* How far ahead an object may start for the address to be a biased base of it. */
static uint64_t reach_of(const struct uses *uses)
{
    if (!uses->is_indexed)
        return BIAS_WINDOW;
    return (uint64_t)MAX(BIAS_WINDOW * MIN(MAX(uses->index.step, 1), WIDEST_STEP),
                         uses->index.limit - 1);
}

/* With no index, the offset is one element, and so no more than the object's size. A long one
 * needs a sign: the index can span it, it is a character, or the object has no other use. */
static bool could_be_offset_from(const struct question *q, const struct object *object)
{
    uint64_t target = q->reference->target, size = object->end - object->start;
    uint64_t distance =
        target < object->start ? object->start - target : target - MIN(target, object->end);
    if (!q->uses->is_indexed)
        return distance <= size;
    uint64_t step = step_of(q->uses), elements = (distance + step - 1) / step;
    return size >= 2 * step &&
           (distance <= BIAS_WINDOW || (int64_t)distance < q->uses->index.limit ||
            elements == '0' || elements == 'A' || elements == 'a' ||
            !user_count(&q->inference->users, object));
}

static void add_neighbours(const struct question *q)
{
    const struct program *program = q->program;
    uint64_t target = q->reference->target, highest_start = target + reach_of(q->uses);
    bool looks_back = q->uses->is_downward || q->uses->comparison_count;
    uint64_t lowest_end = target - (looks_back ? MIN(target, BIAS_WINDOW) : 0);
    for (size_t i = objects_ending_below(program, lowest_end);
         i < program->objects.count && program->objects.at[i].start <= highest_start; i++) {
        const struct object *object = &program->objects.at[i];
        if (sees(q, object) && could_be_offset_from(q, object))
            add(q, object);
    }
    uint64_t orphan = addresses_next(&q->inference->users.orphans, target + 1);
    if (q->uses->is_indexed && orphan <= highest_start)
        add_place(q, orphan);
}

/* Adds any object that the index's range fits: one whose first element is where a range check
 * starts, or that ends where a mask or a shift stops. Returns whether a range check found one. */
static bool add_fitting_objects(const struct question *q)
{
    const struct index_shape *index = &q->uses->index;
    uint64_t first = q->reference->target + (uint64_t)index->floor;
    uint64_t end = q->reference->target + (uint64_t)index->limit;
    const struct object *object = object_at(q->program, end - 1);
    if (index->limit && sees(q, object) && object->end == end)
        add(q, object);
    object = object_at(q->program, first);
    if (!index->floor || !sees(q, object) || first - object->start >= (uint64_t)index->step)
        return false;
    add(q, object);
    return true;
}

/* A string literal starts after another's terminator, or is the tail of a longer one. */
static bool is_string(const struct question *q)
{
    const struct section *section = image_section_at(q->program->image, q->reference->target);
    if (!section || !section->bytes || section->flags & SHF_WRITE)
        return false;
    const uint8_t *at = section->bytes + (q->reference->target - section->address);
    size_t length = 0, room = section->address + section->size - q->reference->target;
    while (length < MIN(room, 4) &&
           ((at[length] >= ' ' && at[length] <= '~') || at[length] == '\n'))
        length++;
    return length == 4 || (length && length < room && !at[length]);
}

static void in_unnamed_data(const struct question *q)
{
    const struct object *before = object_at(q->program, q->reference->target - 1);
    q->found->may_stay = true;
    /* A string needs a user, so the only address of one is not the end of the object before. */
    if (before && is_string(q) && !q->uses->is_indexed && !q->uses->comparison_count &&
        has_one_use(&q->inference->users, q->reference->target))
        return;
    if (sees(q, before))
        add(q, before);
    if (q->uses->is_indexed &&
        starts_unnamed_table(&q->inference->users, q->reference->target, step_of(q->uses)))
        return;
    const uint8_t *first = image_bytes_at(q->program->image, q->reference->target, 1);
    bool may_be_padding = !first || !*first || before;
    /* The limit of a loop that runs downward lies one element before its array. */
    if (q->uses->is_indexed || q->uses->comparison_count || (may_be_padding && !is_string(q)))
        add_neighbours(q);
}

static void outside_data(const struct question *q)
{
    const struct program *program = q->program;
    uint64_t target = q->reference->target;
    const struct section *section = image_section_at(program->image, target);
    q->found->may_stay = true;
    if (section && section->flags & SHF_EXECINSTR) {
        /* Assembly keeps tables among its code, but not inside instructions. */
        size_t after = key_index_count_below(&program->insn_index, target + 1);
        if (!after || target >= insn_end(&program->insns.at[after - 1]) ||
            !insn_is_reached(program, (uint32_t)after - 1) || q->uses->jump_count)
            return;
    }
    if (!q->uses->is_indexed || is_marked(q)) {
        if (!section || !(section->flags & SHF_EXECINSTR))
            add_neighbours(q);
        return;
    }
    if (add_fitting_objects(q)) {
        q->found->may_stay = false;
        return;
    }
    q->found->reason = REASON_FAR_BASE;
    for (size_t i = objects_ending_below(program, target);
         i < program->objects.count && program->objects.at[i].start <= target + FAR_BASE_REACH; i++)
        if (sees(q, &program->objects.at[i]))
            add(q, &program->objects.at[i]);
}

/* The linker's records put the owner somewhere else than the address. */
static void outside_scope(const struct question *q)
{
    const struct program *program = q->program;
    const struct scope *scope = &q->reference->scope;
    const struct section *section = image_section_at(program->image, scope->start);
    q->found->may_stay = !section || !(section->flags & SHF_WRITE) || !q->inference->has_statics;
    if (scope->kind == SCOPE_OUTPUT_SECTION && !q->uses->is_indexed)
        add_neighbours(q);
    if (q->found->objects.count)
        return;
    for (size_t i = objects_ending_below(program, scope->start + 1);
         i < program->objects.count && program->objects.at[i].start < scope->end; i++)
        if (sees(q, &program->objects.at[i]))
            add(q, &program->objects.at[i]);
}

static void by_position(const struct question *q)
{
    const struct scope *scope = &q->reference->scope;
    uint64_t target = q->reference->target;
    q->found->reason = REASON_NEAR_OBJECTS;
    if (scope->kind != SCOPE_UNKNOWN && target == scope->end &&
        sees(q, object_at(q->program, target - 1))) {
        add(q, object_at(q->program, target - 1));
    } else if (scope->kind != SCOPE_UNKNOWN && (target < scope->start || target >= scope->end)) {
        outside_scope(q);
    } else if (q->inside && indexes_first_element(q)) {
        add(q, q->inside);
    } else if (q->inside && q->inside->start == target) {
        at_start(q);
        if (q->uses->is_indexed && !q->uses->is_downward)
            add_neighbours(q);
    } else if (q->inside) {
        add(q, q->inside);
        if (q->inside->pinned.reason != REASON_COMPILER_MADE)
            add_neighbours(q);
    } else if (!holds_data(q->program, target)) {
        outside_data(q);
    } else if (is_padding(q, target) && !is_marked(q)) {
        add_neighbours(q);
    } else {
        in_unnamed_data(q);
    }
    if (q->uses->is_indexed)
        add_fitting_objects(q);
}

void find_candidates(const struct inference *inference, const struct reference *reference,
                     const struct uses *uses, struct candidates *found)
{
    const struct program *program = inference->program;
    const struct question q = {
        inference, program, reference, uses, object_at(program, reference->target), found};
    found->objects.count = 0;
    found->may_stay = false;
    if (!by_accesses(&q) && !by_loop(&q))
        by_position(&q);
}
