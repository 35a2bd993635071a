#include "analyze/bounds/range_check.h"

enum {
    STEP_LIMIT = 48,
    CHECK_LENGTH = 8,
    LARGEST = 1 << 20, /* Of any floor. */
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

static int64_t of_register(struct search *search, uint32_t before, uint8_t number);

static int64_t if_sane(int64_t floor)
{
    return floor > 0 && floor <= LARGEST ? floor : 0;
}

static int64_t of_term(struct search *search, uint32_t before, uint8_t number, int64_t factor)
{
    if (number >= REGISTER_COUNT)
        return 0;
    const struct range_check ahead = search->ahead;
    int64_t floor = of_register(search, before, number);
    search->ahead = ahead;
    return if_sane(floor * factor);
}

/* The instruction that falls into this one or, failing that, the only one that jumps to it. */
static uint32_t previous_insn(const struct program *program, uint32_t insn)
{
    uint32_t index = block_of(program->code, insn);
    const struct block *block = &program->code->blocks.at[index];
    if (insn != block->first)
        return insn - 1;
    for (uint32_t i = 0; i < MIN(predecessor_count(block), STEP_LIMIT); i++) {
        uint32_t from = block_predecessor(program->code, block, i);
        const struct block *source = &program->code->blocks.at[from];
        if (source->count && (from + 1 == index || predecessor_count(block) == 1))
            return source->first + source->count - 1;
    }
    return NONE;
}

/* Compilers test `c >= B && c < B + N` by comparing c - B with N. Returns B if the register that
 * an instruction writes from c goes on to be compared so, else 0. */
static int64_t range_check_at(const struct program *program, uint32_t index)
{
    const struct block *block = &program->code->blocks.at[block_of(program->code, index)];
    uint8_t difference = SHAPE(program->code, index)->result;
    int64_t floor = -(int64_t)INSN(program->code, index)->displacement;
    for (uint32_t i = index + 1; i < MIN(block->first + block->count, index + CHECK_LENGTH); i++) {
        const struct insn *insn = INSN(program->code, i);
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

static int64_t of_result(struct search *search, uint32_t index)
{
    const struct insn *insn = INSN(search->program->code, index);
    /* A table for the top bits of a normalised number leaves out its lower half, as GMP's do. */
    if (insn->operation == OP_TOP_BITS)
        return if_sane(((int64_t)insn->displacement + 1) / 2);
    if (insn->operation != OP_LINEAR)
        return 0;
    int64_t floor = of_term(search, index, insn->base, 1);
    floor += of_term(search, index, insn->index, insn->scale);
    return floor ? if_sane(floor + insn->displacement) : 0;
}

static void step_back_over(struct search *search, uint32_t index)
{
    const struct insn *insn = INSN(search->program->code, index);
    bool is_offset = insn->operation == OP_LINEAR && insn->index == NO_REGISTER;
    int64_t floor = is_offset ? range_check_at(search->program, index) : 0;
    search->ahead.tested &= ~insn->changes;
    if (floor)
        search->ahead = (struct range_check){register_bit(insn->base), floor};
}

static int64_t of_register(struct search *search, uint32_t before, uint8_t number)
{
    const struct program *program = search->program;
    int64_t floor = search->ahead.tested & register_bit(number) ? search->ahead.floor : 0;
    for (uint32_t i = before;
         ++search->steps < STEP_LIMIT && (i = previous_insn(program, i)) != NONE;) {
        const struct insn *insn = INSN(program->code, i);
        if (insn_is_call(insn) && register_bit(number) & program->arch->abi.results)
            break;
        step_back_over(search, i);
        if (insn->changes & register_bit(number))
            return !floor && insn->result == number ? of_result(search, i) : floor;
        if (search->ahead.tested & register_bit(number))
            floor = search->ahead.floor;
    }
    return floor;
}

int64_t range_check_floor(const struct program *program, uint32_t insn, uint8_t number)
{
    return of_term(&(struct search){.program = program}, insn, number, 1);
}
