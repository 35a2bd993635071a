/* Solves the flow of each function, and turns what it finds into accesses and their roots. */
#include "analyze/bounds/flow.h"
#include "analyze/owners/visibility.h"

enum {
    SETTLING_PASS = 6, /* From this one on, a merge stays one. */
    PASS_LIMIT = 16,
};

struct job {
    struct context *ctx;
    const struct program *program;
    unsigned checked;
    uint32_t *order; /* These two are by block. */
    bool *is_entry;
    struct callee *callees; /* By function. */
    uint32_t *first_entry;  /* By the head of a family: a list of blocks, counted from 1... */
    uint32_t *next_entry;   /* ...and by block, how it goes on. */
    bool *is_followed;      /* By the head of a family. */
    struct provenance result;
};

struct visit {
    uint32_t block, next;
};

/* One thread's work on a shard of the code. */
struct solver {
    const struct job *job;
    struct dataflow flow;
    struct graph graph;
    index_vec postorder;
    VEC(struct visit) path;
    VEC(struct frame_base) frames; /* Of the instructions of each node. */
    size_t recent_reference;
    VEC(struct found_access) accesses;
    address_vec ids;
    struct provenance found;
};

/* The start of a fragment has a symbol, but only its own function jumps there. */
static bool is_fragment_start(const struct program *program, uint32_t index, const bool *is_called)
{
    const struct block *block = &program->code->blocks.at[index];
    for (uint32_t i = 0; i < predecessor_count(block) && !is_called[index]; i++) {
        uint32_t from = block_predecessor(program->code, block, i);
        if (program->code->blocks.at[from].function != block->function &&
            family_at(program->code, from) == family_at(program->code, index))
            return true;
    }
    return false;
}

static void add_entry(struct job *job, uint32_t block)
{
    uint32_t *first = &job->first_entry[family_at(job->program->code, block)];
    if (job->is_entry[block])
        return;
    job->is_entry[block] = true;
    job->next_entry[block] = *first;
    *first = block + 1;
}

static void find_entries(struct job *job, struct context *scratch)
{
    const struct program *program = job->program;
    bool *is_called = NEW(scratch, bool, program->code->blocks.count);
    EACH(const struct block, block, &program->code->blocks)
        if (block->is_reached && block->callee != NONE)
            is_called[block->callee] = true;
    /* Each list runs in order of address, so that landing pads come after their function's start.
     */
    for (size_t i = program->code->entries.count; i--;) {
        uint32_t insn = insn_starting_at(program->code, program->code->entries.at[i]);
        if (insn != NONE && !(insn == function_of(program->code, insn)->first &&
                              is_fragment_start(program, block_of(program->code, insn), is_called)))
            add_entry(job, block_of(program->code, insn));
    }
    for (uint32_t i = 0; i < program->code->blocks.count; i++)
        if (is_called[i])
            add_entry(job, i);
    for (uint32_t i = 0; i < program->code->functions.count; i++)
        job->is_followed[i] = job->first_entry[i] && !program->code->functions.at[i].is_opaque;
    EACH(const struct function, function, &program->code->functions)
        job->is_followed[function->family] &=
            !(why_unchecked(program, function)->all & ~REASON_BIT(REASON_NO_CHECKS));
}

static void visit(struct solver *solver, uint32_t block)
{
    if (solver->graph.order[block])
        return;
    solver->graph.order[block] = 1;
    PUSH(solver->flow.scratch, &solver->path, (struct visit){block, 0});
}

