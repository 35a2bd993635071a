#include "analyze/values.h"

enum {
    STEP_LIMIT = 200,
    PATH_LIMIT = 12,
    REMAINDER_LENGTH = 24,
};

struct search {
    const struct program *program;
    unsigned steps, depth;
    uint32_t path[PATH_LIMIT];
};

struct result {
    struct first_value found;
    bool is_cycle; /* It comes round a loop, and says nothing of the first trip. */
};

static struct result look_back(struct search *search, uint32_t block, uint32_t before,
                               uint8_t number);

static regset sources_before(const struct insn *insn, regset registers)
{
    if (!(insn->changes & registers))
        return registers;
    return (registers & ~insn->changes) | (insn->access ? 0 : insn->reads);
}

/* Compilers work out x % n as x - x / n * n. That subtraction is no sign of a negative result, and
 * is known by both sides coming from one value, the second by way of a shift or a division. */
static bool is_remainder(const struct program *program, uint32_t block, uint32_t index)
{
    const struct insn *insns = program->insns.at;
    regset whole = register_bit(insns[index].base), part = register_bit(insns[index].index);
    uint32_t first = MAX(program->blocks.at[block].first, index - MIN(index, REMAINDER_LENGTH));
    bool is_divided = false;
    for (uint32_t i = index; i-- > first && !(is_divided && whole & part);) {
        is_divided |= insns[i].changes & part && insns[i].operation != OP_LINEAR;
        whole = sources_before(&insns[i], whole) & ~program->arch->abi.flags;
        part = sources_before(&insns[i], part) & ~program->arch->abi.flags;
    }
    return is_divided && whole & part;
}

static struct result evaluate(struct search *search, uint32_t block, uint32_t index)
{
    const struct insn *insn = &search->program->insns.at[index];
    struct result sum = {.found.is_negated = insn->operation == OP_SUB_LOADED};
    if (insn->operation != OP_LINEAR)
        return sum;
    if (insn->scale < 0 && is_remainder(search->program, block, index))
        return sum;
    sum.found.is_known = true;
    sum.found.value = insn->traits & TRAIT_PC_RELATIVE ? (int64_t)insn->target : insn->displacement;
    const uint8_t registers[] = {insn->base, insn->index};
    const int factors[] = {1, insn->scale};
    for (size_t i = 0; i < COUNT_OF(registers); i++) {
        if (registers[i] == NO_REGISTER)
            continue;
        struct result term = look_back(search, block, index, registers[i]);
        sum.is_cycle |= term.is_cycle;
        sum.found.is_known &= term.found.is_known;
        sum.found.is_negated |= term.found.is_negated || factors[i] < 0;
        sum.found.value = (int64_t)((uint64_t)sum.found.value +
                                    (uint64_t)term.found.value * (uint64_t)factors[i]);
    }
    sum.found.is_known &= sum.found.value == (int32_t)sum.found.value;
    return sum;
}

/* Blocks are in address order, so a predecessor at or after this one is most likely a loop's end.
 */
static struct result merge_predecessors(struct search *search, uint32_t index, uint8_t number)
{
    const struct program *program = search->program;
    const struct block *block = &program->blocks.at[index];
    struct result merged = {.is_cycle = block->predecessor_count != 0};
    for (uint32_t i = 0; i < block->predecessor_count && search->steps < STEP_LIMIT; i++) {
        uint32_t from = block_predecessor(program, block, i);
        const struct block *source = &program->blocks.at[from];
        if (from >= index && !merged.is_cycle)
            break;
        struct result next = look_back(search, from, source->first + source->count, number);
        if (next.is_cycle)
            continue;
        if (!merged.is_cycle) {
            next.found.is_known &= merged.found.is_known && merged.found.value == next.found.value;
            next.found.is_negated |= merged.found.is_negated;
        }
        merged = next;
    }
    merged.found.is_known &= search->steps < STEP_LIMIT;
    return merged;
}

static struct result look_back(struct search *search, uint32_t block, uint32_t before,
                               uint8_t number)
{
    const struct program *program = search->program;
    const struct block *here = &program->blocks.at[block];
    regset bit = register_bit(number);
    /* In a large function, reading a far block's instructions is a cache miss. */
    if (!(here->changes & bit)) {
        search->steps += before - here->first;
        before = here->first;
    }
    for (uint32_t i = before; i-- > here->first;) {
        const struct insn *insn = &program->insns.at[i];
        if (++search->steps >= STEP_LIMIT ||
            (insn_is_call(insn) && bit & program->arch->abi.results))
            return (struct result){0};
        if (insn->changes & bit)
            return insn->result == number ? evaluate(search, block, i) : (struct result){0};
    }
    for (unsigned i = 0; i < search->depth; i++)
        if (search->path[i] == block)
            return (struct result){.is_cycle = true};
    if (++search->steps >= STEP_LIMIT || search->depth == PATH_LIMIT)
        return (struct result){0};
    search->path[search->depth++] = block;
    struct result result = merge_predecessors(search, block, number);
    search->depth--;
    return result;
}

struct first_value first_value(const struct program *program, uint32_t insn, uint8_t number)
{
    if (!program->predecessors)
        return (struct first_value){0};
    struct search search = {.program = program};
    struct result result = look_back(&search, program->block_of[insn], insn, number);
    result.found.is_known &= !result.is_cycle;
    return result.found;
}
