/* Which functions get no checked copy. */
#ifndef ANALYZE_KNOWN_UNCHECKED_H
#define ANALYZE_KNOWN_UNCHECKED_H

#include "analyze/known/data_scan.h"
#include "analyze/known/sanitizer.h"

/* By function: why it gets none. The doubt is empty for one that does. */
const struct doubt *find_unchecked(const struct code *code, const uint64_t *recorded_at,
                                   const struct sanitized *sanitized, struct data_scan scan);

#endif
