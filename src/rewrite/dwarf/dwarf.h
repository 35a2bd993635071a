/* Translating DWARF, so that it describes the copies and the moved globals. docs/debugging.md
 * gives the method. No entry of .debug_info changes its offset, so references stay as they are;
 * line programs and lists are written anew. */
#ifndef REWRITE_DWARF_DWARF_H
#define REWRITE_DWARF_DWARF_H

#include "image/dwarf/variables.h"
#include "rewrite/code/copies.h"

/* Gives the files and lines of the globals that it meets, by object; or NULL if the DWARF is
 * damaged. */
int translate_debug_info(struct draft *draft, const struct plan *plan, const struct copies *copies,
                         const struct definition **definitions);

#endif
