/* The files of a process: which of them are checked, with which options, and where each copy lies.
 */
#ifndef RUN_FILES_H
#define RUN_FILES_H

#include "analyze/input/input.h"
#include "run/result.h"
#include "run/settings.h"

struct run_file {
    /* The caller sets these, and the result's name. */
    const char *path;
    bool is_program, host_has_asan;
    unsigned twin; /* Which of several copies with the same content and name it needs. */

    /* examine_file() fills the rest. */
    struct run_file_result result;
    uint64_t stamp, size, tls_size;
    struct rewrite_options options;
    const char *runtime, *runtime_why; /* Of a program. */
    const char *added_library;         /* ASan's, if the copy needs it and the original does not. */
    const char *rest_of_key;
    const char *entry; /* Its folder in the cache; NULL if it gets no copy. */
    bool is_ready;     /* The copy is there, or the file is known to get none. */
};
typedef VEC(struct run_file) run_file_vec;

/* Fails only if the runtime that the user asks for cannot serve a program. */
int examine_file(struct context *ctx, const struct run_settings *settings, struct run_file *file);

/* Whether the input, as a rewrite has read it, is still the one that the file's entry is for. */
bool file_is_unchanged(const struct run_file *file, const struct input *input);

/* Settles that a file runs as it is. `message` may start with its path. */
void leave_unchecked(struct context *ctx, struct run_file *file, const char *message);

#endif
