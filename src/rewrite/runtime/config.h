/* Telling the embedded runtime where things are. */
#ifndef REWRITE_RUNTIME_CONFIG_H
#define REWRITE_RUNTIME_CONFIG_H

#include "rewrite/code/copies.h"
#include "rewrite/runtime/choose.h"
#include "rewrite/runtime/manifest.h"

/* The runtime as a part of the output. */
struct embedded_runtime {
    const struct program *program;
    const struct runtime_choice *choice;
    struct draft *draft;
    struct runtime_config config; /* The image's at first, and whole after configure_runtime(). */
    struct extent window;         /* The addresses that have a shadow of the runtime's own. */
    struct extent sealed;         /* The pages of a dynamic section that has left RELRO. */
    uint32_t state, zones, workspace; /* Ids in the draft, or 0 for none. */
};

struct embedded_runtime embed_runtime(const struct program *program,
                                      const struct runtime_choice *choice, struct draft *draft);

/* These add writable sections to the open segment. The workspace holds the shadow of `window`. */
void add_runtime_state(struct embedded_runtime *runtime);
void add_bounds_zones(struct embedded_runtime *runtime, const struct bounds *bounds);
void add_workspace(struct embedded_runtime *runtime);

/* From where the first global was to the end of the open segment; empty if the runtime has no
 * window. */
struct extent find_window(const struct embedded_runtime *runtime, const text_vec *texts);

/* Does nothing unless the program is a static executable. */
int hook_static_start(struct embedded_runtime *runtime, reloc_vec *relocs);

/* The runtime's own .eh_frame, at its address in the output. */
struct table_reader runtime_frames(const struct embedded_runtime *runtime);

/* Completes the configuration, and stores it at the head of the runtime's code. */
void configure_runtime(struct embedded_runtime *runtime, const struct plan *plan,
                       const struct copies *copies, const struct manifest_output *manifest,
                       const struct rewrite_options *options);

/* Where one of the runtime image's entries lies in the output. */
static inline uint64_t runtime_entry(const struct embedded_runtime *runtime, uint32_t offset)
{
    return runtime->config.self + offset;
}

/* Where a member of struct runtime_state lies. */
static inline uint64_t state_address(const struct embedded_runtime *runtime, size_t offset)
{
    return draft_section(runtime->draft, runtime->state)->address + offset;
}

#endif
