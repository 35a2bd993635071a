/* Stepping through DWARF expressions. libdw's reader cannot tell where the bytes of a list's
 * expression lie, and refuses the whole of one for an operation that it does not know. */
#ifndef IMAGE_DWARF_OPERANDS_H
#define IMAGE_DWARF_OPERANDS_H

#include "support/bytes.h"

/* Each character of `fields`, which may be NULL, is a fixed size in bytes, `o` for an offset, `l`
 * for a LEB128 number, or `b` or `B` for a block whose size is such a number or one byte. */
void skip_fields(struct cursor *in, const char *fields, unsigned offset_size);

/* `in` stands after the byte that holds `operation`. */
void skip_operands(struct cursor *in, unsigned operation, unsigned offset_size);

#endif
