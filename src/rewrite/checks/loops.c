#include "rewrite/checks/loops.h"

#include "rewrite/checks/coalesce.h"

enum {
    LEAST_GATED = 2,      /* The gate costs about as much as one check. */
    LONGEST_STRIDE = 128, /* Beyond this, a range has more shadow than its checks would read. */
    LONGEST_STEP = 1 << 16,
    LONGEST_BODY = 1024,
};

/* What a run of instructions adds to each register. */
struct steps {
    regset irregular; /* These change in other ways... */
    regset narrow;    /* ...and these only in their low halves. */
    int32_t by[REGISTER_COUNT];
};

static struct steps steps_in(const struct patched_operands *operands, uint32_t first, uint32_t end)
{
    struct steps steps = {0};
    for (uint32_t i = first; i < end; i++) {
        struct insn insn = *PATCHED(operands, i);
        const regset result = register_bit(insn.result);
        steps.narrow |= insn.traits & TRAIT_NARROW ? result : 0;
        insn.traits &= (uint16_t)~TRAIT_NARROW;
        const bool is_step = result && insn_is_step(&insn) && insn.displacement >= -LONGEST_STEP &&
                             insn.displacement <= LONGEST_STEP;
        steps.irregular |= insn.changes & ~(is_step ? result : 0);
        if (is_step)
            steps.by[insn.result] += insn.displacement;
    }
    return steps;
}

static int64_t step_of(const struct steps *steps, uint8_t number)
{
    return number < REGISTER_COUNT ? steps->by[number] : 0;
}

static int64_t stride_of(const struct steps *steps, const struct insn *access)
{
    return step_of(steps, access->base) + step_of(steps, access->index) * access->scale;
}

/* Control falls into it, and nothing but its own branch jumps to it. */
static bool is_plain_loop(const struct program *program, const struct block *block)
{
    const struct code *code = program->code;
    const struct abi *abi = &program->arch->abi;
    const struct insn *branch = INSN(code, block_last(block));
    const uint32_t index = (uint32_t)(block - code->blocks.at);
    if (branch->flow != FLOW_BRANCH || branch->target != insn_address(code, block->first) ||
        predecessor_count(block) != 2 || block_predecessor(code, block, 0) != index - 1 ||
        block->count > LONGEST_BODY || block->changes & register_bit(abi->stack_pointer))
        return false;
    const struct insn *before = INSN(code, block->first - 1);
    for (uint32_t i = block->first; i < block_last(block); i++)
        if (SHAPE(code, i)->traits & TRAIT_NO_INSERT ||
            (SHAPE(code, i)->reads & abi->scratch) == abi->scratch /* A system call. */)
            return false;
    return !insn_is_direct_branch(before) || before->target != branch->target;
}

/* Fills all but the accesses. Returns false if the count of trips is not known on entry. */
static bool read_count(const struct patched_operands *operands, const struct block *block,
                       const struct steps *steps, struct runtime_loop *loop)
{
    const struct code *code = operands->program->code;
    uint32_t index = block_last(block);
    while (index > block->first && !(SHAPE(code, --index)->changes & code->arch->abi.flags))
        continue;
    const struct insn *test = PATCHED(operands, index), *branch = INSN(code, block_last(block));
    *loop = (struct runtime_loop){
        .counter = test->operation == OP_COMPARE ? test->source : test->result,
        .limit = test->operation == OP_COMPARE ? test->second : NO_REGISTER};
    /* An immediate that has followed a moved global is not in the input's bytes. */
    if (test->access || (operands->insns.count && operands->number_of[index]) ||
        !code->arch->gates->read_test(test, insn_bytes(code, test), insn_bytes(code, branch), loop))
        return false;
    if (loop->limit != NO_REGISTER && !step_of(steps, loop->counter)) {
        loop->counter = test->second;
        loop->limit = test->source;
    }
    const struct steps before = steps_in(operands, block->first, index + 1);
    loop->step = (int32_t)step_of(steps, loop->counter);
    loop->lead = (int32_t)step_of(&before, loop->counter);
    return loop->step &&
           !(register_bit(loop->limit) &
             (block->changes | register_bit(code->arch->abi.stack_pointer))) &&
           !(register_bit(loop->counter) &
             (steps->irregular | (loop->is_narrow ? 0 : steps->narrow)));
}

static bool can_be_gated(const struct patched_operands *operands, const struct bounds *bounds,
                         const struct steps *steps, const struct site *site)
{
    const struct insn *access = PATCHED(operands, site->access);
    const struct bounds_check *check =
        site->bounds == NONE ? NULL : &bounds->checks.at[site->bounds];
    const int64_t stride = stride_of(steps, access);
    return !(access->traits & TRAIT_PC_RELATIVE) && stride >= -LONGEST_STRIDE &&
           stride <= LONGEST_STRIDE &&
           !((register_bit(access->base) | register_bit(access->index)) &
             (steps->irregular | steps->narrow)) &&
           (!check || check->kind == BOUNDS_POINTER ||
            (check->kind == BOUNDS_REFERENCE && !(check->flags & BOUNDS_CONSTANT)));
}

/* Returns false if its displacement would no longer fit. */
static bool move_to_start(const struct patched_operands *operands, const struct block *block,
                          regset live, struct site *site)
{
    const struct steps crossed = steps_in(operands, block->first, site->before);
    const int64_t displacement =
        site->displacement + stride_of(&crossed, PATCHED(operands, site->access));
    if (displacement != (int32_t)displacement)
        return false;
    site->displacement = (int32_t)displacement;
    site->before = block->first;
    site->live = live;
    site->is_gated = true;
    return true;
}

