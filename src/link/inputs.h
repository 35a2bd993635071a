/* The relocatable objects of a link, found by the names that its map gives them. */
#ifndef LINK_INPUTS_H
#define LINK_INPUTS_H

#include "image/elf/elf_file.h"

typedef VEC(struct image *) image_vec;

struct archive;

struct inputs {
    struct context *ctx;
    uint16_t machine;
    image_vec kept;          /* The temporary objects, whose names in the map mean nothing now. */
    struct archive *archive; /* The one last used. Ask for names in sorted order. */
};

void inputs_read_kept(struct inputs *inputs, const char *folder);

/* The objects that a name may mean, since an archive can hold several of one name. They have their
 * symbols read, and last as long as `ctx` or until the next call. */
image_vec inputs_open(struct inputs *inputs, struct context *ctx, const char *name);

#endif
