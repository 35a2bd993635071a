#ifndef VERIFY_ORIGINAL_H
#define VERIFY_ORIGINAL_H

#include "records/note.h"
#include "verify/finding.h"

/* Appends what a rewritten file should have kept of its original, and did not. */
int verify_against(struct image *image, const struct note *note, const struct manifest *manifest,
                   struct image *original, finding_vec *findings);

#endif