static void add_node(struct solver *solver, uint32_t index)
{
    const struct program *program = solver->flow.program;
    const struct block *block = &program->code->blocks.at[index];
    const struct abi *abi = &program->arch->abi;
    const struct node node = {
        .block = index,
        .first_reference =
            block->count ? (uint32_t)COUNT_BELOW_NEAR(program->references, site,
                                                      insn_address(program->code, block->first),
                                                      &solver->recent_reference)
                         : 0,
        .first_frame = (uint32_t)solver->frames.count,
        .wanted = live_into(program->code, block, program->live_out[index]) |
                  register_bit(abi->stack_pointer) | register_bit(abi->frame_pointer),
        .is_entry = solver->job->is_entry[index],
        .extends_chain =
            !solver->job->is_entry[index] && predecessor_count(block) == 1 &&
            solver->graph.nodes.count > 1 &&
            block_predecessor(program->code, block, 0) == LAST(&solver->graph.nodes)->block,
        .is_stale = true,
    };
    solver->graph.order[index] = (uint32_t)solver->graph.nodes.count;
    PUSH(solver->flow.scratch, &solver->graph.nodes, node);
    RESERVE(solver->flow.scratch, &solver->frames, block->count + (size_t)1);
    solver->frames.count += block->count;
}

static void order_blocks(struct solver *solver, uint32_t family)
{
    const struct program *program = solver->flow.program;
    solver->postorder.count = 0;
    for (uint32_t entry = solver->job->first_entry[family]; entry;
         entry = solver->job->next_entry[entry - 1]) {
        visit(solver, entry - 1);
        while (solver->path.count) {
            struct visit *top = LAST(&solver->path);
            const struct block *here = &program->code->blocks.at[top->block];
            if (top->next == successor_count(here)) {
                PUSH(solver->flow.scratch, &solver->postorder, top->block);
                solver->path.count--;
                continue;
            }
            uint32_t next = program->code->successors[here->first_successor + top->next++];
            if (family_at(program->code, next) == family)
                visit(solver, next);
        }
    }
    solver->graph.nodes.count = solver->frames.count = 0;
    PUSH(solver->flow.scratch, &solver->graph.nodes, (struct node){0});
    for (size_t i = solver->postorder.count; i--;)
        add_node(solver, solver->postorder.at[i]);
}

/* The node of a block's successor, unless that lies in another family. */
static struct node *successor_of(const struct solver *solver, const struct block *block, uint32_t i)
{
    const struct code *code = solver->flow.program->code;
    const uint32_t next = code->successors[block->first_successor + i];
    const uint32_t function = code->blocks.at[next].function;
    return function == block->function ||
                   code->functions.at[function].family == code->functions.at[block->function].family
               ? &solver->graph.nodes.at[solver->graph.order[next]]
               : NULL;
}

static void find_wanted_later(const struct solver *solver)
{
    for (struct node *node = solver->graph.nodes.at + 1; node <= LAST(&solver->graph.nodes);
         node++) {
        const struct block *block = &solver->flow.program->code->blocks.at[node->block];
        for (uint32_t i = 0; i < successor_count(block); i++) {
            const struct node *next = successor_of(solver, block, i);
            node->wanted_later |= next && !next->extends_chain ? next->wanted : 0;
        }
    }
}

static struct finding_marks marks_of(const struct dataflow *flow)
{
    return (struct finding_marks){(uint32_t)flow->accesses.count, (uint32_t)flow->uses.count,
                                  (uint32_t)flow->thread_accesses.count};
}

static void solve_chain(struct solver *solver, struct node *head)
{
    struct dataflow *flow = &solver->flow;
    struct state state;
    head->is_stale = false;
    head->first = marks_of(flow);
    flow->trusted_frames = 0;
    merge_into(flow, &solver->graph, head, &state);
    for (struct node *node = head;; state.known &= locations_with((++node)->wanted)) {
        const struct block *block = &flow->program->code->blocks.at[node->block];
        transfer_block(flow, block, node->first_reference, solver->frames.at + node->first_frame,
                       &state);
        const bool has_changed =
            node->wanted_later && store_state(flow->scratch, &solver->graph, node, &state);
        for (uint32_t i = 0; has_changed && i < successor_count(block); i++) {
            struct node *next = successor_of(solver, block, i);
            if (next)
                next->is_stale = true;
        }
        if (node == LAST(&solver->graph.nodes) || !node[1].extends_chain)
            break;
    }
    head->end = marks_of(flow);
    head->trusted_frames = (uint8_t)flow->trusted_frames;
}

