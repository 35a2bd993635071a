/* The passes of program.c, in the order in which it runs them. */
#ifndef ANALYZE_PASSES_H
#define ANALYZE_PASSES_H

#include "analyze/program.h"

int read_tables(struct program *program);
void find_objects(struct program *program);
void find_functions(struct program *program);
void find_mapping_symbols(struct program *program);
void decode_functions(struct program *program);
void find_address_halves(struct program *program);
int find_references(struct program *program);
void scope_address_halves(struct program *program);
bool insn_starts_retpoline(const struct program *program, const struct insn *call);
bool insn_is_disguised_jump(const struct program *program, const struct insn *insn);
/* Whether it may lead to a label or a case: an indirect jump, or what stands in for one. */
bool insn_jumps_anywhere(const struct program *program, const struct insn *insn);
void find_resumed_code(struct program *program);
void find_indirect_targets(struct program *program);
void build_graph(struct program *program);
void confirm_indirect_targets(struct program *program);
void link_predecessors(struct program *program);
void find_reached_code(struct program *program);
void find_early_code(struct program *program);
void pin_targets_of_unreached_bytes(struct program *program);
int find_sanitized(struct program *program);
void find_hazards(struct program *program);
void find_owners(struct program *program);
void pair_address_halves(struct program *program);

void sort_references(struct program *program);
void find_compact_tables(struct program *program);
/* Whether mapping symbols say that bytes among code are data. */
bool is_marked_as_data(const struct program *program, uint64_t address);
/* What the linker recorded of a relocated field that holds `target`. */
struct scope scope_of(const struct program *program, const struct reloc *reloc, uint64_t target);

bool address_is_in_got(const struct program *program, uint64_t address);
bool section_is_plt(const struct section *section);
/* Whether a name is one of the edges of the data that every link defines, such as _end. */
bool is_standard_marker(const char *name);
/* Whether it is an edge of crtstuff's empty clone table. */
bool is_clone_table_marker(const char *name);
/* The head of a function's family. */
uint32_t family_of(const struct program *program, const struct function *function);

static inline void suspect_hidden_targets(const struct program *program, uint32_t family)
{
    program->functions.at[family].is_opaque = program->functions.at[family].hides_targets = true;
}

void pin_range(struct program *program, uint64_t start, uint64_t end, enum reason reason,
               uint64_t site);
/* Pins whatever a reference that cannot be patched could mean. An `is_offset` one may stand a
 * little way from its object. */
void pin_around(struct program *program, uint64_t target, bool is_offset, enum reason reason,
                uint64_t site);

#endif
