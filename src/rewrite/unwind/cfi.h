/* What an unwinder and a personality routine need to know of a function's copy. */
#ifndef REWRITE_UNWIND_CFI_H
#define REWRITE_UNWIND_CFI_H

#include "rewrite/code/copies.h"

/* Appends a record's call frame instructions, as they apply to the copy of its function. */
void cfi_translate(struct buffer *out, const struct copies *copies, const struct function *function,
                   const struct cie *cie, const struct fde *fde);

/* Appends the copy's exception table to a section that starts at `section`. Returns false if a
 * type is out of reach from there. */
bool lsda_translate(struct buffer *out, uint64_t section, const struct copies *copies,
                    const struct function *function, const struct fde *fde);

#endif
