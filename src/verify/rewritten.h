/* Judges a file that postsan rewrote, from its bytes alone. */
#ifndef VERIFY_REWRITTEN_H
#define VERIFY_REWRITTEN_H

#include "records/note.h"
#include "verify/finding.h"

/* Appends what is wrong with the redzones and, given the `original`, with what was to be kept. */
int verify_rewritten(struct image *image, const struct note *note, struct image *original,
                     finding_vec *findings);

/* What a rewritten file does for its globals. The last two may count one global twice. */
struct global_counts {
    uint64_t moved, in_place;
    uint64_t with_redzone, with_bounds;
};

int count_globals(const struct image *image, const struct note *note, struct global_counts *counts);

#endif
