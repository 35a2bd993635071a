/* A constant index outside its array, or a global that one source file declares larger than another
 * defines it. A compiler may also widen a load past a global's end by itself, but only to an
 * alignment that it knows of, and then it drops the bytes that it did not want. */
#include "layout/strays.h"

enum {
    FARTHEST_USE = 6 /* In instructions after the load. */
};

/* Without records, only a scalar that other source files can declare. Assembly may reach several
 * of its own at once, and so may code that counts from a section anchor. */
static uint32_t inferred_scalar(const struct program *program, const struct insn *insn, uint64_t at)
{
    const struct object *object = object_at(program->objects, at);
    return object && object->start == at && !object->is_static && !program->arch->anchor_reach &&
                   insn->size <= sizeof(uint64_t)
               ? object_number(program->objects, object)
               : NONE;
}

/* Whether the link shows that a global is aligned for a load only by chance. */
static bool is_aligned_by_chance(const struct program *program, const struct object *object,
                                 uint64_t size)
{
    const struct link_evidence *link = program->input->link;
    size_t after = link ? COUNT_BELOW(&link->alignments, start, object->start + 1) : 0;
    return after && link->alignments.at[after - 1].end >= object->end &&
           link->alignments.at[after - 1].align < size;
}

/* Whether all the bytes of a load decide a comparison. */
static bool is_compared_whole(const struct program *program, uint32_t index)
{
    const struct code *code = program->code;
    const struct block *block = &code->blocks.at[block_of(code, index)];
    const struct insn *load = INSN(code, index);
    const regset result = register_bit(load->result);
    uint32_t use = index;
    if (load->operation == OP_LOAD || (load->operation == OP_NUMBER && !(load->reads & result))) {
        const uint32_t end = MIN(block->first + block->count, index + 1 + FARTHEST_USE);
        for (use++; use < end && !((SHAPE(code, use)->reads | SHAPE(code, use)->changes) & result);)
            use++;
        if (use == end || SHAPE(code, use)->access)
            return false;
    }
    return program->arch->compared_size &&
           program->arch->compared_size(insn_bytes(code, INSN(code, use))) >= load->size;
}

static bool may_be_widened(const struct program *program, uint32_t index, uint64_t at,
                           const struct object *object)
{
    const struct insn *insn = INSN(program->code, index);
    /* One instruction may load several words, each aligned only for itself. */
    const uint64_t piece = program->arch->anchor_reach ? MIN(insn->size, at & -at) : insn->size;
    return insn->access == ACCESS_READ && at + insn->size - piece < object->end &&
           at + piece > object->start && !(at % piece) &&
           !is_aligned_by_chance(program, object, piece) && !is_compared_whole(program, index);
}

struct finder {
    struct context *ctx;
    const struct plan *plan;
    const struct protection_options *options;
    stray_vec strays;
};

static void judge(struct finder *finder, uint32_t index, uint32_t number, int32_t offset)
{
    const struct program *program = finder->plan->program;
    const struct reference *reference = &program->references->at[number];
    const struct insn *insn = INSN(program->code, index);
    const uint64_t at = reference->target + (uint64_t)(int64_t)offset;
    const uint32_t proven = proven_owner(program, reference);
    const uint32_t meant =
        proven == NONE && finder->options->infers ? inferred_scalar(program, insn, at) : proven;
    if (meant == NONE || !at || !insn->size || insn->traits & TRAIT_UNCHECKABLE)
        return;
    const struct object *object = &program->objects->at[meant];
    if (!range_fits(at - object->start, insn->size, object->end - object->start) &&
        may_be_defended(finder->plan, object) &&
        function_is_checked(program, function_of(program->code, index)) &&
        (finder->options->has_strict_loads || !may_be_widened(program, index, at, object)))
        PUSH(finder->ctx, &finder->strays, (struct stray){index, number, meant, proven != NONE});
}

static int by_insn(const void *left, const void *right)
{
    return ORDER(((const struct stray *)left)->insn, ((const struct stray *)right)->insn);
}

stray_vec find_strays(struct context *ctx, const struct plan *plan,
                      const struct provenance *provenance, const struct protection_options *options)
{
    const reference_vec *references = plan->program->references;
    struct finder finder = {ctx, plan, options, {0}};
    if (!options->has_checks)
        return finder.strays;
    for (uint32_t i = 0; i < references->count; i++)
        if (references->at[i].kind == REFERENCE_ACCESS)
            judge(&finder, references->at[i].insn, i, 0);
    EACH(const struct derived_access, access, &provenance->accesses)
        if (!access->step)
            judge(&finder, access->insn, access->reference, access->offset);
    SORT(&finder.strays, by_insn);
    return finder.strays;
}