void gate_loop(struct context *ctx, const struct patched_operands *operands,
               const struct bounds *bounds, const struct block *block, regset live, site_vec *sites,
               size_t first)
{
    const struct program *program = operands->program;
    const struct reserved_regs *reserved =
        &program->reserved_regs[program->code->functions.at[block->function].family];
    while (first < sites->count && sites->at[first].is_skipped)
        first++;
    if (!program->arch->gates || sites->count - first < LEAST_GATED ||
        live & program->arch->abi.flags || !reserved->has_free_slot ||
        !reserved->has_slots_at_jumps || !is_plain_loop(program, block))
        return;
    for (size_t i = first; i < sites->count; i++)
        if (sites->at[i].routine || site_root(bounds, &sites->at[i]))
            return;
    const struct steps steps = steps_in(operands, block->first, block_last(block));
    struct runtime_loop loop;
    if (!read_count(operands, block, &steps, &loop))
        return;

    struct site gated[BATCH_LIMIT] = {{block->first, block->first, .live = live,
                                       .routine = ROUTINE_LOOP, .is_skipped = true,
                                       .bounds = NONE}};
    size_t places[BATCH_LIMIT], count = 1;
    for (size_t i = first; i < sites->count && count < BATCH_LIMIT; i++) {
        gated[count] = sites->at[places[count] = i];
        count += can_be_gated(operands, bounds, &steps, &gated[count]) &&
                 move_to_start(operands, block, live, &gated[count]);
    }
    if (count <= LEAST_GATED)
        return;
    /* The others keep their order, behind the gated ones. */
    PUSH(ctx, sites, gated[0]);
    for (size_t from = sites->count - 1, to = sites->count, next = count - 1; from-- > first;) {
        if (next && places[next] == from)
            next--;
        else
            sites->at[--to] = sites->at[from];
    }
    memcpy(sites->at + first, gated, count * sizeof *gated);
}

static uint8_t numbered(uint8_t number)
{
    return MIN(number, LOOP_NO_REGISTER);
}

/* The checks of one instruction, which are for its bounds and for the shadow, share a record. */
static void describe_accesses(const struct patched_operands *operands, const struct bounds *bounds,
                              const struct check_setup *setup, const struct steps *steps,
                              const struct site *sites, size_t count, struct buffer *out)
{
    bool is_done[BATCH_LIMIT] = {0};
    for (size_t i = 0; i < count; i++) {
        const struct insn *access = PATCHED(operands, sites[i].access);
        struct runtime_loop_access record;
        memset(&record, 0, sizeof record); /* Its padding too. */
        for (size_t same = i; same < count; same++) {
            const uint32_t number = sites[same].bounds;
            if (is_done[same] || sites[same].access != sites[i].access)
                continue;
            is_done[same] = true;
            record.bounds = record.tests ? MIN(record.bounds, number) : number;
            record.tests |= number == NONE ? LOOP_TESTS_SHADOW
                            : bounds->checks.at[number].kind == BOUNDS_POINTER
                                ? LOOP_TESTS_POINTER
                                : LOOP_TESTS_REFERENCE;
        }
        record.displacement = sites[i].displacement;
        record.stride = (int16_t)stride_of(steps, access);
        record.base = numbered(access->base);
        record.index = numbered(access->index);
        record.scale = (uint8_t)access->scale;
        record.size = (uint8_t)access->size;
        if (record.tests & LOOP_TESTS_REFERENCE) {
            record.valid =
                (int32_t)(setup->zones + record.bounds * sizeof(struct bounds_zone) - setup->state);
        } else {
            record.valid = (int32_t)(offsetof(struct runtime_state, valid_ranges) +
                                     out->size / sizeof record % VALID_RANGE_COUNT *
                                         sizeof(struct runtime_zone));
            record.reach = (uint8_t)(MAX(record.size, 1) - 1);
        }
        if (record.tests)
            buffer_append(out, &record, sizeof record);
    }
}

static void add_records(const struct patched_operands *operands, const struct bounds *bounds,
                        const struct check_setup *setup, site_vec *sites, struct buffer *out)
{
    const struct code *code = operands->program->code;
    EACH(struct site, gate, sites) {
        if (gate->routine != ROUTINE_LOOP)
            continue;
        const struct block *block = &code->blocks.at[block_of(code, gate->before)];
        const struct steps steps = steps_in(operands, block->first, block_last(block));
        struct runtime_loop loop;
        read_count(operands, block, &steps, &loop);
        buffer_align(out, _Alignof(struct runtime_loop));
        const size_t start = out->size;
        buffer_extend(out, sizeof loop);
        describe_accesses(operands, bounds, setup, &steps, gate + 1, gated_after(sites, gate), out);
        loop.limit = numbered(loop.limit);
        loop.access_count =
            (uint32_t)((out->size - start - sizeof loop) / sizeof(struct runtime_loop_access));
        memcpy(out->bytes + start, &loop, sizeof loop);
        gate->displacement = (int32_t)start;
    }
}

struct extent describe_loops(const struct patched_operands *operands, const struct bounds *bounds,
                             const struct check_setup *setup, site_vec *sites, struct buffer *head)
{
    struct buffer code = {.ctx = head->ctx};
    add_records(operands, bounds, setup, sites, head);
    const uint64_t start = setup->head + head->size;
    EACH(const struct site, gate, sites) {
        if (gate->routine != ROUTINE_LOOP)
            continue;
        struct runtime_loop *loop = (struct runtime_loop *)(head->bytes + gate->displacement);
        const uint64_t record = setup->head + (uint32_t)gate->displacement;
        loop->admission = (uint32_t)(operands->program->arch->gates->emit_admission(
                                         &code, start + code.size, loop, record, setup) -
                                     record);
    }
    buffer_append(head, code.bytes, code.size);
    return (struct extent){start, start + code.size};
}
