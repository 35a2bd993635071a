#include "repair/hilo.h"

struct visit {
    uint32_t insn;
    regset holders;
};

struct walk {
    struct context *ctx;
    const struct arch *arch;
    const struct insn *insns;
    uint32_t count;
    regset *seen;    /* By instruction: the registers that the page in hand has come by in. */
    bool *is_paired; /* By instruction. */
    VEC(struct visit) pending;
    pair_vec pairs;
    bool escapes;
};

static void go_to(struct walk *walk, uint64_t address, regset holders)
{
    size_t i = vec_count_below(&walk->insns->address, walk->count, sizeof *walk->insns, address);
    if (i == walk->count || walk->insns[i].address != address || !(holders & ~walk->seen[i]))
        return;
    PUSH(walk->ctx, &walk->pending, (struct visit){(uint32_t)i, holders & ~walk->seen[i]});
    walk->seen[i] |= holders;
}

static void step(struct walk *walk, uint32_t high, struct visit visit)
{
    const struct insn *insn = &walk->insns[visit.insn];
    regset holders = visit.holders & ~insn->changes;
    uint64_t offset;
    bool has_page = visit.holders & register_bit(insn->base);
    if (has_page && walk->arch->split->low_half(insn, &offset)) {
        PUSH(walk->ctx, &walk->pairs,
             (struct pair){high, visit.insn, walk->insns[high].target + offset, true});
        walk->is_paired[visit.insn] = true;
    } else if (has_page && insn->operation == OP_LINEAR && insn->index == NO_REGISTER &&
               !insn->displacement) {
        holders |= register_bit(insn->result);
    } else if (insn->operation == OP_STORE || insn->operation == OP_SELECT) {
        walk->escapes |=
            !!(visit.holders & (register_bit(insn->source) | register_bit(insn->second)));
    }
    if (insn_is_call(insn))
        holders &= walk->arch->abi.callee_saved;
    walk->escapes |= holders && insn->flow == FLOW_JUMP_INDIRECT;
    if (insn_falls_through(insn))
        go_to(walk, insn_end(insn), holders);
    if (insn->flow == FLOW_BRANCH || insn->flow == FLOW_JUMP)
        go_to(walk, insn->target, holders);
}

/* Returns whether the page goes somewhere that cannot be followed. */
static bool follow(struct walk *walk, uint32_t high)
{
    memset(walk->seen, 0, walk->count * sizeof *walk->seen);
    walk->escapes = false;
    go_to(walk, insn_end(&walk->insns[high]), register_bit(walk->insns[high].result));
    while (walk->pending.count)
        step(walk, high, walk->pending.at[--walk->pending.count]);
    return walk->escapes;
}

static int by_low_half(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    int order = ORDER(a->low, b->low);
    return order ? order : ORDER(a->high, b->high);
}

pair_vec find_pairs(struct context *ctx, const struct arch *arch, const struct insn *insns,
                    uint32_t count)
{
    struct walk walk = {ctx,
                        arch,
                        insns,
                        count,
                        .seen = NEW(ctx, regset, count),
                        .is_paired = NEW(ctx, bool, count)};
    index_vec escaped = {0};
    for (uint32_t i = 0; i < count; i++)
        if (insns[i].traits & TRAIT_HIGH_HALF && follow(&walk, i))
            PUSH(ctx, &escaped, i);
    EACH(const uint32_t, high, &escaped) {
        uint64_t offset;
        for (uint32_t i = 0; i < count; i++)
            if (!walk.is_paired[i] && insns[i].base != arch->abi.stack_pointer &&
                arch->split->low_half(&insns[i], &offset))
                PUSH(ctx, &walk.pairs,
                     (struct pair){*high, i, insns[*high].target + offset, false});
    }
    SORT(&walk.pairs, by_low_half);
    return walk.pairs;
}
