/* A linker's map file: where each input section went. */
#ifndef LINK_MAP_H
#define LINK_MAP_H

#include "support/vec.h"

struct placement {
    uint64_t address, size;
    const char *section;
    const char *file; /* A path, or ARCHIVE(MEMBER). */
};
typedef VEC(struct placement) placement_vec;

/* Reads the formats of GNU ld, gold, lld and mold, in any language, and skips each line that it
 * does not know. The result points into `text`, and includes sections that take no memory. */
placement_vec map_read(struct context *ctx, char *text);

/* The file that a finished link wrote for -Map=`given`. */
const char *map_path(struct context *ctx, const char *given, const char *output);

#endif
