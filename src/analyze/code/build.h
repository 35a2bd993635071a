/* The first steps in building a struct code, in order, and what later steps edit it with. */
#ifndef ANALYZE_CODE_BUILD_H
#define ANALYZE_CODE_BUILD_H

#include "analyze/code/code.h"

void find_functions(struct code *code);
void decode_functions(struct code *code);
/* Decodes functions that lie between those of `code`, and puts them in their places. */
void insert_functions(struct code *code, function_vec *added);
/* Once no more functions are to come. */
void index_insns(struct code *code);
/* Adds to `entries` the places where split stacks resume. */
void find_resumed_code(struct code *code);
/* Gives the no-op of each USDT probe its effect: a tracer stops there, and reads registers. */
void mark_probes(struct code *code);

static inline struct function *editable_function_at(struct code *code, uint64_t address)
{
    const struct function *function = function_at(code, address);
    return function ? &code->functions.at[function_number(code, function)] : NULL;
}

#endif
