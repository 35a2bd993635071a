/* The symbol tables. A global's symbols follow it. In .symtab a function's name goes to its copy,
 * since that is what runs; in .dynsym it keeps the address that pointers to it have. */
#ifndef REWRITE_SYMBOLS_H
#define REWRITE_SYMBOLS_H

#include "rewrite/code/copies.h"

/* `runtime` is where the runtime's code lies. */
void move_symbols(struct draft *draft, const struct plan *plan, const struct copies *copies,
                  struct extent runtime);

#endif
