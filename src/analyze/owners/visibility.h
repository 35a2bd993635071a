/* Which globals a reference could mean at all, by the rules of linkage. */
#ifndef ANALYZE_OWNERS_VISIBILITY_H
#define ANALYZE_OWNERS_VISIBILITY_H

#include "analyze/refs/references.h"

static inline bool scope_is_section(const struct scope *scope)
{
    return scope->kind == SCOPE_OUTPUT_SECTION || scope->kind == SCOPE_INPUT_SECTION;
}

/* Whether a relocation against a section can mean only a static. */
bool sections_mean_statics(const struct code *code, const reference_vec *references);

/* By function: the STT_FILE symbol of its source, or 0 when unknown. No other file's static is
 * within its reach. */
const uint32_t *find_source_files(struct context *ctx, const struct code *code,
                                  const reference_vec *references);

#endif
