/* Which program a command runs in the end, behind wrappers such as `taskset -c 0` and `ccache`. */
#ifndef LINK_PROGRAMS_H
#define LINK_PROGRAMS_H

#include "support/vec.h"

/* The index of the first word that names a known compiler or linker, or else of the last that
 * names a program which could be run and precedes every input. The options before it are a
 * wrapper's own. */
size_t program_index(struct context *ctx, const string_vec *words);

/* Whether the program at that index may be a compiler: by its name, or since it is given a file and
 * no script. To `python3` or `flock`, -c means something else. */
bool may_be_compiler(const string_vec *words, size_t program);

/* Whether a path, or a name on the PATH, is a program or a script. */
bool can_be_run(struct context *ctx, const char *word);

enum driver_kind {
    DRIVER_NONE,
    DRIVER_GCC,
    DRIVER_CLANG,
};

/* Which compiler gave this answer to -###. */
enum driver_kind driver_answering(const char *answer);
/* Whether the program at that index is a linker. It may be run once to find out. */
bool is_linker(struct context *ctx, const string_vec *words, size_t program);

/* These go by the name alone: ld, ld.lld-19, aarch64-linux-gnu-ld.gold, mold. */
bool is_linker_name(const char *path);
bool is_shell_name(const char *path);

#endif
