/* Input files, mapped whole. */
#ifndef SUPPORT_FILE_H
#define SUPPORT_FILE_H

#include <sys/stat.h>

#include "support/context.h"

struct file {
    const char *path;
    int descriptor;
    const uint8_t *bytes; /* Mapped, so untouched pages cost nothing. */
    uint64_t size;
    struct stat status;
    bool in_package; /* Then `path` is only a name, such as PACKAGE!MEMBER. */
};

/* Opens a regular file until the context is freed. */
int file_open(struct context *ctx, const char *path, const struct file **file);

/* Starts an empty file in $TMPDIR that has no name there, and so goes with the context. `path` is
 * what messages call it. Write to its descriptor, then call file_map(). */
int file_create_temporary(struct context *ctx, const char *path, struct file **file);
int file_map(struct context *ctx, struct file *file);
/* The absolute path with no symbolic link, or `path` itself if it leads nowhere. */
const char *path_resolved(struct context *ctx, const char *path);
/* $TMPDIR, or the system's default. */
const char *temporary_folder(void);

/* Gives back the pages of a large file that have been read. They return when they are read again.
 */
void file_release(const struct file *file);
/* Copies bytes that may lie in the file, without keeping them in memory twice. */
void *file_copy(struct context *ctx, const struct file *file, const uint8_t *bytes, uint64_t size);

/* XXH3-64 of a range, read without keeping its pages resident. */
uint64_t file_hash(const struct file *file, uint64_t offset, uint64_t size);
/* The same of bytes in memory. */
uint64_t bytes_hash(const void *bytes, size_t size);

#endif