/* Solves the chains whose input has changed. Returns whether that leaves any such. */
static bool run_pass(struct solver *solver)
{
    struct dataflow *flow = &solver->flow;
    struct node *const first = solver->graph.nodes.at + 1, *const last = LAST(&solver->graph.nodes);
    flow->news = 0;
    for (struct node *node = first; node <= last; node++)
        if (!node->extends_chain && (node->is_stale || solver->graph.is_settling))
            solve_chain(solver, node);
    bool is_unsettled = false;
    for (struct node *node = first; node <= last; node++) {
        node->is_stale |=
            (flow->news & (node->trusted_frames | NEWS_ARGUMENT | NEWS_SUBTRACTION)) != 0;
        is_unsettled |= node->is_stale && !node->extends_chain;
    }
    return is_unsettled;
}

/* The first instruction from `index` on that a check may precede, if the register lasts till then.
 */
static uint32_t checkable_from(const struct program *program, uint32_t index, uint8_t number)
{
    const struct function *function = function_of(program->code, index);
    while (SHAPE(program->code, index)->traits & TRAIT_NO_INSERT) {
        const struct insn *insn = INSN(program->code, index);
        if (insn->changes & register_bit(number) || insn->access || insn->flow != FLOW_NEXT ||
            ++index == function->first + function->count)
            return NONE;
    }
    return index;
}

static struct frame_base frame_before(const struct solver *solver, uint32_t insn)
{
    const struct program *program = solver->flow.program;
    const uint32_t block = block_of(program->code, insn);
    if (family_at(program->code, block) !=
            family_at(program->code, LAST(&solver->graph.nodes)->block) ||
        !solver->graph.order[block])
        return (struct frame_base){0};
    return solver->frames.at[solver->graph.nodes.at[solver->graph.order[block]].first_frame +
                             (insn - program->code->blocks.at[block].first)];
}

/* Returns false for a root that no check can read. */
static bool describe_root(const struct solver *solver, uint64_t id, struct pointer_root *root)
{
    const struct dataflow *flow = &solver->flow;
    const struct program *program = flow->program;
    enum root_kind kind = (uint8_t)(id >> ROOT_KIND_SHIFT);
    uint32_t place = (uint32_t)(id >> ROOT_PLACE_SHIFT) - 1;
    uint8_t location = id % LOCATION_COUNT;
    if (kind == ROOT_DISPATCH_NODE)
        return false;
    uint32_t before = checkable_from(program, place + (kind == ROOT_RESULT), location);
    if (before == NONE)
        return false;
    *root = (struct pointer_root){before, location, .is_trusted = id & ROOT_TRUSTED,
                                  .frame = frame_before(solver, before)};
    root->is_skipped_by_jumps =
        (kind == ROOT_RESULT || kind == ROOT_ARGUMENT || before != place) &&
        program->code->blocks.at[block_of(program->code, before)].first == before;
    if (kind == ROOT_OPERAND) {
        root->base = NO_REGISTER;
        root->is_in_memory = true;
    } else if (location >= REGISTER_COUNT) {
        const struct slot *slot = &flow->slots[location - REGISTER_COUNT];
        const struct abi *abi = &program->arch->abi;
        int64_t displacement = (int64_t)slot->offset + root->frame.depth;
        if (slot->frame != FRAME_ENTRY || displacement != (int16_t)displacement)
            return false;
        root->base = root->frame.uses_frame_pointer ? abi->frame_pointer : abi->stack_pointer;
        root->displacement = (int32_t)displacement;
        root->is_in_memory = true;
    }
    return root->frame.is_known;
}

