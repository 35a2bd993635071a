#include "rewrite/code/case_maps.h"

enum {
    WORD = sizeof(int32_t),
    /* Cases in two fragments of a function share a map if no more than this lies between them. */
    WIDEST_GAP = 1024,
    /* Before one jump. Cases in further maps run in the original. */
    MOST_LOOKUPS = 16,
};

struct planner {
    const struct program *program;
    struct context *scratch;
    struct case_maps result;
    uint32_t *visited; /* By block: the last jump, plus one, whose search came by. */
    index_vec pending;
};

static int by_family_and_address(const void *left, const void *right)
{
    const struct case_map *a = left, *b = right;
    int order = ORDER(a->family, b->family);
    return order ? order : ORDER(a->first, b->first);
}

static bool takes_in(const struct code *code, const struct case_map *map,
                     const struct case_map *next)
{
    return map->family == next->family && (next->first - map->last <= WIDEST_GAP ||
                                           next->first < function_at(code, map->last)->end);
}

static void find_maps(struct planner *planner)
{
    const struct program *program = planner->program;
    const struct code *code = program->code;
    struct case_maps *result = &planner->result;
    VEC(struct case_map) cases = {0};
    EACH(const struct jump_table, table, &code->tables) {
        const struct block *node = &code->blocks.at[table->dispatch_node];
        for (uint32_t i = 0; i < successor_count(node); i++) {
            const struct block *block =
                &code->blocks.at[code->successors[node->first_successor + i]];
            uint64_t address = insn_address(code, block->first);
            if (block->is_reached &&
                function_is_checked(program, &code->functions.at[block->function]))
                PUSH(planner->scratch, &cases,
                     (struct case_map){table->family, address, address, .case_count = 0});
        }
    }
    SORT(&cases, by_family_and_address);
    EACH(const struct case_map, next, &cases) {
        if (!result->maps.count || !takes_in(code, LAST(&result->maps), next))
            PUSH(program->ctx, &result->maps, *next);
        LAST(&result->maps)->last = next->last;
        LAST(&result->maps)->case_count++;
        PUSH(program->ctx, &result->cases, next->first);
    }
    EACH(struct case_map, map, &result->maps) {
        map->offset = result->size;
        result->size += (map->last - map->first + 1) * WORD;
    }
}

/* Whether an instruction after a block's jump reads the register that it went by. Liveness cannot
 * tell, since it takes every call and return to read all that it could. */
static bool reads_target_again(struct planner *planner, uint32_t from, regset target)
{
    const struct code *code = planner->program->code;
    planner->pending.count = 0;
    PUSH(planner->scratch, &planner->pending, from);
    while (planner->pending.count) {
        const struct block *block = &code->blocks.at[planner->pending.at[--planner->pending.count]];
        for (uint32_t i = 0; i < successor_count(block); i++) {
            uint32_t index = code->successors[block->first_successor + i];
            const struct block *next = &code->blocks.at[index];
            if (planner->visited[index] == from + 1)
                continue;
            planner->visited[index] = from + 1;
            if (live_into(code, next, 0) & target)
                return true;
            if (live_into(code, next, target) & target)
                PUSH(planner->scratch, &planner->pending, index);
        }
    }
    return false;
}

/* Flags that come from adding up a case's address tell nothing, even where they seem live. */
static bool flags_come_from_target(const struct code *code, const struct block *block)
{
    const struct insn *jump = INSN(code, block_last(block));
    const regset flags = code->arch->abi.flags;
    for (uint32_t i = block_last(block); i-- > block->first;) {
        const struct insn *insn = INSN(code, i);
        if (insn->changes & (flags | register_bit(jump->source)))
            return (insn->kills & flags) == flags && insn->result == jump->source;
    }
    return false;
}

static void add_lookup(struct planner *planner, struct planned_lookup planned,
                       const struct case_map *map)
{
    planned.lookup.map = map->offset;
    planned.lookup.last = map->last;
    planned.lookup.count = (uint32_t)(map->last - map->first + 1);
    PUSH(planner->program->ctx, &planner->result.lookups, planned);
}

static void plan_switch(struct planner *planner, const struct block *block)
{
    const struct program *program = planner->program;
    const struct code *code = program->code;
    const struct abi *abi = &program->arch->abi;
    const struct function *function = &code->functions.at[block->function];
    const struct reserved_regs *reserved = &program->reserved_regs[function->family];
    const uint32_t jump = block->first + block->count - 1;
    const uint8_t target = SHAPE(code, jump)->source;
    if (target == NO_REGISTER)
        return;
    regset live = live_after_block(program, block) | reserved->registers | register_bit(target);
    if (flags_come_from_target(code, block))
        live &= ~abi->flags;
    /* gcc may move a comparison that all cases make to before the jump. */
    const bool changes_target =
        live & abi->flags || !(abi->scratch & ~live || reserved->has_slots_at_jumps);
    const bool has_no_way =
        changes_target && reads_target_again(planner, block_of(code, jump), register_bit(target));
    const struct planned_lookup planned = {
        jump, {.live = live, .target = target, .changes_target = changes_target}};

    /* The cases in the jump's own fragment are the likeliest. */
    const struct case_maps *result = &planner->result;
    const size_t first = COUNT_BELOW(&result->maps, family, function->family);
    const size_t end = COUNT_BELOW(&result->maps, family, function->family + 1ULL);
    if (first < end && (has_no_way || end - first > MOST_LOOKUPS))
        PUSH(program->ctx, &planner->result.lost, insn_address(code, jump));
    if (has_no_way)
        return;
    size_t own = first;
    while (own < end && result->maps.at[own].last < function->start)
        own++;
    for (size_t i = 0; i < MIN(end - first, MOST_LOOKUPS); i++)
        add_lookup(planner, planned, &result->maps.at[first + (own - first + i) % (end - first)]);
}

struct case_maps plan_case_maps(const struct program *program)
{
    const struct code *code = program->code;
    if (!program->arch->emit_lookup)
        return (struct case_maps){0};
    struct planner planner = {.program = program, .scratch = context_child(program->ctx)};
    planner.visited = NEW(planner.scratch, uint32_t, code->blocks.count);
    find_maps(&planner);
    EACH(const struct block, block, &code->blocks)
        if (block->is_switch && block->is_reached &&
            function_is_checked(program, &code->functions.at[block->function]))
            plan_switch(&planner, block);
    context_free(planner.scratch);
    return planner.result;
}
