#include "rewrite/checks/screens.h"

/* A detour needs dead flags and a register. Without a screen it goes on with that of the inline
 * test; with one, it may borrow one. */
static bool can_take_detour(const struct screener *screener, const struct site *site)
{
    const struct abi *abi = &screener->program->arch->abi;
    const bool has_screens = screener->setup->has_screens;
    return !site->routine && !(site->live & abi->flags) &&
           (~site->live & abi->scratch || (has_screens && site->has_free_slot)) &&
           (site->bounds == NONE ||
            (has_screens && screener->bounds->checks.at[site->bounds].kind == BOUNDS_POINTER));
}

/* An index may be the pointer itself, or lead any distance from the base. */
static enum screen screen_for(const struct insn *access, const struct site *site)
{
    return access->base != NO_REGISTER && access->index == NO_REGISTER &&
                   site->displacement >= -SCREEN_SLACK
               ? SCREEN_BASE
               : SCREEN_ADDRESS;
}

bool may_share_screen(const struct screener *screener, const struct site *one,
                      const struct site *other)
{
    if (!screener->setup->has_screens || one->before != other->before ||
        one->is_skipped != other->is_skipped || one->is_gated != other->is_gated ||
        !can_take_detour(screener, one) || !can_take_detour(screener, other))
        return false;
    const struct insn *a = SHAPE(screener->program->code, one->access),
                      *b = SHAPE(screener->program->code, other->access);
    if (a->base != b->base || screen_for(a, one) != screen_for(b, other))
        return false;
    return screen_for(a, one) == SCREEN_BASE ||
           (a->index == b->index && a->scale == b->scale &&
            (int64_t)other->displacement - one->displacement >= -SCREEN_SLACK);
}

void assign_detours(const struct screener *screener, struct site *sites, size_t count)
{
    const struct site *head = NULL;
    for (struct site *site = sites; site < sites + count; site++) {
        if (!site->test_size)
            continue;
        site->has_detour = can_take_detour(screener, site);
        site->is_behind_screen = head && may_share_screen(screener, head, site);
        if (site->is_behind_screen)
            continue;
        head = site;
        if (site->has_detour && screener->setup->has_screens)
            site->screen = screen_for(SHAPE(screener->program->code, site->access), site) & 3U;
    }
}
