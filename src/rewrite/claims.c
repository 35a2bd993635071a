#include "rewrite/claims.h"

#include "rewrite/data.h"

struct claimer {
    struct encoded_runs runs;
    struct copy_run open; /* Its address is 0 before the first instruction. */
};

static void start_run(struct claimer *claimer, uint64_t origin, uint64_t address, bool after_gap)
{
    claimer->open.ends_in_gap = after_gap;
    if (claimer->open.address)
        claims_encode_run(&claimer->runs, &claimer->open);
    claimer->open = (struct copy_run){origin, .address = address};
}

/* Extends the open run by an instruction whose copy, with its checks, spans [start, end). */
static void add_insn(struct claimer *claimer, uint64_t origin, unsigned length, uint64_t start,
                     uint64_t end)
{
    struct copy_run *run = &claimer->open;
    if (run->origin + run->even_size != origin || run->address + run->even_size != start)
        start_run(claimer, origin, start, true);
    if (end - start == length)
        run->even_size += length;
    else
        start_run(claimer, origin + length, end, false);
}

static struct encoded_runs claim_copies(struct context *ctx, const struct copies *copies)
{
    const struct code *code = copies->program->code;
    struct claimer claimer = {.runs.bytes.ctx = ctx};
    EACH(const struct block, block, &code->blocks) {
        const struct function *function = &code->functions.at[block->function];
        const struct copy *copy = &copies->of_function[block->function];
        const uint32_t end = function->first + function->count;
        for (uint32_t i = block->first;
             copy->size && block->is_reached && i < block->first + block->count; i++)
            add_insn(&claimer, insn_address(code, i), SHAPE(code, i)->length,
                     copy->address + copies->offset_of[i],
                     copy->address + (i + 1 < end ? copies->offset_of[i + 1] : copy->size));
    }
    const struct copy_run last = claimer.open;
    if (last.address) {
        start_run(&claimer, last.origin + last.even_size, last.address + last.even_size, true);
        claims_encode_run(&claimer.runs, &claimer.open);
    }
    return claimer.runs;
}

void add_claims(struct draft *draft, const struct plan *plan, const struct copies *copies)
{
    struct context *scratch = context_child(draft->ctx);
    struct claims claims = {
        .runtime_size = copies->head_size,
        .runtime_hash = bytes_hash(draft_content(draft, copies->section), copies->head_size),
        .handler = copies->setup.handler,
        .stubs = copies->stubs.start,
    };
    struct buffer out = {.ctx = draft->ctx};
    const struct encoded_runs runs = claim_copies(scratch, copies);
    claim_references(scratch, draft, plan, &claims);
    claims_write(&out, &claims, &runs);
    draft_add_buffer(draft, CLAIMS_SECTION, SHT_PROGBITS, 1, &out);
    context_free(scratch);
}
