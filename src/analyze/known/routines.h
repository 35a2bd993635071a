/* The C library's copying and string functions, whose ranges can be checked before a call. */
#ifndef ANALYZE_KNOWN_ROUTINES_H
#define ANALYZE_KNOWN_ROUTINES_H

#include "analyze/program.h"

/* The enum routine that describes what an instruction is sure to call, or ROUTINE_NONE. With
 * `writers_only`, a function that only reads counts as none. */
uint8_t routine_called(const struct program *program, const struct insn *insn, bool writers_only);

/* A static file holds the functions themselves, which read around their operands on purpose. */
void leave_string_functions_unchecked(struct program *program);

#endif