/* Keeps the accesses whose roots can all be read. */
static void keep_accesses(struct solver *solver)
{
    struct dataflow *flow = &solver->flow;
    struct provenance *found = &solver->found;
    address_vec *ids = &solver->ids;
    struct pointer_root root;
    ids->count = 0;
    EACH(struct found_access, item, &solver->accesses) {
        bool is_usable = item->access.reference != NONE || item->access.frame.is_known;
        for (size_t i = 0; i < COUNT_OF(item->roots); i++)
            is_usable &= !item->roots[i] || describe_root(solver, item->roots[i], &root);
        item->access.insn = is_usable ? item->access.insn : NONE;
        for (size_t i = 0; i < COUNT_OF(item->roots); i++)
            if (is_usable && item->roots[i])
                PUSH(flow->scratch, ids, item->roots[i]);
    }
    addresses_sort(ids);
    size_t first = found->roots.count;
    EACH(const uint64_t, id, ids) {
        describe_root(solver, *id, &root);
        PUSH(flow->scratch, &found->roots, root);
    }
    EACH(struct found_access, item, &solver->accesses) {
        if (item->access.insn == NONE)
            continue;
        for (size_t i = 0; i < COUNT_OF(item->roots); i++)
            item->access.roots[i] =
                item->roots[i]
                    ? (uint32_t)(first + vec_count_below(ids->at, ids->count, sizeof *ids->at,
                                                         item->roots[i]))
                    : NONE;
        PUSH(flow->scratch, &found->accesses, item->access);
    }
}

/* Takes what each chain found when it was last solved. */
static void gather_findings(struct solver *solver)
{
    const struct dataflow *flow = &solver->flow;
    solver->accesses.count = 0;
    EACH(const struct node, node, &solver->graph.nodes) {
        for (uint32_t i = node->first.accesses; i < node->end.accesses; i++)
            PUSH(flow->scratch, &solver->accesses, flow->accesses.at[i]);
        for (uint32_t i = node->first.uses; i < node->end.uses; i++)
            PUSH(flow->scratch, &solver->found.uses, flow->uses.at[i]);
        for (uint32_t i = node->first.thread_accesses; i < node->end.thread_accesses; i++)
            PUSH(flow->scratch, &solver->found.thread_accesses, flow->thread_accesses.at[i]);
    }
}

/* Returns false if the passes do not settle. */
static bool solve_family(struct solver *solver, uint32_t family)
{
    struct dataflow *flow = &solver->flow;
    memset(flow->slots, 0, sizeof flow->slots);
    flow->slot_count = 0;
    flow->exposed_from[FRAME_ENTRY] = flow->exposed_from[FRAME_MOVED] = INT32_MAX;
    flow->subtracts_reference = false;
    flow->accesses.count = flow->uses.count = flow->thread_accesses.count = 0;
    solver->graph.values.count = 0;
    order_blocks(solver, family);
    find_wanted_later(solver);
    for (unsigned pass = 0; pass < PASS_LIMIT; pass++) {
        solver->graph.is_settling = pass >= SETTLING_PASS;
        if (!run_pass(solver)) {
            gather_findings(solver);
            keep_accesses(solver);
            return true;
        }
    }
    return false;
}

/* Writes the four counts, and then the uses, the roots and both kinds of accesses. */
static void solve_shard(void *argument, size_t shard, struct buffer *out)
{
    const struct job *job = argument;
    const struct program *program = job->program;
    struct context *scratch = context_child(out->ctx);
    struct solver solver = {job,
                            {scratch, program, job->checked,
                             .follows_threads = program->arch->thread_use &&
                                                !program->input->is_library &&
                                                image_segment_typed(program->image, PT_TLS),
                             .callees = job->callees},
                            .graph.order = job->order};
    for (uint32_t f = program->code->shards.at[shard]; f < program->code->shards.at[shard + 1]; f++)
        if (program->code->functions.at[f].family == f && job->is_followed[f])
            job->is_followed[f] = solve_family(&solver, f);
    const struct provenance *found = &solver.found;
    const size_t counts[] = {found->accesses.count, found->roots.count, found->uses.count,
                             found->thread_accesses.count};
    buffer_append(out, counts, sizeof counts);
    buffer_append(out, found->uses.at, counts[2] * sizeof *found->uses.at);
    buffer_append(out, found->roots.at, counts[1] * sizeof *found->roots.at);
    buffer_append(out, found->accesses.at, counts[0] * sizeof *found->accesses.at);
    buffer_append(out, found->thread_accesses.at, counts[3] * sizeof *found->thread_accesses.at);
    context_free(scratch);
}

