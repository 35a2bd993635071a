/* Running a link command, and rewriting its output with the exact evidence that a link has. */
#ifndef POSTSAN_LINK_H
#define POSTSAN_LINK_H

#include "postsan/rewrite.h"

#ifdef __cplusplus
extern "C" {
#endif

struct postsan_link_options {
    uint32_t size;
    uint32_t explain; /* Nonzero makes the report that of postsan_explain(). */
    const char *name; /* Its glob, or NULL. */
};

/* Runs `command`, a NULL-terminated gcc, clang, nvcc or linker command line, on the caller's
 * standard streams. SIGHUP, SIGINT, SIGQUIT and SIGTERM are blocked in the calling thread while
 * temporary files exist. A command that may link is first run with -### and with --version, to
 * learn how it would.
 *
 * `command_status` is the command's exit status, as a shell reports it. `report` is NULL if the
 * command failed, or linked no executable or shared library. The linked file is removed if it
 * cannot be rewritten, or if the report has findings. */
int postsan_link(postsan_job *job, const char *const *command,
                 const struct postsan_rewrite_options *rewrite_options,
                 const struct postsan_link_options *link_options, int *command_status,
                 postsan_report **report);

#ifdef __cplusplus
}
#endif

#endif
