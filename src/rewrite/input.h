/* Opening the input, and refusing what cannot be rewritten safely. */
#ifndef REWRITE_INPUT_H
#define REWRITE_INPUT_H

#include "analyze/input/input.h"

/* Starts an input with its image, its architecture and its kind. `debug_file` and `link` may be
 * NULL. */
int read_input(struct context *ctx, const char *path, const char *debug_file,
               const struct link_evidence *link, struct input *input);

#endif
