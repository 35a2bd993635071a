/* Section anchors. Where an address takes two instructions, gcc takes one address in an input
 * section and reaches that section's other objects by offsets, which no relocation records; clang
 * does the same with merged globals. So an input section whose address code takes moves whole.
 *
 * A link's evidence gives the input sections exactly. Without it the mapping symbols do, since
 * assemblers put one at the start of most; where one is missing, two sections count as one. */
#include "analyze/parts.h"
#include "analyze/passes.h"

struct stretch {
    uint64_t start, end;
};

struct anchors {
    struct program *program;
    struct context *scratch;
    address_vec starts;        /* Of the input sections. */
    VEC(struct stretch) large; /* Those with more than one anchor. */
    VEC(struct stretch) literals;
    struct memo {
        struct stretch stretch;
        struct bond bond;
    } * memos;            /* By a stretch's first object. */
    uint32_t *settled_to; /* By first object, joined and then pinned: past the last one so far. */
};

static uint64_t extent_of(const struct program *program, const struct reference *reference)
{
    if (reference->kind == REFERENCE_ACCESS)
        return program->insns.at[reference->insn].size;
    const struct section *section = image_section_at(program->image, reference->target);
    if (!section || !section->bytes || section->flags & SHF_WRITE)
        return 0;
    uint64_t offset = reference->target - section->address;
    return strnlen((const char *)section->bytes + offset, section->size - offset);
}

static int by_start(const void *left, const void *right)
{
    return ORDER(((const struct stretch *)left)->start, ((const struct stretch *)right)->start);
}

/* Linkers merge strings and constants into sections of their own, which often lose their marks.
 * Each of those has a reference to itself. */
static void find_literals(struct anchors *anchors)
{
    const struct program *program = anchors->program;
    EACH(const struct reference, reference, &program->references)
        if (reference->owner == NONE && !object_at(program, reference->target))
            PUSH(anchors->scratch, &anchors->literals,
                 (struct stretch){reference->target,
                                  reference->target + extent_of(program, reference)});
    SORT(&anchors->literals, by_start);
}

/* Whether bytes between objects hold something that only an anchor could reach. */
static bool hides_data(const struct anchors *anchors, uint64_t start, uint64_t end)
{
    const struct program *program = anchors->program;
    const uint8_t *bytes = image_bytes_at(program->image, start, end - start);
    size_t next = COUNT_BELOW(&anchors->literals, start, start);
    for (uint64_t at = start, covered = 0; bytes && at < end; at++) {
        for (; next < anchors->literals.count && anchors->literals.at[next].start <= at; next++)
            covered = MAX(covered, anchors->literals.at[next].end);
        if (bytes[at - start] && at >= covered)
            return true;
    }
    return COUNT_BELOW(&program->references, site, start) !=
           COUNT_BELOW(&program->references, site, end);
}

/* In a section that needs no alignment, GNU as marks the first run of zeros and not the start. */
static bool may_be_mid_section(const struct anchors *anchors, const struct symbol *mark)
{
    const struct program *program = anchors->program;
    const struct object *before = object_at(program, mark->value - 1);
    const uint8_t *first = image_bytes_at(program->image, mark->value, 1);
    if (!before || before->end > mark->value)
        return before != NULL;
    return first && !*first && (!before->file || before->file == mark->file) &&
           addresses_next(&program->data_marks, before->start) != before->start;
}

static struct stretch stretch_at(const struct anchors *anchors, uint64_t address)
{
    const struct section *section = image_section_at(anchors->program->image, address);
    if (!section)
        return (struct stretch){0};
    const address_vec *starts = &anchors->starts;
    size_t after = vec_count_below(starts->at, starts->count, sizeof *starts->at, address + 1);
    return (struct stretch){
        MAX(section->address, after ? starts->at[after - 1] : 0),
        MIN(section->address + section->size, addresses_next(starts, address + 1))};
}

static void find_stretches(struct anchors *anchors)
{
    const struct program *program = anchors->program;
    const struct split_addressing *split = program->arch->split;
    EACH(const struct symbol, symbol, &program->image->symbols)
        if (symbol_in_section(symbol) && split->mapping_of(symbol->name) == MAPPING_DATA &&
            section_occupies_memory(&program->image->sections.at[symbol->section]) &&
            !may_be_mid_section(anchors, symbol))
            PUSH(anchors->scratch, &anchors->starts, symbol->value);
    addresses_sort(&anchors->starts);
    EACH(const uint64_t, start, &anchors->starts) {
        struct stretch stretch = stretch_at(anchors, *start);
        if (stretch.end - stretch.start > split->anchor_step - BIAS_WINDOW)
            PUSH(anchors->scratch, &anchors->large, stretch);
    }
}

