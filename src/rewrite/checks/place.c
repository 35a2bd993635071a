#include "rewrite/checks/place.h"

#include "analyze/known/libc.h"
#include "rewrite/checks/coalesce.h"
#include "rewrite/checks/loops.h"
#include "rewrite/checks/needs.h"
#include "rewrite/checks/screens.h"
#include "runtime/abi.h"

/* How many instructions a check may stand before its access. */
enum {
    HOIST_LIMIT = 24
};
_Static_assert(HOIST_LIMIT < BATCH_LIMIT, "the checks that can meet at one place fit a batch");

struct waiting_root {
    uint32_t before, number;
};

struct chooser {
    const struct program *program;
    const struct patched_operands *operands;
    const struct rewrite_options *options;
    const struct bounds *bounds;
    const struct check_setup *setup;
    struct screener screener;
    struct context *scratch;
    const uint8_t *needs; /* By instruction: enum need. */
    VEC(regset) live;     /* Before each instruction of the block in hand. */
    site_vec sites;       /* Of the shard in hand. */
    size_t first_site;    /* Of the block in hand... */
    bool has_result;      /* ...and whether that starts by checking what a call has read. */
    uint8_t called;       /* The routine that its last instruction is checked as. */
    size_t next_root, next_access; /* In `bounds`: the first that are not yet passed. */
    VEC(struct waiting_root) waiting;
    uint32_t floor; /* No bounds check may stand above this instruction, where a root is read. */
    struct context *ctx; /* Of the result. */
    site_vec *result;
};

/* Moves a check up over one instruction, if it can still form its address there. It never crosses
 * a change of frame, since its stub unwinds as its access does. */
