/* The summary of a rewrite. Its result is a struct rewrite_result. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include "report/report.h"
#include "rewrite/result.h"

extern const struct view summary_view;

/* "protected", "grouped" or "pinned". */
const char *state_name(enum result_state state);

#endif
