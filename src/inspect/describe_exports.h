/* What other files bind to in a linked ELF file: its SONAME and its exported variables. */
#ifndef INSPECT_DESCRIBE_EXPORTS_H
#define INSPECT_DESCRIBE_EXPORTS_H

#include "inspect/layout.h"

/* What it adds to `layout` belongs to `ctx`. */
int describe_exports(struct context *ctx, const struct binary *binary, struct layout *layout);

#endif
