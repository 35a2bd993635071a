/* What is known of the C and C++ libraries' functions. */
#ifndef ANALYZE_KNOWN_LIBC_H
#define ANALYZE_KNOWN_LIBC_H

#include "analyze/code/code.h"

/* `name` may be NULL. */
bool libc_never_returns(const char *name);

/* Whether a symbol is a static file's copy of a function that reads around its operands. */
bool is_libc_string_function(const struct input *input, const struct symbol *symbol);

/* The enum routine that describes what an instruction is sure to call, or ROUTINE_NONE. With
 * `writers_only`, a function that only reads counts as none. `unchecked` is by function. */
uint8_t routine_called(const struct code *code, const struct doubt *unchecked,
                       const struct insn *insn, bool writers_only);

#endif
