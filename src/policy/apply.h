/* Applying the user's ignore list to a program. */
#ifndef POLICY_APPLY_H
#define POLICY_APPLY_H

#include "analyze/program.h"
#include "policy/ignorelist.h"

/* Pins the globals that the list names, and leaves its functions unchecked. */
void leave_ignored_alone(struct program *program, const struct ignorelist *list);

#endif
