/* Addresses that are split over two instructions: a high half, which gives a page, and a low half.
 * Only the static relocations say which address each is a half of. A completed low half reads as an
 * ordinary PC-relative operand, and so finds its owner like any other; the high halves then follow.
 */
#include "analyze/refs/hilo.h"

static bool complete(struct code *code, uint32_t index, enum address_half half, uint64_t address)
{
    if (index == NONE)
        return false;
    /* A relaxed pair is completed together with the no-op before it. */
    struct insn pair[2] = {[1] = *INSN(code, index)};
    if (half == HALF_RELAXED && index)
        pair[0] = *INSN(code, index - 1);
    if (half == HALF_RELAXED &&
        (!index || insn_end(pair) != pair[1].address ||
         !image_bytes_at(code->image, pair->address, insn_end(&pair[1]) - pair->address)))
        return false;
    if (!code->arch->split->complete(&pair[1], insn_bytes(code, &pair[1]), half, address))
        return false;
    if (half == HALF_RELAXED)
        insns_replace(code->ctx, &code->insns, index - 1, pair);
    insns_replace(code->ctx, &code->insns, index, &pair[1]);
    return true;
}

static void record(const struct code *code, half_vec *halves, const struct reloc *reloc,
                   uint32_t index, bool is_high)
{
    uint64_t target = code->image->symbols.at[reloc->symbol].value + (uint64_t)reloc->addend;
    PUSH(code->ctx, halves,
         (struct half){.site = index == NONE ? reloc->address : insn_address(code, index),
                       .target = target,
                       .scope = scope_of(code->input, reloc, target),
                       .insn = index,
                       .is_high = is_high});
}

/* Linkers relax a pair to one short instruction after a no-op. They keep its relocations, in their
 * old types or as a short one. */
static bool complete_relaxed(struct code *code, half_vec *halves, const struct reloc *reloc,
                             uint32_t index, uint64_t target)
{
    if (!complete(code, index, HALF_RELAXED, target))
        return false;
    record(code, halves, reloc, index - 1, true);
    record(code, halves, reloc, index, false);
    return true;
}

/* A linker may also turn the load of a GOT slot into the address that the slot would hold. */
static void complete_got_load(struct code *code, half_vec *halves, const struct reloc *reloc,
                              uint32_t index, uint64_t target)
{
    if (index == NONE || !index || SHAPE(code, index)->access ||
        complete_relaxed(code, halves, reloc, index, target))
        return;
    bool has_high = complete(code, index - 1, HALF_HIGH, target);
    record(code, halves, reloc, has_high ? index - 1 : NONE, true);
    record(code, halves, reloc, complete(code, index, HALF_LOW, target) ? index : NONE, false);
}

static void complete_half(struct code *code, half_vec *halves, const struct reloc *reloc,
                          struct reloc_form form)
{
    uint64_t target = code->image->symbols.at[reloc->symbol].value + (uint64_t)reloc->addend;
    uint32_t index = insn_starting_at(code, reloc->address);
    const struct insn insn = index == NONE ? (struct insn){0} : *INSN(code, index);
    if (form.kind == RELOC_VIA_GOT) {
        if (form.half == HALF_LOW)
            complete_got_load(code, halves, reloc, index, target);
        return;
    }
    if (form.half == HALF_HIGH && insn.traits & TRAIT_NO_EFFECT)
        return; /* Relaxed; the low half brings it back. */
    if (form.half == HALF_LOW && complete_relaxed(code, halves, reloc, index, target))
        return;
    /* To avoid an erratum, a linker moves an access to a veneer and leaves a jump in its place. */
    if (form.half == HALF_LOW && insn.flow == FLOW_JUMP)
        index = insn_starting_at(code, insn.target);
    bool is_complete = form.half == HALF_SHORT || complete(code, index, form.half, target);
    record(code, halves, reloc, is_complete ? index : NONE, form.half == HALF_HIGH);
    LAST(halves)->is_short = form.half == HALF_SHORT;
}

static bool is_among_code(const struct code *code, uint64_t address)
{
    const struct section *section = image_section_at(code->image, address);
    return section && section->flags & SHF_EXECINSTR;
}

struct page_search {
    struct code *code;
    struct context *ctx;
    uint32_t *visited; /* By instruction: the last high half, plus one, whose search came by. */
    index_vec pending;
};

/* Completes the low halves that a high half's register reaches within its function. */
static void follow_page(struct page_search *search, const struct function *function, uint32_t high)
{
    enum {
        LONGEST_SEARCH = 4096
    };
    struct code *code = search->code;
    const uint8_t holder = SHAPE(code, high)->result;
    const uint64_t page = align_down(INSN(code, high)->target, code->arch->split->page);
    unsigned budget = LONGEST_SEARCH;
    search->pending.count = 0;
    PUSH(search->ctx, &search->pending, high + 1);
    while (search->pending.count) {
        for (uint32_t i = search->pending.at[--search->pending.count];
             i - function->first < function->count && search->visited[i] != high + 1 && budget;
             i++, budget--) {
            const struct insn *insn = INSN(code, i);
            uint64_t offset;
            search->visited[i] = high + 1;
            if (insn->base == holder && code->arch->split->low_half(insn, &offset))
                complete(code, i, HALF_LOW, page + offset);
            if (insn->changes & register_bit(holder) ||
                (insn_is_call(insn) && !(code->arch->abi.callee_saved & register_bit(holder))))
                break;
            if (insn->flow == FLOW_BRANCH || insn->flow == FLOW_JUMP)
                PUSH(search->ctx, &search->pending, insn_starting_at(code, insn->target));
            if (!insn_falls_through(insn))
                break;
        }
    }
}

/* Without relocations, a pair is a guess. Its bytes stay as they are, in the copy too. */
static void guess_halves(struct code *code)
{
    struct page_search search = {code, .ctx = context_child(code->ctx)};
    search.visited = NEW(search.ctx, uint32_t, code->insns.count);
    EACH(const struct function, function, &code->functions)
        for (uint32_t i = function->first; i < function->first + function->count; i++)
            if (SHAPE(code, i)->traits & TRAIT_HIGH_HALF && SHAPE(code, i)->result != NO_REGISTER)
                follow_page(&search, function, i);
    context_free(search.ctx);
}

half_vec complete_halves(struct code *code)
{
    half_vec halves = {0};
    if (!code->arch->split)
        return halves;
    if (code->input->guesses_addresses) {
        guess_halves(code);
        return halves;
    }
    EACH(const struct reloc, reloc, &code->input->static_relocs) {
        struct reloc_form form = code->arch->classify(reloc->type);
        if (!symbol_in_section(&code->image->symbols.at[reloc->symbol]))
            continue;
        /* The large model keeps addresses in literal pools, and those may be anchors too. */
        if (form.kind == RELOC_ABSOLUTE && is_among_code(code, reloc->address))
            record(code, &halves, reloc, NONE, false);
        else if (form.half != HALF_BOTH)
            complete_half(code, &halves, reloc, form);
    }
    return halves;
}

const struct reference *reference_of_half(const reference_vec *references, const struct half *half)
{
    size_t i = COUNT_BELOW(references, site, half->site);
    bool found = half->insn != NONE && !half->is_high && i < references->count &&
                 references->at[i].insn == half->insn;
    return found ? &references->at[i] : NULL;
}

void scope_low_halves(const half_vec *halves, reference_vec *references)
{
    EACH(const struct half, half, halves) {
        const struct reference *reference = reference_of_half(references, half);
        if (reference)
            references->at[reference - references->at].scope = half->scope;
    }
}
