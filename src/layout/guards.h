/* What is particular to a layout with guard pages. */
#ifndef LAYOUT_GUARDS_H
#define LAYOUT_GUARDS_H

#include "layout/plan.h"

/* Pins the globals that need no guard, and those that cannot have one. */
void pin_unguardable(struct plan *plan);

/* Sets the group's offset past all that its area holds, and returns the area's new size. */
uint64_t place_against_guard(const struct plan *plan, struct group *group, uint64_t alignment,
                             uint64_t least_guard);

/* The bytes that alignment leaves between an object and its guard page, or UINT64_MAX if the
 * object is pinned or another lies between. */
uint64_t guard_slack(const struct plan *plan, uint32_t object);

#endif
