/* Branches between the original code and the copies, where data that lies between them puts one
 * out of the other's reach. */
#ifndef REWRITE_CODE_VENEERS_H
#define REWRITE_CODE_VENEERS_H

#include "analyze/program.h"

/* Whether copies that start at an address may be too far from the original code. */
bool needs_veneers(const struct program *program, uint64_t start);

/* A branch like `insn`, or a jump if that is NULL, to `to`, where the code at `address` or its copy
 * lies. It changes a register, and is out of range if that is in use. Needs liveness. */
void emit_veneer(const struct program *program, struct assembly *out, const struct insn *insn,
                 const uint8_t *bytes, uint64_t address, uint64_t to);

#endif
