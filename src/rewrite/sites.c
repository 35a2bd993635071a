#include "rewrite/sites.h"

#include "analyze/routines.h"
#include "rewrite/batches.h"
#include "rewrite/facts.h"
#include "runtime/abi.h"

/* How many instructions a check may stand before its access. */
enum {
    HOIST_LIMIT = 24
};
_Static_assert(HOIST_LIMIT < BATCH_LIMIT, "the checks that can meet at one place fit a batch");

struct chooser {
    const struct program *program;
    const struct rewrite_options *options;
    enum shadow_kind shadow;
    struct context *scratch;
    bool *is_wanted;
    const struct leeway *leeway; /* By the head of a family. */
    const struct facts *facts;   /* By block. */
    VEC(regset) live;            /* Before each instruction of the block in hand. */
    site_vec sites;              /* Of the part in hand. */
    site_vec *result;
};

static bool wants_check(const struct chooser *chooser, const struct insn *insn, bool runs_downward)
{
    unsigned kinds =
        chooser->options->checks == CHECKS_ALL ? ACCESS_READ | ACCESS_WRITE : ACCESS_WRITE;
    return insn->access & kinds && !(insn->traits & (TRAIT_UNCHECKABLE | TRAIT_NO_INSERT)) &&
           !(insn->traits & TRAIT_BLOCK && runs_downward) &&
           insn->base != chooser->program->arch->abi.stack_pointer;
}

/* A switch reads its table's twin, which has no redzone to run into. */
static void spare_table_loads(struct chooser *chooser)
{
    const struct program *program = chooser->program;
    EACH(const struct block, block, &program->blocks) {
        if (block->count < 3 || !block_jumps_by_table(program, block))
            continue;
        const struct insn *jump = &program->insns.at[block->first + block->count - 1];
        const struct insn *sum = jump - 1, *load = jump - 2;
        if (sum->operation == OP_LINEAR && sum->result == jump->source &&
            load->operation == OP_LOAD && load->result == sum->base && load->base == sum->index)
            chooser->is_wanted[load - program->insns.at] = false;
    }
}

static void find_wanted(void *argument, size_t part, struct buffer *out)
{
    (void)out;
    const struct chooser *chooser = argument;
    const struct program *program = chooser->program;
    EACH_IN_PART(function, program, part) {
        const struct insn *insns = &program->insns.at[function->first];
        bool runs_downward = false;
        for (uint32_t i = 0; i < function->count; i++)
            runs_downward |= (insns[i].traits & TRAIT_DOWNWARD) != 0;
        for (uint32_t i = 0; i < function->count && !function->unchecked.reason; i++)
            chooser->is_wanted[function->first + i] =
                wants_check(chooser, &insns[i], runs_downward) &&
                (insns[i].base != NO_REGISTER || insns[i].index != NO_REGISTER);
    }
}

/* An access at a fixed address is wrong only if the linker's records put it outside its owner. */
static void judge_fixed_accesses(struct chooser *chooser, const struct plan *plan)
{
    const struct program *program = chooser->program;
    EACH(const struct reference, reference, &program->references) {
        if (reference->kind != REFERENCE_ACCESS || reference->owner == NONE ||
            plan->group_of[reference->owner] == NONE)
            continue;
        const struct group *group = &plan->groups.at[plan->group_of[reference->owner]];
        const struct insn *insn = &program->insns.at[reference->insn];
        chooser->is_wanted[reference->insn] =
            !range_fits(reference->target - group_start(plan, group), insn->size,
                        group_end(plan, group) - group_start(plan, group)) &&
            wants_check(chooser, insn, false) &&
            !function_of(program, reference->insn)->unchecked.reason;
    }
}

/* Moves a check up over one instruction, if it can still form its address there. It never crosses
 * a change of frame, since its stub unwinds as its access does. */
static bool hoist(const struct chooser *chooser, const struct block *block, struct site *site)
{
    const struct program *program = chooser->program;
    const struct abi *abi = &program->arch->abi;
    if (site->before == block->first || site->access - site->before == HOIST_LIMIT)
        return false;
    const struct insn *access = &program->insns.at[site->access];
    const struct insn *insn = &program->insns.at[site->before - 1];
    if (insn->traits & TRAIT_NO_INSERT ||
        (insn->reads & abi->scratch) == abi->scratch /* A system call. */ ||
        insn->changes & register_bit(abi->stack_pointer) ||
        (insn->changes & register_bit(abi->frame_pointer) &&
         insn->reads & register_bit(abi->stack_pointer)))
        return false;
    if (insn->changes & (register_bit(access->base) | register_bit(access->index))) {
        int factor =
            (access->base == insn->result) + (access->index == insn->result ? access->scale : 0);
        int64_t moved = site->displacement + (int64_t)insn->displacement * factor;
        if (!insn_is_step(insn) || moved != (int16_t)moved ||
            (access->traits & TRAIT_NARROW_INDEX && access->index == insn->result))
            return false;
        site->displacement = (int32_t)moved;
    }
    site->live = chooser->live.at[--site->before - block->first];
    return true;
}

/* Live flags cost a call to the runtime, and a lack of dead registers a spill. */
static unsigned cost_of(const struct abi *abi, regset live)
{
    return (live & abi->flags ? 2U : 0U) + !(~live & abi->scratch);
}

/* Whether two checks that stand at one place differ only in their displacements. */
static bool are_alike(const struct program *program, const struct site *one,
                      const struct site *other)
{
    const struct insn *a = &program->insns.at[one->access], *b = &program->insns.at[other->access];
    int64_t distance = (int64_t)other->displacement - one->displacement;
    return one->before == other->before && !one->routine && !other->routine && a->base == b->base &&
           a->index == b->index && a->scale == b->scale &&
           !((a->traits | b->traits) & (TRAIT_PC_RELATIVE | TRAIT_NARROW_INDEX)) &&
           distance == (int16_t)distance;
}

