/* The stages that rewrite.c runs, by the file that holds them. */
#ifndef REWRITE_STAGES_H
#define REWRITE_STAGES_H

#include "rewrite/rewrite.h"

/* input.c */
int read_input(struct rewrite *rewrite);

/* require.c */
void check_requirements(struct rewrite *rewrite);

/* data.c */
void add_area(struct rewrite *rewrite, enum area_kind kind);
int patch_instructions(struct rewrite *rewrite);
int patch_pointers(struct rewrite *rewrite);
void fill_areas(struct rewrite *rewrite);

/* trampolines.c */
void add_trampolines(struct rewrite *rewrite);

/* frames.c */
int add_unwind_tables(struct rewrite *rewrite);

/* manifest.c */
int add_manifest(struct rewrite *rewrite);

/* startup.c */
void add_runtime_state(struct rewrite *rewrite);
void add_workspace(struct rewrite *rewrite);
int hook_static_start(struct rewrite *rewrite);
void configure_runtime(struct rewrite *rewrite);

/* imports.c */
struct dynsym;
void link_runtime(struct rewrite *rewrite, struct dynsym *dynsym);

/* dynamic.c */
bool is_rebuilt_table(const struct rewrite *rewrite, const struct section *section);
void place_dynamic_section(struct rewrite *rewrite);
void write_dynamic_tables(struct rewrite *rewrite);

/* symbols.c */
void move_symbols(struct rewrite *rewrite);

/* debug.c */
int translate_debug_info(struct rewrite *rewrite);

/* Fails for an address that no longer fits the field at `site`. */
int out_of_reach(const struct rewrite *rewrite, uint64_t site);

/* Where one of the runtime image's entries lies in the output. */
static inline uint64_t runtime_entry(const struct rewrite *rewrite, uint32_t offset)
{
    return rewrite->config.self + offset;
}

/* Where a member of struct runtime_state lies. */
static inline uint64_t state_address(const struct rewrite *rewrite, size_t offset)
{
    return draft_section(rewrite->draft, rewrite->state)->address + offset;
}

#endif
