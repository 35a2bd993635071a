/* Which checks of the window take a detour, and which share a screen.
 *
 * In most executables the heap and the stacks lie above the file. One comparison then shows that an
 * access is far from every global, and it serves all checks off one base that stand together: those
 * of the shadow, and those of a pointer's bounds. */
#ifndef REWRITE_CHECKS_SCREENS_H
#define REWRITE_CHECKS_SCREENS_H

#include "rewrite/checks/place.h"

struct screener {
    const struct program *program;
    const struct bounds *bounds;
    const struct check_setup *setup;
};

/* Whether the screen of one site would serve another that follows it. */
bool may_share_screen(const struct screener *screener, const struct site *one,
                      const struct site *other);

/* For the sites of a block, once they have their tests. */
void assign_detours(const struct screener *screener, struct site *sites, size_t count);

#endif
