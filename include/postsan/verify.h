/* Checking that record sections are packed, and that a rewritten file is sound. */
#ifndef POSTSAN_VERIFY_H
#define POSTSAN_VERIFY_H

#include "postsan/job.h"

#ifdef __cplusplus
extern "C" {
#endif

struct postsan_verify_options {
    uint32_t size;
    uint32_t reserved; /* Zero. */
    /* The caller's own linker sets: a NULL-terminated list of "SECTION=SIZE". */
    const char *const *records;
    /* The original of a rewritten file. `paths` must then name that one file. */
    const char *against;
};

/* Verifies a NULL-terminated list of ELF, PE and Mach-O files, packages and directory trees. In a
 * tree or a package, symbolic links and files that are not binaries are skipped. An input that
 * cannot be judged counts among the report's failures, or fails the call if it is the only one and
 * gave no finding. The call also fails if it finds no binary.
 *
 * The binaries of a package are copied one at a time to a temporary file in $TMPDIR.
 * PE and Mach-O headers are read in a child process, which is forked and waited for. */
int postsan_verify(postsan_job *job, const char *const *paths,
                   const struct postsan_verify_options *options, postsan_report **report);

#ifdef __cplusplus
}
#endif

#endif
