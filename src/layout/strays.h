/* The accesses at a fixed address that leave the global which they mean. */
#ifndef LAYOUT_STRAYS_H
#define LAYOUT_STRAYS_H

#include "layout/protection.h"

struct stray {
    uint32_t insn, reference, object;
    bool is_proven; /* The linker's records name the object. */
};
typedef VEC(struct stray) stray_vec;

/* By instruction. Each is an error if it runs. */
stray_vec find_strays(struct context *ctx, const struct plan *plan,
                      const struct provenance *provenance,
                      const struct protection_options *options);

#endif
