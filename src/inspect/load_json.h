/* Reading a layout that was saved as JSON. */
#ifndef INSPECT_LOAD_JSON_H
#define INSPECT_LOAD_JSON_H

#include "inspect/layout.h"

/* Whether the file opens as a JSON object does. */
bool layout_is_saved(const struct file *file);
int layout_load(struct context *ctx, const struct file *file, bool with_globals,
                struct layout *layout);

#endif
