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
};

/* Opens a regular file until the context is freed. */
int file_open(struct context *ctx, const char *path, const struct file **file);

/* XXH3-64 of a range, read without keeping its pages resident. */
uint64_t file_hash(const struct file *file, uint64_t offset, uint64_t size);
/* The same of bytes in memory. */
uint64_t bytes_hash(const void *bytes, size_t size);

#endif
