#ifndef REPORT_REPAIR_H
#define REPORT_REPAIR_H

#include "repair/repair.h"
#include "report/report.h"

/* Shows a struct repair_result. */
extern const struct view repair_view;

#endif
