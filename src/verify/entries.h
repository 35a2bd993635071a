#ifndef VERIFY_ENTRIES_H
#define VERIFY_ENTRIES_H

#include "verify/comparison.h"

/* The code in its old place may differ from `expected` only in jumps to the matching copies, and in
 * pointers that lie among it. */
void compare_original_code(const struct comparison *c, const code_view_vec *expected);

#endif