static void collect_shard(void *argument, size_t shard, const struct buffer *out)
{
    (void)shard;
    struct job *job = argument;
    struct provenance *result = &job->result;
    const size_t *counts = (const size_t *)out->bytes;
    const struct address_use *uses = (const struct address_use *)(counts + 4);
    const struct pointer_root *roots = (const struct pointer_root *)(uses + counts[2]);
    const struct derived_access *accesses = (const struct derived_access *)(roots + counts[1]);
    for (size_t i = 0; i < counts[0]; i++) {
        struct derived_access access = accesses[i];
        for (size_t r = 0; r < COUNT_OF(access.roots); r++)
            access.roots[r] += access.roots[r] == NONE ? 0 : (uint32_t)result->roots.count;
        PUSH(job->ctx, &result->accesses, access);
    }
    for (size_t i = 0; i < counts[1]; i++)
        PUSH(job->ctx, &result->roots, roots[i]);
    for (size_t i = 0; i < counts[2]; i++)
        PUSH(job->ctx, &result->uses, uses[i]);
    for (size_t i = 0; i < counts[3]; i++)
        PUSH(job->ctx, &result->thread_accesses,
             ((const struct thread_access *)(accesses + counts[0]))[i]);
}

/* An address escapes if data holds it, or code that was not followed takes it. */
static void add_unfollowed_uses(struct job *job)
{
    const struct program *program = job->program;
    for (uint32_t i = 0; i < program->references->count; i++) {
        const struct reference *reference = &program->references->at[i];
        uint32_t insn = reference->insn;
        if (reference->kind == REFERENCE_ACCESS ||
            (insn != NONE && (SHAPE(program->code, insn)->traits & TRAIT_HIGH_HALF ||
                              (job->is_followed[function_of(program->code, insn)->family] &&
                               job->order[block_of(program->code, insn)]))))
            continue;
        PUSH(job->ctx, &job->result.uses, (struct address_use){reference->target, i, true});
        uint64_t reach =
            insn == NONE || reference->scope.kind == SCOPE_SYMBOL ? 0 : program->arch->anchor_reach;
        for (size_t next = objects_starting_below(program->objects, reference->target + 1);
             next < program->objects->count &&
             program->objects->at[next].start < reference->target + reach;
             next++)
            PUSH(job->ctx, &job->result.uses,
                 (struct address_use){program->objects->at[next].start, i, true});
    }
}

/* Both kinds of accesses start with theirs. */
static int by_insn(const void *left, const void *right)
{
    return ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

struct provenance find_provenance(struct context *ctx, const struct program *program,
                                  unsigned checked)
{
    struct context *scratch = context_child(ctx);
    struct job job = {ctx,
                      program,
                      checked,
                      NEW_TOUCHED(scratch, uint32_t, program->code->blocks.count),
                      NEW(scratch, bool, program->code->blocks.count),
                      describe_callees(scratch, program),
                      NEW(scratch, uint32_t, program->code->functions.count),
                      NEW(scratch, uint32_t, program->code->blocks.count),
                      .is_followed = NEW(scratch, bool, program->code->functions.count)};
    find_entries(&job, scratch);
    for_each_shard(program->code,
                   (struct parallel_work){"following addresses", .produce = solve_shard,
                                          .collect = collect_shard, .argument = &job});
    add_unfollowed_uses(&job);
    job.result.files = find_source_files(ctx, program->code, program->references);
    SORT(&job.result.accesses, by_insn);
    SORT(&job.result.thread_accesses, by_insn);
    context_free(scratch);
    return job.result;
}
