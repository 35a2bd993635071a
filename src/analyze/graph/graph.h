/* The steps that give a struct code its graph, in order. The graph first takes in every likely
 * target of an indirect jump. Following addresses through it then tells which of them are real. */
#ifndef ANALYZE_GRAPH_GRAPH_H
#define ANALYZE_GRAPH_GRAPH_H

#include "analyze/refs/references.h"

/* Adds the functions that a stripped file has no record of, before references are sought. */
void infer_functions(struct code *code);
/* Of the functions without unwind records, gives entries to the inferred ones that are surely code,
 * and rules out copies of those that the program may copy itself. */
void judge_unrecorded_functions(struct code *code, const reference_vec *references);
/* Also groups the functions into families. Returns the instructions that take the base of a compact
 * table, whose operands are neither labels nor globals. */
address_vec find_jump_tables(struct code *code, const reference_vec *references);
void find_labels(struct code *code, const reference_vec *references);
void build_graph(struct code *code);
void confirm_indirect_targets(struct code *code, const reference_vec *references);
void link_predecessors(struct code *code);
void find_reached_code(struct code *code);
void find_stray_targets(struct code *code);

#endif
