/* Getting a layout from a path, which holds a binary or a saved layout. */
#ifndef INSPECT_OPEN_H
#define INSPECT_OPEN_H

#include "inspect/layout.h"

/* Describes the binary at `path`, or loads the layout saved there. */
int layout_open(struct context *ctx, const char *path, const struct layout_request *request,
                struct layout **layout);

/* Opens the sides of a diff. The linker sets that a saved side describes are read in both. */
int layout_open_both(struct context *ctx, const char *old_path, const char *new_path,
                     struct layout_request request, struct layout **old, struct layout **new);

#endif
