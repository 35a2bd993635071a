/* Running a program with checks in it and in its libraries, while no installed file changes. */
#ifndef POSTSAN_RUN_H
#define POSTSAN_RUN_H

#include "postsan/rewrite.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Lists are NULL-terminated. A glob with a slash is for a file's path, and any other for its name.
 */
struct postsan_run_options {
    uint32_t size;
    uint32_t trace_children; /* Nonzero also checks the programs that it starts. */
    const char *const *only; /* Globs of the files to check; by default all. */
    const char *const *skip; /* Globs of files to leave out. */
    uint64_t cache_size;     /* The cache's limit in bytes; by default 4 GiB. */
    /* The postsan command, which the program runs when it opens a library; by default the one on
     * the PATH. It prints its warnings on the program's standard error. */
    const char *helper;
    uint32_t verbose; /* Nonzero has it print its reports there too. */
    uint32_t format;  /* Their enum postsan_format. */
};

/* What to pass to execve() or posix_spawn(), from the same working directory. */
struct postsan_launch {
    const char *path;
    char *const *arguments;
    char *const *environment; /* Made from the caller's. */
};

/* Gets `command` ready to run: finds its program as a shell does, and puts rewritten copies of that
 * and its libraries in the user's cache. Each rewrite runs in a forked child. The report lists the
 * files, and a warning names each that cannot be rewritten. The runtime may be asan or trap. */
int postsan_run(postsan_job *job, const char *const *command,
                const struct postsan_rewrite_options *rewrite_options,
                const struct postsan_run_options *run_options, const struct postsan_launch **launch,
                postsan_report **report);

/* Empties the cache, apart from what running programs use. */
int postsan_run_clear_cache(postsan_job *job);

/* The helper's work, for `HELPER run --serve -- WORD...`. It must print `remarks` on its standard
 * error and `answer` on its standard output, which is a socket. It then shuts that for writing, and
 * keeps the job until the other side closes it. */
int postsan_run_serve(postsan_job *job, const char *const *words, const char **answer,
                      const char **remarks);

#ifdef __cplusplus
}
#endif

#endif
