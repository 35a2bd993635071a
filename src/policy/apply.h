/* Applying the user's choices to a program. Each function returns a program that has more pins or
 * unchecked functions, and shares the rest with the one that it is given. */
#ifndef POLICY_APPLY_H
#define POLICY_APPLY_H

#include "analyze/program.h"
#include "policy/ignorelist.h"

/* Pins the globals that the list names, and leaves its functions unchecked. */
struct program leave_ignored_alone(const struct program *program, const struct ignorelist *list);

struct program leave_all_unchecked(const struct program *program);

#endif
