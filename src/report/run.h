/* The files of a run, and what is checked in each. Its result is a struct run_result. */
#ifndef REPORT_RUN_H
#define REPORT_RUN_H

#include "report/report.h"
#include "run/result.h"

extern const struct view run_view;

#endif
