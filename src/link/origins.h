/* The evidence of a link: for each relocated field, the input section that it refers to. */
#ifndef LINK_ORIGINS_H
#define LINK_ORIGINS_H

#include "analyze/input/input.h"
#include "link/map.h"

struct evidence {
    struct link_evidence found;
    string_vec missing;   /* Objects of the link that could not be read. */
    string_vec disagreed; /* Objects whose contents are not what was linked. */
};

/* `kept` is a folder of objects to try for names in the map that no longer exist. The result
 * belongs to `ctx`; the image's context takes the rest. */
int evidence_gather(struct context *ctx, struct image *linked, const placement_vec *map,
                    const char *kept, struct evidence *evidence);

#endif
