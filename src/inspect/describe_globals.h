/* The globals of an ELF file, with their padding and redzones. */
#ifndef INSPECT_DESCRIBE_GLOBALS_H
#define INSPECT_DESCRIBE_GLOBALS_H

#include "image/binary.h"
#include "inspect/layout.h"

/* Adds them to a layout that has the binary's sections. `ctx` is the layout's. */
int describe_globals(struct context *ctx, const struct binary *binary, struct layout *layout);

#endif