static bool hoist(const struct chooser *chooser, const struct block *block, struct site *site)
{
    const struct program *program = chooser->program;
    const struct abi *abi = &program->arch->abi;
    if (site->before == block->first || site->access - site->before == HOIST_LIMIT ||
        (site->bounds != NONE && site->before <= chooser->floor))
        return false;
    const struct insn *access = SHAPE(program->code, site->access);
    const struct insn *insn = SHAPE(program->code, site->before - 1);
    if (insn->traits & TRAIT_NO_INSERT ||
        (insn->reads & abi->scratch) == abi->scratch /* A system call. */ ||
        insn->changes & register_bit(abi->stack_pointer) ||
        (insn->changes & register_bit(abi->frame_pointer) &&
         insn->reads & register_bit(abi->stack_pointer)))
        return false;
    if (insn->changes & (register_bit(access->base) | register_bit(access->index))) {
        int factor =
            (access->base == insn->result) + (access->index == insn->result ? access->scale : 0);
        int64_t moved =
            site->displacement +
            (int64_t)PATCHED(chooser->operands, site->before - 1)->displacement * factor;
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
    const struct insn *a = SHAPE(program->code, one->access),
                      *b = SHAPE(program->code, other->access);
    int64_t distance = (int64_t)other->displacement - one->displacement;
    return one->before == other->before && one->is_skipped == other->is_skipped &&
           one->is_gated == other->is_gated && !one->routine && !other->routine &&
           one->bounds == NONE && other->bounds == NONE && a->base == b->base &&
           a->index == b->index && a->scale == b->scale &&
           !((a->traits | b->traits) & (TRAIT_PC_RELATIVE | TRAIT_NARROW_INDEX)) &&
           distance == (int16_t)distance;
}

static inline void insert(struct chooser *chooser, size_t at, const struct site *site)
{
    site_vec *sites = &chooser->sites;
    RESERVE(chooser->scratch, sites, 1);
    if (at < sites->count++)
        memmove(sites->at + at + 1, sites->at + at, (sites->count - 1 - at) * sizeof *site);
    sites->at[at] = *site;
}

/* Where a site can join others that stand at its place, before the site `next`; or SIZE_MAX. */
static size_t place_among_kin(const struct chooser *chooser, const struct site *site, size_t next)
{
    const struct site *sites = chooser->sites.at;
    for (size_t i = next; i-- && sites[i].before == site->before;) {
        if (site_root(chooser->bounds, &sites[i]) && site->bounds != NONE)
            break; /* It may be this site's own. */
        if (are_alike(chooser->program, &sites[i], site) ||
            (chooser->setup->has_screens && may_share_screen(&chooser->screener, &sites[i], site)))
            return i + 1;
    }
    return SIZE_MAX;
}

static void place(struct chooser *chooser, const struct block *block, const struct site *given)
{
    const struct abi *abi = &chooser->program->arch->abi;
    const site_vec *sites = &chooser->sites;
    const bool may_join = given->bounds == NONE || chooser->setup->has_screens;
    struct site site = *given, best = *given;
    size_t next = sites->count, best_at = next; /* The first site that stands after this one. */
    while (!site.routine && !chooser->options->unoptimized &&
           (cost_of(abi, best.live) || (may_join && next > chooser->first_site)) &&
           hoist(chooser, block, &site)) {
        while (next && sites->at[next - 1].before > site.before)
            next--;
        const size_t among = cost_of(abi, site.live) <= cost_of(abi, best.live)
                                 ? place_among_kin(chooser, &site, next)
                                 : SIZE_MAX;
        if (among != SIZE_MAX) {
            insert(chooser, among, &site);
            return;
        }
        if (cost_of(abi, site.live) < cost_of(abi, best.live)) {
            best = site;
            best_at = next;
        }
    }
    insert(chooser, best_at, &best);
}

static void arrange_batches(struct chooser *chooser, size_t first)
{
    const struct program *program = chooser->program;
    struct site *sites = chooser->sites.at;
    bool is_fixed = chooser->setup->shadow == SHADOW_FIXED;
    for (size_t end; first < chooser->sites.count; first = end) {
        for (end = first + 1;
             end < chooser->sites.count && are_alike(program, &sites[first], &sites[end]);)
            end++;
        batch_arrange(program, &sites[first], end - first, program->arch->chains_stubs,
                      is_fixed && !cost_of(&program->arch->abi, sites[first].live));
    }
}

/* Where a root's check costs least: it may wait until its register is first read or changed. */
static uint32_t cheapest_place(const struct chooser *chooser, const struct block *block,
                               const struct pointer_root *root)
{
    const struct program *program = chooser->program;
    const struct abi *abi = &program->arch->abi;
    const regset *live = chooser->live.at;
    const regset frame = register_bit(abi->stack_pointer) | register_bit(abi->frame_pointer);
    uint32_t best = (uint32_t)root->before;
    for (uint32_t i = best;
         !root->is_in_memory && !(root->is_skipped_by_jumps && block->is_target) &&
         cost_of(abi, live[best - block->first]) && i + 1 < block->first + block->count;
         i++) {
        const struct insn *insn = INSN(program->code, i);
        if ((insn->reads | insn->changes) & register_bit(root->base) || insn->changes & frame ||
            SHAPE(program->code, i + 1)->traits & TRAIT_NO_INSERT)
            break;
        if (cost_of(abi, live[i + 1 - block->first]) < cost_of(abi, live[best - block->first]))
            best = i + 1;
    }
    return best;
}

/* Adds the roots that are due before an instruction. */
static void place_roots(struct chooser *chooser, const struct block *block, struct site site)
{
    const struct bounds *bounds = chooser->bounds;
    for (; chooser->next_root < bounds->roots.count &&
           bounds->roots.at[chooser->next_root].before == site.before;
         chooser->next_root++)
        PUSH(chooser->scratch, &chooser->waiting,
             (struct waiting_root){
                 cheapest_place(chooser, block, &bounds->roots.at[chooser->next_root]),
                 (uint32_t)chooser->next_root});
    size_t kept = 0;
    EACH(const struct waiting_root, root, &chooser->waiting) {
        if (root->before != site.before) {
            chooser->waiting.at[kept++] = *root;
            continue;
        }
        site.bounds = root->number;
        site.routine = ROUTINE_NONE;
        site.is_skipped = bounds->roots.at[root->number].is_skipped_by_jumps &&
                          bounds->roots.at[root->number].before == site.before;
        insert(chooser, chooser->sites.count, &site);
        chooser->floor = site.before;
    }
    chooser->waiting.count = kept;
}

/* Puts a check at the very start of its block, before the place that jumps arrive at. */
static bool place_before_jumps(struct chooser *chooser, const struct block *block, struct site site)
{
    while (hoist(chooser, block, &site))
        continue;
    if (site.before != block->first || site.live & chooser->program->arch->abi.flags)
        return false;
    size_t at = chooser->first_site;
    while (at < chooser->sites.count && chooser->sites.at[at].is_skipped)
        at++;
    site.is_skipped = true;
    insert(chooser, at, &site);
    return true;
}

/* The bounds of a reference stand in for the shadow test. Those of a pointer come before it,
 * since a wide access may also reach the redzone of the next global, which it does not mean. */
static void place_access(struct chooser *chooser, const struct block *block,
                         const struct site *site)
{
    const struct bounds *bounds = chooser->bounds;
    size_t i = chooser->next_access;
    while (i < bounds->accesses.count && bounds->accesses.at[i].insn < site->access)
        i++;
    chooser->next_access = i;
    if (i < bounds->accesses.count && bounds->accesses.at[i].insn == site->access) {
        struct site bounded = *site;
        bounded.bounds = (uint32_t)(bounds->roots.count + i);
        place(chooser, block, &bounded);
        if (bounds->checks.at[bounded.bounds].kind != BOUNDS_POINTER)
            return;
    } else if (chooser->needs[site->access] == NEED_ON_FALLING_IN && !chooser->has_result &&
               place_before_jumps(chooser, block, *site)) {
        return;
    }
    place(chooser, block, site);
}

/* The routine that an instruction's call is checked as, if any. ASan's library checks most ranges
 * given to the C library, but knows of no bounds. */
static uint8_t checked_routine(const struct chooser *chooser, uint32_t index)
{
    const struct program *program = chooser->program;
    uint8_t routine =
        routine_called(program->code, program->unchecked, PATCHED(chooser->operands, index),
                       chooser->options->checks != CHECKS_ALL);
    if (routine && addresses_next(&chooser->bounds->thread_calls, index) == index)
        routine |= ROUTINE_THREAD_LOCAL;
    const bool is_needed = chooser->setup->shadow == SHADOW_WINDOW ||
                           chooser->setup->has_pointer_bounds ||
                           (chooser->setup->has_texts && ROUTINE_READS_BLOCK(routine)) ||
                           routine & (ROUTINE_UNWRAPPED | ROUTINE_THREAD_LOCAL);
    return is_needed && !insn_is_exempt(program, index) ? routine : ROUTINE_NONE;
}

/* Whether a check can follow the call that ends a block. */
static bool can_check_result(const struct code *code, const struct block *block)
{
    const struct function *function = &code->functions.at[block->function];
    const uint32_t call = block_last(block);
    return call + 1 < function->first + function->count && insn_is_call(SHAPE(code, call)) &&
           insn_end(INSN(code, call)) == insn_address(code, call + 1) &&
           !(SHAPE(code, call + 1)->traits & TRAIT_NO_INSERT);
}

static void place_call(struct chooser *chooser, const struct block *block, struct site site,
                       uint8_t routine)
{
    site.displacement = 0;
    site.routine = routine;
    place(chooser, block, &site);
}

static void find_live(struct chooser *chooser, const struct block *block, regset reserved)
{
    const struct program *program = chooser->program;
    chooser->live.count = 0;
    RESERVE(chooser->scratch, &chooser->live, block->count);
    regset live = live_after_block(program, block);
    for (uint32_t i = block->count; i--;) {
        live = live_before(SHAPE(program->code, block->first + i), live);
        chooser->live.at[i] = live | reserved;
    }
}

/* The first instruction from `index` on before which a root appears, or is waiting to be read. */
static uint64_t next_root_place(struct chooser *chooser, uint32_t index)
{
    const struct bounds *bounds = chooser->bounds;
    while (chooser->next_root < bounds->roots.count &&
           bounds->roots.at[chooser->next_root].before < index)
        chooser->next_root++;
    return chooser->waiting.count                     ? index
           : chooser->next_root < bounds->roots.count ? bounds->roots.at[chooser->next_root].before
                                                      : UINT64_MAX;
}

static void place_before(struct chooser *chooser, const struct block *block, uint32_t index,
                         bool has_free_slot)
{
    const struct insn *insn = PATCHED(chooser->operands, index);
    const bool has_result = index == block->first && chooser->has_result;
    const enum routine routine = !(insn->traits & TRAIT_BLOCK) ? ROUTINE_NONE
                                 : insn->source == NO_REGISTER ? ROUTINE_BLOCK_FILL
                                                               : ROUTINE_BLOCK_COPY;
    const struct site site = {index,
                              index,
                              insn->displacement,
                              chooser->live.at[index - block->first] |
                                  (has_result ? chooser->program->arch->abi.results : 0),
                              (uint8_t)routine,
                              .has_free_slot = has_free_slot,
                              .bounds = NONE};
    if (next_root_place(chooser, index) == index)
        place_roots(chooser, block, site);
    if (has_result)
        place_call(chooser, block, site, ROUTINE_RESULT);
    if (chooser->needs[index] && chooser->needs[index] != NEED_COVERED)
        place_access(chooser, block, &site);
    if (index == block_last(block) && chooser->called)
        place_call(chooser, block, site, chooser->called);
}

/* The blocks of a function come in order. */
static void choose_in_block(struct chooser *chooser, const struct block *block)
{
    const struct program *program = chooser->program;
    const uint32_t last = block_last(block);
    chooser->first_site = chooser->sites.count;
    chooser->has_result = ROUTINE_READS_INPUT(chooser->called);
    const uint8_t flow = SHAPE(program->code, last)->flow;
    chooser->called =
        flow == FLOW_NEXT || flow == FLOW_BRANCH ? ROUTINE_NONE : checked_routine(chooser, last);
    if (ROUTINE_READS_INPUT(chooser->called) && !can_check_result(program->code, block))
        chooser->called = ROUTINE_NONE;
    if (!block->is_reached)
        return;
    const struct reserved_regs *reserved =
        &program->reserved_regs[program->code->functions.at[block->function].family];
    bool knows_live = false;
    uint64_t root = next_root_place(chooser, block->first);
    for (uint32_t i = block->first; i <= last; i++) {
        if ((!chooser->needs[i] || chooser->needs[i] == NEED_COVERED) && i != root &&
            !(i == block->first && chooser->has_result) && !(i == last && chooser->called))
            continue;
        if (!knows_live)
            find_live(chooser, block, reserved->registers);
        knows_live = true;
        place_before(chooser, block, i, reserved->has_free_slot);
        root = next_root_place(chooser, i + 1);
    }
    if (chooser->sites.count == chooser->first_site)
        return;
    if (!chooser->options->unoptimized)
        gate_loop(chooser->scratch, chooser->operands, chooser->bounds, block, chooser->live.at[0],
                  &chooser->sites, chooser->first_site);
    arrange_batches(chooser, chooser->first_site);
    if (chooser->setup->shadow == SHADOW_WINDOW && program->arch->detours)
        assign_detours(&chooser->screener, chooser->sites.at + chooser->first_site,
                       chooser->sites.count - chooser->first_site);
}

/* Works in a copy of the chooser, with memory of its own. */
static void choose_in_shard(void *argument, size_t shard, struct buffer *out)
{
    struct chooser chooser = *(const struct chooser *)argument;
    const struct program *program = chooser.program;
    const struct bounds *bounds = chooser.bounds;
    const uint32_t first = program->code->functions.at[program->code->shards.at[shard]].first;
    chooser.scratch = context_child(out->ctx);
    chooser.next_root = COUNT_BELOW(&bounds->roots, before, first);
    chooser.next_access = COUNT_BELOW(&bounds->accesses, insn, first);
    const struct block_range range = blocks_in_shard(program->code, shard);
    for (const struct block *block = program->code->blocks.at + range.first;
         block < program->code->blocks.at + range.end; block++)
        if (!program->unchecked[block->function].all)
            choose_in_block(&chooser, block);
    buffer_append(out, chooser.sites.at, chooser.sites.count * sizeof(struct site));
    context_free(chooser.scratch);
}

static void collect_shard(void *argument, size_t shard, const struct buffer *out)
{
    (void)shard;
    struct chooser *chooser = argument;
    COLLECT(chooser->ctx, chooser->result, out);
}

/* The bounds checks have the first stubs, by their numbers. */
static void number_stubs(site_vec *sites, const struct bounds *bounds)
{
    uint32_t next = (uint32_t)bounds->checks.count;
    EACH(struct site, site, sites)
        site->stub = site->bounds == NONE ? next++ : site->bounds;
}

site_vec choose_sites(struct context *ctx, const struct patched_operands *operands,
                      const struct bounds *bounds, const struct rewrite_options *options,
                      const struct check_setup *setup)
{
    const struct program *program = operands->program;
    struct context *scratch = context_child(program->ctx);
    site_vec result = {0};
    struct chooser chooser = {program,
                              operands,
                              options,
                              bounds,
                              setup,
                              {program, bounds, setup},
                              .needs = find_needs(scratch, operands, bounds, options),
                              .ctx = ctx,
                              .result = &result};
    for_each_shard(program->code,
                   (struct parallel_work){"placing checks", .produce = choose_in_shard,
                                          .collect = collect_shard, .argument = &chooser});
    number_stubs(&result, bounds);
    context_free(scratch);
    return result;
}
