/* One rewrite, from the input's bytes to a verified output. */
#ifndef REWRITE_REWRITE_H
#define REWRITE_REWRITE_H

#include "image/dwarf/variables.h"
#include "layout/bounds.h"
#include "rewrite/code/copies.h"
#include "rewrite/elf/output_file.h"
#include "rewrite/runtime/choose.h"

/* A --require pattern that is not met: by one global, or, with NONE, because none matches. */
struct unmet_requirement {
    const char *pattern;
    uint32_t object;
};

struct rewrite {
    struct context *ctx;
    struct rewrite_options options;
    const char *input, *output;
    const struct link_evidence *link; /* NULL without a link. */

    /* What rewrite_prepare() decides. */
    struct image *image;
    struct program program;
    const struct leeway *leeway;
    struct runtime_choice runtime;
    struct plan plan;
    struct protection protection;
    struct bounds bounds;
    VEC(struct unmet_requirement) unmet;

    /* What rewrite_emit() builds. The numbers are ids in the draft, or 0 for none. */
    struct draft *draft;
    struct copies copies;
    reloc_vec relocs; /* The dynamic relocations, as they will be. */
    uint32_t note, state, zones, workspace, manifest;
    uint32_t entry_count;
    const struct definition *definitions; /* By object; NULL without debug information. */
    struct runtime_config config;
    uint64_t output_size, output_memory;
};

/* Reads and analyses `input`, and plans. It writes nothing. */
int rewrite_prepare(struct rewrite *rewrite);
/* Writes the file, which appears only once it is verified. A NULL `path` replaces the input. */
int rewrite_emit(struct rewrite *rewrite, const char *path);

#endif
