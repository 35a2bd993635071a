/* The bytes of a package's layers, each read once and in order. Private to src/package. */
#ifndef PACKAGE_STREAM_H
#define PACKAGE_STREAM_H

#include <archive.h>
#include <sys/types.h>

#include "package/kind.h"

/* What all the streams of one package share. */
struct allowance {
    const char *path;
    uint64_t bytes; /* How many more its layers may yield. */
    int status;     /* Set once the package is past a limit, which ends every stream. */
};

struct stream {
    struct context *ctx;
    const char *path;
    struct allowance *allowance;
    const struct file *file; /* If the stream is all of a file. */
    /* Yields up to `size` bytes, 0 at the end, or a status. */
    ssize_t (*pull)(struct stream *stream, uint8_t *to, size_t size);
    void *state;
    struct stream *source;

    uint8_t *block;
    size_t filled; /* Of `block`. It is full unless the stream ends there. */
    bool is_held;  /* The next stream_next() yields the same block. */
    bool has_ended;
    uint64_t size; /* So far. */
    int status;    /* The first failure, which every later read repeats. */
};

struct allowance allowance_for(const struct file *package);
/* Refuses the package unless it may yield `bytes` more. */
int allowance_check(struct context *ctx, struct allowance *allowance, uint64_t bytes);

/* A range of a file, which must lie within it. */
struct stream *stream_of_range(struct context *ctx, struct allowance *allowance,
                               const struct file *file, uint64_t offset, uint64_t size);
/* The member at whose header `archive` stands. */
struct stream *stream_of_member(struct context *ctx, const char *path, struct stream *source,
                                struct archive *archive);
/* What one layer of compression, or an rpm's header, wraps. */
int stream_unwrap(struct stream *source, enum package_kind kind, struct stream **stream);

/* Reads the next block. At the end `filled` is 0. */
int stream_next(struct stream *stream);
/* Its first block, as a file that has no descriptor. The block stays unread. */
int stream_peek(struct stream *stream, struct file *head);
/* Reads the rest, since checksums come last. */
int stream_drain(struct stream *stream);
/* The whole of an unread stream as a file. */
int stream_save(struct stream *stream, const struct file **file);

/* A reader that lasts as the stream's context does. Choose its formats, then open it. */
struct archive *stream_new_reader(const struct stream *source);
int stream_open_reader(struct stream *source, struct archive *archive);
/* Fails as `source` did, if it did, and otherwise calls it damaged. `what` may be NULL. */
int stream_damaged(const struct stream *source, const char *what);

#endif
