/* What analysis learns of a linked file: its functions and their control flow, its globals, and
 * which global each address in it means. */
#ifndef ANALYZE_PROGRAM_H
#define ANALYZE_PROGRAM_H

#include "analyze/code/liveness.h"
#include "analyze/code/reserved_regs.h"
#include "analyze/refs/references.h"

/* The finished results, for later stages to read. */
struct program {
    /* The first three are the input's, which nearly every reader needs. */
    struct context *ctx;
    const struct image *image;
    const struct arch *arch;
    const struct input *input;

    const struct objects *objects;
    const struct code *code;
    const reference_vec *references;     /* Those that may be patched, with their owners. */
    const struct doubt *pinned, *joined; /* By object, as in struct constraints. */
    const struct doubt *unchecked;       /* By function: why it gets no checked copy. */
    const bool *is_exempt; /* By instruction: it gets no check in its copy. May be NULL. */
    const bool *is_ignored_thread_local; /* By symbol. May be NULL. */
    bool ignores_literals;               /* Those that are no objects, too. */
    const bool *is_early;   /* By function: it may run before the runtime has started. */
    const regset *live_out; /* By block. */
    const struct reserved_regs *reserved_regs; /* By the head of a family. */
};

/* Reads the input's tables, and runs every pass. `input` must live as long as the result. */
int analyze_program(struct input *input, struct program *program);

static inline const struct doubt *why_unchecked(const struct program *program,
                                                const struct function *function)
{
    return &program->unchecked[function_number(program->code, function)];
}

static inline bool function_is_checked(const struct program *program,
                                       const struct function *function)
{
    return !why_unchecked(program, function)->all;
}

static inline bool insn_is_exempt(const struct program *program, uint32_t insn)
{
    return program->is_exempt && program->is_exempt[insn];
}

static inline bool function_is_early(const struct program *program, const struct function *function)
{
    return program->is_early[function_number(program->code, function)];
}

static inline regset live_after_block(const struct program *program, const struct block *block)
{
    return program->live_out[block - program->code->blocks.at];
}

#endif
