/* The summary of a rewrite. Its result is a struct rewrite. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include "report/report.h"
#include "rewrite/rewrite.h"

extern const struct view summary_view;

/* "protected", "grouped" or "pinned". */
const char *state_name(enum global_state state);

/* Why a global stays in place, else why it is grouped; or no reason. */
struct doubt doubt_of(const struct plan *plan, uint32_t object);
const char *doubt_text(const struct doubt *doubt);

#endif
