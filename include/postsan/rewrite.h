/* Giving the globals of a linked file redzones, and checking its loads and stores. */
#ifndef POSTSAN_REWRITE_H
#define POSTSAN_REWRITE_H

#include "postsan/job.h"

#ifdef __cplusplus
extern "C" {
#endif

enum postsan_checks {
    POSTSAN_CHECKS_ALL = 0,
    POSTSAN_CHECKS_WRITES = 1,
    POSTSAN_CHECKS_NONE = 2, /* Only what the runtime itself sees, such as libc's copies. */
};

#define POSTSAN_MAX_REDZONE (1U << 20)

/* Lists are NULL-terminated. */
struct postsan_rewrite_options {
    uint32_t size;
    uint32_t checks;                  /* enum postsan_checks */
    const char *runtime;              /* "asan", "trap", "guard", "valgrind"; "auto" or NULL. */
    const char *runtime_path;         /* The shared ASan library that the output loads. */
    const char *const *keep_sections; /* Globs of sections whose globals stay in place. */
    const char *const *required;      /* Globs of globals; one not protected is a finding. */
    uint64_t redzone;                 /* The least, in bytes, up to POSTSAN_MAX_REDZONE. */
    uint32_t exact;                   /* Nonzero leaves out the protection that is inferred. */
    uint32_t unoptimized;             /* Nonzero gives every access a full check of its own. */
    /* The input's separate debug file, or a directory to search in place of /usr/lib/debug. */
    const char *debug_file;
    const char *const *ignorelists; /* Files in the sanitizers' special case list format. */
    const char *backup_suffix;      /* If given, a replaced input stays under its name plus this. */
    uint64_t guards_before; /* Nonzero has the guard runtime catch underflows, not overflows. */
    uint64_t strict_loads;  /* Nonzero reports every load that takes in an invalid byte. */
};

/* Rewrites an ELF executable or shared library. A NULL `output` replaces the input. On failure
 * nothing is written. */
int postsan_rewrite(postsan_job *job, const char *input, const char *output,
                    const struct postsan_rewrite_options *options, postsan_report **report);

/* Replaces each file of a NULL-terminated list, and the executables and libraries under each folder
 * in it. A file that fails counts among the report's failures, and the rest go on. A list of just
 * one file is treated as by postsan_rewrite(). */
int postsan_rewrite_in_place(postsan_job *job, const char *const *paths,
                             const struct postsan_rewrite_options *options,
                             postsan_report **report);

/* Reports what postsan_rewrite() would do with each global and function, and why. `name` is a glob
 * that selects some of them, or NULL. Nothing is written. */
int postsan_explain(postsan_job *job, const char *input, const char *name,
                    const struct postsan_rewrite_options *options, postsan_report **report);

#ifdef __cplusplus
}
#endif

#endif
