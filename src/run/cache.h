/* The cache of rewritten files. An entry is a folder, named by a key, with a verdict and the
 * copies.
 *
 * Nothing is taken on trust: a copy appears by a rename, its verdict after it, and a copy counts
 * only if it is what the verdict describes. Locks are flock()s, which a killed process gives up. A
 * writer locks the folder, and a user holds a shared lock on the copy; eviction needs both. */
#ifndef RUN_CACHE_H
#define RUN_CACHE_H

#include "rewrite/result.h"
#include "support/bytes.h"

enum {
    LONGEST_COPY_NAME = 120,
    LONGEST_REFUSAL = 1024,
};

/* What became of a rewrite. */
struct verdict {
    int status;
    char why[LONGEST_REFUSAL];
    char name[LONGEST_COPY_NAME + 1]; /* Of the first copy. */
    uint64_t stamp, hash;             /* Of that too. */
    struct rewrite_totals totals;
};

/* The folder in the user's XDG cache folder. */
int cache_default_folder(struct context *ctx, const char **folder);
/* Makes the folder if need be, and sees that it is the user's alone. */
int cache_open(struct context *ctx, const char *folder);
/* Stores a small file outside the entries, unless it is there. It is never evicted. */
int cache_keep_file(struct context *ctx, const char *path, const void *bytes, size_t size);

/* The folder for an input and all else that shapes its copy, which `rest` spells out. */
const char *cache_entry(struct context *ctx, const char *folder, uint64_t input_hash,
                        const char *rest);
/* Whether the entry has a verdict, which then counts as used. */
bool cache_read_verdict(struct context *ctx, const char *entry, struct verdict *verdict);
/* Whether `copy` is what the verdict describes. If so, it stays for as long as the context. */
bool cache_hold_copy(struct context *ctx, const char *copy, const struct verdict *verdict);

/* Makes the entry, and waits to be its only writer for as long as the context lasts. */
int cache_lock_entry(struct context *ctx, const char *entry);
/* Completes the verdict from its copy, unless it is a refusal, and stores it. */
int cache_write_verdict(struct context *ctx, const char *entry, struct verdict *verdict);
/* Makes `to` another file with the bytes of `from`. */
int cache_duplicate(struct context *ctx, const char *from, const char *to);

/* Evicts what was used longest ago, down to `limit` bytes or 0 for the default. What a running
 * program uses stays. */
void cache_trim(struct context *ctx, const char *folder, uint64_t limit);
/* Evicts every entry that no running program uses. */
void cache_clear(struct context *ctx, const char *folder);

#endif