/* Unnamed data in the same section, such as a local array's initial value, cannot move. */
static struct bond bond_of(const struct anchors *anchors, struct stretch stretch)
{
    const struct program *program = anchors->program;
    size_t first = objects_ending_below(program, stretch.start + 1);
    if (first == program->objects.count || program->objects.at[first].start >= stretch.end)
        return EMPTY_BOND;
    struct memo *memo = &anchors->memos[first];
    if (memo->stretch.start == stretch.start && memo->stretch.end == stretch.end)
        return memo->bond;
    *memo = (struct memo){stretch, EMPTY_BOND};
    uint64_t at = stretch.start;
    for (size_t i = first; i < program->objects.count && program->objects.at[i].start < stretch.end;
         i++) {
        const struct object *object = &program->objects.at[i];
        bond_add(&memo->bond, (uint32_t)i);
        memo->bond.has_fixed_member |= at < object->start && hides_data(anchors, at, object->start);
        at = object->end;
    }
    memo->bond.has_fixed_member |= at < stretch.end && hides_data(anchors, at, stretch.end);
    return memo->bond;
}

static bool is_anchor_of(const struct anchors *anchors, struct stretch stretch, uint64_t address)
{
    return (address - stretch.start) % anchors->program->arch->split->anchor_step == 0;
}

static bool is_in_scope_of(const struct part *part, struct stretch stretch)
{
    return stretch.start < part->scope.end && stretch.end > part->scope.start;
}

static void merge(struct bond *bond, struct bond more)
{
    if (more.first == NONE)
        return;
    bond_add(bond, more.first);
    bond_add(bond, more.last);
    bond->has_fixed_member |= more.has_fixed_member;
}

/* A later anchor may lie a little past the end of its section. */
static void add_overhanging(const struct anchors *anchors, struct bond *bond, uint64_t address)
{
    size_t after = COUNT_BELOW(&anchors->large, end, address + 1);
    const struct stretch *before = after ? &anchors->large.at[after - 1] : NULL;
    if (before && address - before->end < BIAS_WINDOW && is_anchor_of(anchors, *before, address))
        merge(bond, bond_of(anchors, *before));
}

/* Inference gives the first of the objects that an address may mean, and has joined the rest. */
static struct bond bond_of_owned(const struct anchors *anchors, const struct part *part,
                                 uint32_t owner)
{
    const struct object *object = &anchors->program->objects.at[owner];
    struct bond bond = bond_of(anchors, stretch_at(anchors, object->start));
    for (; object->joined.reason && object->joined.reason != REASON_ANCHOR; object++)
        merge(&bond, bond_of(anchors, stretch_at(anchors, object[1].start)));
    struct stretch here = stretch_at(anchors, part->target);
    struct bond more = bond_of(anchors, here);
    if (is_in_scope_of(part, here) && is_anchor_of(anchors, here, part->target) &&
        more.first != more.last)
        merge(&bond, more);
    return bond;
}

/* The objects that may be reached from an address which is known to mean no global. */
static struct bond bond_of_unowned(const struct anchors *anchors, const struct part *part)
{
    struct stretch here = stretch_at(anchors, part->target);
    if (!is_in_scope_of(part, here))
        return EMPTY_BOND;
    struct bond bond = bond_of(anchors, here);
    bool is_literal = !bond.has_fixed_member && !object_at(anchors->program, part->target) &&
                      !is_anchor_of(anchors, here, part->target);
    return is_literal ? EMPTY_BOND : bond;
}

static void bind_section(const struct anchors *anchors, const struct part *part)
{
    struct program *program = anchors->program;
    const struct reference *reference = reference_of_part(program, part);
    uint32_t owner = reference ? reference->owner : NONE;
    if (reference && reference->kind == REFERENCE_ACCESS)
        return;
    struct bond bond;
    if (part->scope.kind == SCOPE_INPUT_SECTION) {
        bond = bond_of(anchors, (struct stretch){part->scope.start, part->scope.end});
    } else {
        bond = owner == NONE ? bond_of_unowned(anchors, part) : bond_of_owned(anchors, part, owner);
        add_overhanging(anchors, &bond, part->target);
    }
    bond_add(&bond, owner);
    if (bond.first == NONE)
        return;
    uint32_t *settled = &anchors->settled_to[2 * (size_t)bond.first + bond.has_fixed_member];
    if (*settled <= bond.last)
        bond_settle(program, bond, REASON_ANCHOR,
                    reference ? REASON_ANCHOR_PINNED : REASON_UNREACHED_BYTES, part->site);
    *settled = MAX(*settled, bond.last + 1);
}

void bind_anchored_objects(struct program *program)
{
    if (!program->address_parts.count)
        return;
    struct context *scratch = context_child(program->ctx);
    struct anchors anchors = {program, scratch,
                              .memos = NEW(scratch, struct memo, program->objects.count),
                              .settled_to = NEW(scratch, uint32_t, 2 * program->objects.count)};
    find_stretches(&anchors);
    find_literals(&anchors);
    EACH(const struct part, part, &program->address_parts)
        if (!part->is_high && part->scope.kind != SCOPE_SYMBOL)
            bind_section(&anchors, part);
    context_free(scratch);
}
