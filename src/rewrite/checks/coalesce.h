/* Checks that stand together and differ only in their displacements share inline tests. */
#ifndef REWRITE_CHECKS_COALESCE_H
#define REWRITE_CHECKS_COALESCE_H

#include "rewrite/checks/place.h"

/* The most sites that may stand in one batch. */
#define BATCH_LIMIT 32

/* Reorders a batch, and decides each site's test. With `merges`, one wide test may serve several
 * sites. With `chains`, a test may reuse the shadow address of one before it. */
void batch_arrange(const struct program *program, struct site *sites, size_t count, bool merges,
                   bool chains);

#endif
