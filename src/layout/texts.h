/* The string literals whose extents no record gives, as far as the references to them show. */
#ifndef LAYOUT_TEXTS_H
#define LAYOUT_TEXTS_H

#include "analyze/program.h"
#include "runtime/abi.h"

typedef VEC(struct runtime_text) text_vec;

/* By start. */
text_vec find_texts(struct context *ctx, const struct program *program);

#endif
