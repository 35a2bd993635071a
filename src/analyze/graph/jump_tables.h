/* What the steps that deal with indirect jumps share. */
#ifndef ANALYZE_GRAPH_JUMP_TABLES_H
#define ANALYZE_GRAPH_JUMP_TABLES_H

#include "analyze/code/code.h"

/* The head of a function's family, while families are still being joined. */
uint32_t family_of(struct code *code, const struct function *function);

/* Returns the instructions that take the tables' bases. */
address_vec find_compact_tables(struct code *code);

static inline void suspect_hidden_targets(struct code *code, uint32_t family)
{
    code->functions.at[family].is_opaque = code->functions.at[family].hides_targets = true;
}

#endif
