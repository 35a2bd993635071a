/* Which program a command runs in the end, behind wrappers such as `taskset -c 0` and `ccache`. */
#ifndef LINK_PROGRAMS_H
#define LINK_PROGRAMS_H

#include "support/vec.h"

/* The index of the first word that names a known compiler or linker, or else of the last that
 * names a program which could be run and precedes every input. The options before it are a
 * wrapper's own. */
size_t program_index(struct context *ctx, const string_vec *words);

/* Whether the program at that index may be a compiler: by its name, or since it is given a source
 * file and no script. To `python3` or `flock`, -c means something else, as -E does to a linker. */
bool may_be_compiler(const string_vec *words, size_t program);

/* Whether a path, or a name on the PATH, is a program or a script. */
bool can_be_run(struct context *ctx, const char *word);

/* Whose options a program takes. */
enum dialect {
    DIALECT_COMPILER, /* gcc's or clang's */
    DIALECT_NVCC,
    DIALECT_LINKER,
};

enum driver_kind {
    DRIVER_NONE,
    DRIVER_GCC,
    DRIVER_CLANG,
    DRIVER_NVCC,
};

enum linker_kind {
    LINKER_UNKNOWN,
    LINKER_GNU,
    LINKER_GOLD,
    LINKER_LLD,
    LINKER_MOLD,
};

/* Which compiler gave this answer to -###, and which linker this one to --version. */
enum driver_kind driver_answering(const char *answer);
enum linker_kind linker_answering(const char *answer);
/* Of the program at that index. One that is named like a linker is run once to find out. */
enum dialect likely_dialect(struct context *ctx, const string_vec *words, size_t program);

/* Whether the word after this one is an option's value. */
bool takes_value(const char *word);

/* Whether it is a shell that is to run a text. One that is given a file may well be running a
 * compiler's wrapper, as the probe will show. */
bool is_shell_with_text(const string_vec *words, size_t program);

/* By the name alone: ld, ld.lld-19, aarch64-linux-gnu-ld.gold, mold. */
bool is_linker_name(const char *path);

#endif
