/* From a binary to its layout. */
#ifndef INSPECT_DESCRIBE_H
#define INSPECT_DESCRIBE_H

#include "inspect/layout.h"

/* Whatever only the reading needs belongs to `scratch`. */
int layout_describe(struct context *ctx, struct context *scratch, const struct file *file,
                    const struct layout_request *request, struct layout *layout);

#endif