static void insert(struct chooser *chooser, size_t at, struct site site)
{
    site_vec *sites = &chooser->sites;
    PUSH(chooser->scratch, sites, site);
    memmove(sites->at + at + 1, sites->at + at, (sites->count - 1 - at) * sizeof site);
    sites->at[at] = site;
}

static void place(struct chooser *chooser, const struct block *block, struct site site)
{
    const struct abi *abi = &chooser->program->arch->abi;
    const site_vec *sites = &chooser->sites;
    struct site best = site;
    size_t next = sites->count, best_at = next; /* The first site that stands after this one. */
    while (!site.routine && !chooser->options->unoptimized && hoist(chooser, block, &site)) {
        while (next && sites->at[next - 1].before > site.before)
            next--;
        for (size_t i = next; i-- && sites->at[i].before == site.before;) {
            if (cost_of(abi, site.live) <= cost_of(abi, best.live) &&
                are_alike(chooser->program, &sites->at[i], &site)) {
                insert(chooser, i + 1, site);
                return;
            }
        }
        if (cost_of(abi, site.live) < cost_of(abi, best.live)) {
            best = site;
            best_at = next;
        }
    }
    insert(chooser, best_at, best);
}

static void arrange_batches(struct chooser *chooser, size_t first)
{
    const struct program *program = chooser->program;
    struct site *sites = chooser->sites.at;
    bool is_fixed = chooser->shadow == SHADOW_FIXED;
    for (size_t end; first < chooser->sites.count; first = end) {
        for (end = first + 1;
             end < chooser->sites.count && are_alike(program, &sites[first], &sites[end]);)
            end++;
        batch_arrange(program, &sites[first], end - first, program->arch->chains_stubs,
                      is_fixed && !cost_of(&program->arch->abi, sites[first].live));
    }
}

static void choose_in_block(struct chooser *chooser, const struct block *block, struct facts facts)
{
    const struct program *program = chooser->program;
    size_t first_site = chooser->sites.count;
    chooser->live.count = 0;
    RESERVE(chooser->scratch, &chooser->live, block->count);
    regset live = block->live_out;
    const struct leeway *leeway = &chooser->leeway[program->functions.at[block->function].family];
    for (uint32_t i = block->count; i--;) {
        live = live_before(&program->insns.at[block->first + i], live);
        chooser->live.at[i] = live | leeway->reserved;
    }

    for (uint32_t i = block->first; i < block->first + block->count; i++) {
        const struct insn *insn = &program->insns.at[i];
        enum routine routine = !(insn->traits & TRAIT_BLOCK) ? ROUTINE_NONE
                               : insn->source == NO_REGISTER ? ROUTINE_BLOCK_FILL
                                                             : ROUTINE_BLOCK_COPY;
        if (chooser->options->unoptimized)
            facts.count = 0;
        struct site site = {i,
                            i,
                            insn->displacement,
                            chooser->live.at[i - block->first],
                            (uint8_t)routine,
                            .has_free_slot = leeway->has_free_slot};
        if (chooser->is_wanted[i] && !facts_cover(&facts, insn))
            place(chooser, block, site);
        /* Only ASan's library checks the ranges given to the C library by itself. */
        site.displacement = 0;
        site.routine = chooser->shadow == SHADOW_WINDOW
                           ? routine_called(program, insn, chooser->options->checks != CHECKS_ALL)
                           : ROUTINE_NONE;
        if (site.routine)
            place(chooser, block, site);
        facts_step(&facts, &program->arch->abi, insn, chooser->is_wanted[i]);
    }
    arrange_batches(chooser, first_site);
}

/* Works in a copy of the chooser, with memory of its own. */
static void choose_in_part(void *argument, size_t part, struct buffer *out)
{
    struct chooser chooser = *(const struct chooser *)argument;
    const struct program *program = chooser.program;
    chooser.scratch = context_child(out->ctx);
    EACH_IN_PART(function, program, part) {
        if (!function->count || function->unchecked.reason)
            continue;
        for (uint32_t i = program->block_of[function->first];
             i <= program->block_of[function->first + function->count - 1]; i++)
            if (program->blocks.at[i].is_reached)
                choose_in_block(&chooser, &program->blocks.at[i], chooser.facts[i]);
    }
    buffer_append(out, chooser.sites.at, chooser.sites.count * sizeof(struct site));
    context_free(chooser.scratch);
}

static void collect_part(void *argument, size_t part, const struct buffer *out)
{
    (void)part;
    struct chooser *chooser = argument;
    COLLECT(chooser->program->ctx, chooser->result, out);
}

site_vec choose_sites(const struct plan *plan, const struct leeway *leeway,
                      const struct rewrite_options *options, enum shadow_kind shadow)
{
    const struct program *program = plan->program;
    struct context *scratch = context_child(program->ctx);
    site_vec result = {0};
    struct chooser chooser = {
        program,          options,
        shadow,           .is_wanted = NEW(scratch, bool, program->insns.count),
        .leeway = leeway, .result = &result};
    for_each_part(program, (struct parallel_work){"finding accesses", .produce = find_wanted,
                                                  .argument = &chooser});
    judge_fixed_accesses(&chooser, plan);
    if (!options->unoptimized)
        spare_table_loads(&chooser);
    chooser.facts = facts_find(scratch, program, chooser.is_wanted);
    for_each_part(program, (struct parallel_work){"placing checks", .produce = choose_in_part,
                                                  .collect = collect_part, .argument = &chooser});
    context_free(scratch);
    return result;
}
