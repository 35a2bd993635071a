/* The summary of a rewrite. Its result is a struct rewrite_result. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include "report/report.h"
#include "rewrite/result.h"

extern const struct view summary_view;

/* "protected", "grouped" or "pinned". */
const char *state_name(enum result_state state);

/* Of a struct batch_result. */
extern const struct view batch_view;

/* What the two views share. */
extern const char stripped_advice[];
const char *checked_share(struct context *ctx, const struct rewrite_totals *totals);
void text_unchecked_libraries(struct buffer *out, const string_vec *libraries);
void text_unmet(struct buffer *out, const unmet_result_vec *all, const struct text_style *style);
void json_totals(struct context *ctx, json_t *parent, const struct rewrite_totals *totals);
void json_unchecked_libraries(struct context *ctx, json_t *root, const string_vec *libraries);
void json_unmet(struct context *ctx, json_t *root, const unmet_result_vec *all);

#endif
