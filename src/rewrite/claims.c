#include "rewrite/claims.h"

#include "rewrite/data.h"

/* Extends the last run by an instruction whose copy, with its checks, spans [start, end). */
static void add_insn(struct context *ctx, struct claims *claims, const struct insn *insn,
                     uint64_t start, uint64_t end)
{
    struct copy_run *run = claims->runs.count ? LAST(&claims->runs) : NULL;
    if (!run || run->origin + run->even_size != insn->address ||
        run->address + run->even_size != start) {
        if (run)
            run->ends_in_gap = true;
        PUSH(ctx, &claims->runs, (struct copy_run){insn->address, .address = start});
    }
    if (end - start == insn->length)
        LAST(&claims->runs)->even_size += insn->length;
    else
        PUSH(ctx, &claims->runs, (struct copy_run){insn_end(insn), .address = end});
}

static void claim_copies(struct context *ctx, const struct copies *copies, struct claims *claims)
{
    const struct code *code = copies->program->code;
    EACH(const struct function, function, &code->functions) {
        const struct copy *copy = &copies->of_function[function_number(code, function)];
        const uint32_t end = function->first + function->count;
        for (uint32_t i = function->first; copy->size && i < end; i++)
            if (insn_is_reached(code, i))
                add_insn(ctx, claims, &code->insns.at[i], copy->address + copies->offset_of[i],
                         copy->address + (i + 1 < end ? copies->offset_of[i + 1] : copy->size));
    }
    if (!claims->runs.count)
        return;
    struct copy_run *last = LAST(&claims->runs);
    const struct copy_run end = {last->origin + last->even_size,
                                 .address = last->address + last->even_size};
    last->ends_in_gap = true;
    PUSH(ctx, &claims->runs, end);
}

void add_claims(struct draft *draft, const struct plan *plan, const struct copies *copies,
                uint64_t runtime_size)
{
    struct context *scratch = context_child(draft->ctx);
    struct claims claims = {
        .runtime_size = runtime_size,
        .runtime_hash = bytes_hash(draft_content(draft, copies->section), runtime_size),
        .handler = copies->setup.handler,
        .stubs = copies->stubs,
    };
    struct buffer out = {.ctx = draft->ctx};
    claim_copies(scratch, copies, &claims);
    claim_references(scratch, draft, plan, &claims);
    claims_write(&out, &claims);
    draft_add_buffer(draft, CLAIMS_SECTION, SHT_PROGBITS, 1, &out);
    context_free(scratch);
}
