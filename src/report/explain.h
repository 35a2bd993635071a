/* What a rewrite would do with each global and function, and why. */
#ifndef REPORT_EXPLAIN_H
#define REPORT_EXPLAIN_H

#include "report/report.h"
#include "rewrite/result.h"

/* Its result is a struct explanation. */
extern const struct view explain_view;

#endif
