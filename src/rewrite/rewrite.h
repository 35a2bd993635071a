/* One rewrite, from the input's bytes to a verified output. */
#ifndef REWRITE_REWRITE_H
#define REWRITE_REWRITE_H

#include "rewrite/elf/search_path.h"
#include "rewrite/require.h"
#include "rewrite/runtime/config.h"

struct rewrite {
    struct context *ctx;
    struct rewrite_options options;
    const char *input, *output;
    const struct link_evidence *link; /* NULL without a link. */
    bool runs_from_output;       /* Whether its $ORIGIN will be the folder that it is written to. */
    const char *evidence_remedy; /* From a link that gave no evidence: how to get some. */

    /* What rewrite_prepare() decides. */
    struct input file;
    struct program program;
    struct runtime_choice runtime;
    struct plan plan;
    struct protection protection;
    struct bounds bounds;
    struct case_maps case_maps;
    unmet_vec unmet;

    /* What rewrite_emit() builds. */
    string_tag_vec strings;
    struct draft *draft;
    struct embedded_runtime embedded;
    struct patched_operands operands;
    struct copies copies;
    reloc_vec relocs; /* The dynamic relocations, as they will be. */
    struct manifest_output manifest;
    uint32_t note; /* Its id in the draft. */
    uint64_t output_size, output_memory;
};

/* Reads and analyses `input`, and plans. It writes nothing. */
int rewrite_prepare(struct rewrite *rewrite);
/* Writes the file, which appears only once it is verified. A NULL `path` replaces the input. */
int rewrite_emit(struct rewrite *rewrite, const char *path);

#endif
