#ifndef VERIFY_OPERANDS_H
#define VERIFY_OPERANDS_H

#include "verify/comparison.h"

/* Judges the claims about operands, and returns the original's sections of code as they read once
 * those operands have followed their targets. */
code_view_vec apply_operands(const struct comparison *c);

#endif
