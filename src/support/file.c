#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#include "support/bytes.h"

enum {
    MOST_GIBIBYTES = 64,
    LARGE_FILE = 16 << 20,
};

static void close_file(void *resource)
{
    struct file *file = resource;
    if (file->size)
        munmap((void *)file->bytes, file->size);
    close(file->descriptor);
}

static struct file *new_file(struct context *ctx, const char *path)
{
    struct file *file = NEW(ctx, struct file, 1);
    file->path = context_copy(ctx, path, strlen(path) + 1);
    file->bytes = (const uint8_t *)"";
    return file;
}

int file_map(struct context *ctx, struct file *file)
{
    if (fstat(file->descriptor, &file->status) || !S_ISREG(file->status.st_mode))
        return fail(ctx, ERR_IO, "%s: not a regular file; name a file", file->path);
    size_t size = (size_t)file->status.st_size;
    if (size > (size_t)MOST_GIBIBYTES << 30)
        return fail(ctx, ERR_LIMIT, "%s: larger than the limit of %d GiB; strip or split it",
                    file->path, MOST_GIBIBYTES);
    if (size) {
        void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file->descriptor, 0);
        if (bytes == MAP_FAILED)
            return fail(ctx, ERR_IO, "%s: cannot map: %s", file->path, strerror(errno));
        file->bytes = bytes;
        file->size = size;
    }
    return 0;
}

int file_open(struct context *ctx, const char *path, const struct file **result)
{
    struct file *file = new_file(ctx, path);
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* A FIFO must not block. */
    if (file->descriptor < 0)
        return fail(ctx, ERR_IO, "%s: cannot open: %s", path, strerror(errno));
    context_defer(ctx, close_file, file);
    TRY(file_map(ctx, file));
    *result = file;
    return 0;
}

const char *path_resolved(struct context *ctx, const char *path)
{
    char *absolute = realpath(path, NULL);
    context_defer(ctx, free, absolute);
    return absolute ? absolute : path;
}

const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : P_tmpdir;
}

int file_create_temporary(struct context *ctx, const char *path, struct file **result)
{
    struct file *file = new_file(ctx, path);
    char *pattern = context_format(ctx, "%s/postsan-XXXXXX", temporary_folder());
    file->descriptor = mkostemp(pattern, O_CLOEXEC);
    if (file->descriptor < 0)
        return fail(ctx, ERR_IO, "%s: cannot make a temporary file in %s: %s; set TMPDIR", path,
                    temporary_folder(), strerror(errno));
    unlink(pattern);
    context_defer(ctx, close_file, file);
    *result = file;
    return 0;
}

void file_release(const struct file *file)
{
    if (file->size >= LARGE_FILE)
        madvise((void *)file->bytes, file->size, MADV_DONTNEED);
}

void *file_copy(struct context *ctx, const struct file *file, const uint8_t *bytes, uint64_t size)
{
    uint8_t *copy = context_alloc(ctx, size, 1);
    for (uint64_t at = 0; at < size; at += LARGE_FILE) {
        if (at)
            file_release(file);
        memcpy(copy + at, bytes + at, MIN(size - at, LARGE_FILE));
    }
    return copy;
}

uint64_t file_hash(const struct file *file, uint64_t offset, uint64_t size)
{
    const uint64_t window = UINT64_C(4) << 20;
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset(&state);
    for (uint64_t end = offset + size; offset < end;) {
        uint64_t step = MIN(end - offset, window - offset % window);
        XXH3_64bits_update(&state, file->bytes + offset, step);
        if (step == window)
            madvise((void *)(file->bytes + offset), window, MADV_DONTNEED);
        offset += step;
    }
    return XXH3_64bits_digest(&state);
}

uint64_t bytes_hash(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}
