#ifndef VERIFY_COPIES_H
#define VERIFY_COPIES_H

#include "verify/comparison.h"

/* Each copy, with its checks taken out, must be the code in `expected`, and each of its branches
 * and lookups must lead to the matching place. */
void compare_copies(const struct comparison *c, const code_view_vec *expected);

#endif
