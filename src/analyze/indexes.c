#include "analyze/indexes.h"

enum {
    STEP_LIMIT = 48,
    CHECK_LENGTH = 8,
    LARGEST = 1 << 20, /* Of any hint. */
};

struct search {
    const struct program *program;
    unsigned steps;
    /* A range check that lies ahead, of what a register still holds here. */
    struct range_check {
        regset tested;
        int64_t floor;
    } ahead;
};

static const struct index_shape shapeless = {.step = 1};

static struct index_shape of_register(struct search *search, uint32_t before, uint8_t number);

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

struct index_shape index_shape_merge(struct index_shape a, struct index_shape b)
{
    return (struct index_shape){common_divisor(a.step, b.step), MAX(a.floor, b.floor),
                                MAX(a.limit, b.limit)};
}

static int64_t if_sane(int64_t hint)
{
    return hint > 0 && hint <= LARGEST ? hint : 0;
}

static struct index_shape of_term(struct search *search, uint32_t before, uint8_t number,
                                  int64_t factor)
{
    if (number == NO_REGISTER || !factor)
        return (struct index_shape){0};
    const struct range_check ahead = search->ahead;
    struct index_shape term = of_register(search, before, number);
    search->ahead = ahead;
    return (struct index_shape){MAX(if_sane(term.step * llabs(factor)), 1),
                                if_sane(term.floor * factor), if_sane(term.limit * factor)};
}

static struct index_shape of_sum(struct search *search, uint32_t before, uint8_t base,
                                 uint8_t index, int scale)
{
    if (base == index)
        return of_term(search, before, index, scale + 1);
    struct index_shape first = of_term(search, before, base, 1);
    if (scale < 0 && index != NO_REGISTER)
        first.limit = 0; /* A difference, such as a remainder, may be much smaller. */
    return index_shape_merge(first, of_term(search, before, index, scale));
}

/* The instruction that falls into this one or, failing that, the only one that jumps to it. */
static uint32_t previous_insn(const struct program *program, uint32_t insn)
{
    uint32_t index = program->block_of[insn];
    const struct block *block = &program->blocks.at[index];
    if (insn != block->first)
        return insn - 1;
    for (uint32_t i = 0; i < MIN(block->predecessor_count, STEP_LIMIT); i++) {
        uint32_t from = block_predecessor(program, block, i);
        const struct block *source = &program->blocks.at[from];
        if (source->count && (from + 1 == index || block->predecessor_count == 1))
            return source->first + source->count - 1;
    }
    return NONE;
}

/* Compilers test `c >= B && c < B + N` by comparing c - B with N. Returns B if the register that
 * an instruction writes from c goes on to be compared so, else 0. */
static int64_t range_check_at(const struct program *program, uint32_t index)
{
    const struct block *block = &program->blocks.at[program->block_of[index]];
    const struct insn *insns = program->insns.at;
    uint8_t difference = insns[index].result;
    int64_t floor = -(int64_t)insns[index].displacement;
    for (uint32_t i = index + 1; i < MIN(block->first + block->count, index + CHECK_LENGTH); i++) {
        const struct insn *insn = &insns[i];
        if (insn->operation == OP_COMPARE && insn->source == difference)
            return if_sane(floor);
        if (!(insn->changes & register_bit(difference)))
            continue;
        if (insn->operation != OP_LINEAR || insn->base != difference || insn->index != NO_REGISTER)
            break;
        floor -= insn->displacement;
    }
    return 0;
}

static struct index_shape of_result(struct search *search, uint32_t index)
{
    const struct insn *insn = &search->program->insns.at[index];
    if (insn->operation == OP_BOUND)
        return (struct index_shape){.step = 1, .limit = if_sane((int64_t)insn->displacement + 1)};
    if (insn->operation != OP_LINEAR)
        return shapeless;
    struct index_shape sum = of_sum(search, index, insn->base, insn->index, insn->scale);
    return (struct index_shape){MAX(sum.step, 1),
                                sum.floor ? if_sane(sum.floor + insn->displacement) : 0,
                                sum.limit ? if_sane(sum.limit + insn->displacement) : 0};
}

static void step_back_over(struct search *search, uint32_t index)
{
    const struct insn *insn = &search->program->insns.at[index];
    bool is_offset = insn->operation == OP_LINEAR && insn->index == NO_REGISTER;
    int64_t floor = is_offset ? range_check_at(search->program, index) : 0;
    search->ahead.tested &= ~insn->changes;
    if (floor)
        search->ahead = (struct range_check){register_bit(insn->base), floor};
}

static struct index_shape of_register(struct search *search, uint32_t before, uint8_t number)
{
    const struct program *program = search->program;
    struct index_shape shape = shapeless;
    int64_t floor = search->ahead.tested & register_bit(number) ? search->ahead.floor : 0;
    for (uint32_t i = before;
         ++search->steps < STEP_LIMIT && (i = previous_insn(program, i)) != NONE;) {
        const struct insn *insn = &program->insns.at[i];
        if (insn_is_call(insn) && register_bit(number) & program->arch->abi.results)
            break;
        step_back_over(search, i);
        if (insn->changes & register_bit(number)) {
            shape = insn->result == number ? of_result(search, i) : shapeless;
            break;
        }
        if (search->ahead.tested & register_bit(number))
            floor = search->ahead.floor;
    }
    shape.floor = floor ? floor : shape.floor;
    return shape;
}

struct index_shape index_shape(const struct program *program, uint32_t insn, uint8_t base,
                               uint8_t index, int scale)
{
    struct search search = {.program = program};
    return program->predecessors ? of_sum(&search, insn, base, index, scale) : shapeless;
}
