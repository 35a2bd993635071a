/* Jumps from the original code to the copies, wherever a pointer may lead. The original stays
 * whole apart from these, so control that arrives anywhere else runs correctly, though unchecked.
 */
#ifndef REWRITE_CODE_TRAMPOLINES_H
#define REWRITE_CODE_TRAMPOLINES_H

#include "rewrite/code/copies.h"

void add_trampolines(struct draft *draft, const struct copies *copies);

#endif
