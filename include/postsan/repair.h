/* Packing the records that a compiler's AddressSanitizer padded. */
#ifndef POSTSAN_REPAIR_H
#define POSTSAN_REPAIR_H

#include "postsan/job.h"

#ifdef __cplusplus
extern "C" {
#endif

struct postsan_repair_options {
    uint32_t size;
    uint32_t dry_run; /* Nonzero plans and reports the changes, but writes nothing. */
    /* The caller's own linker sets: a NULL-terminated list of "SECTION=SIZE". */
    const char *const *records;
    const char *backup_suffix; /* If given, a replaced input stays under its name plus this. */
    /* Nonzero lets a signer's signature go. An ad-hoc one is made again in any case. */
    uint32_t remove_signature;
    uint32_t reserved; /* Zero. */
};

/* Repairs an ELF, PE or Mach-O executable or library. A NULL `output` replaces the input. A healthy
 * file comes out byte for byte the same. On failure nothing is written. */
int postsan_repair(postsan_job *job, const char *input, const char *output,
                   const struct postsan_repair_options *options, postsan_report **report);

/* Repairs in place the files that a NULL-terminated list names, and the binaries in its folders.
 * A file that is refused stays as it was, and counts in postsan_report_failures(). A list of just
 * one file gives the report and the status of postsan_repair(). */
int postsan_repair_in_place(postsan_job *job, const char *const *paths,
                            const struct postsan_repair_options *options, postsan_report **report);

#ifdef __cplusplus
}
#endif

#endif
