#include "package/stream.h"

#include <errno.h>
#include <unistd.h>
#include <zlib.h>

#include "support/bytes.h"

/* docs/offload.md states these. */
enum {
    BASE_GIBIBYTES = 1,
    MOST_EXPANSION = 256,
    MOST_GIBIBYTES = 256,
};

enum {
    BLOCK_SIZE = 64 * 1024,
    GZIP_WINDOW_BITS = MAX_WBITS + 16, /* zlib's way to ask for gzip's header and trailer. */
    PLAIN_FILTERS = 1,                 /* libarchive counts its input as a filter. */
};

struct allowance allowance_for(const struct file *package)
{
    uint64_t bytes = ((uint64_t)BASE_GIBIBYTES << 30) + MOST_EXPANSION * package->size;
    return (struct allowance){package->path, MIN(bytes, (uint64_t)MOST_GIBIBYTES << 30), 0};
}

int allowance_check(struct context *ctx, struct allowance *allowance, uint64_t bytes)
{
    if (!allowance->status && bytes > allowance->bytes)
        allowance->status = fail(ctx, ERR_LIMIT,
                                 "%s: expands past the limit of %d GiB plus %d times its size, or "
                                 "%d GiB in all; unpack it first",
                                 allowance->path, BASE_GIBIBYTES, MOST_EXPANSION, MOST_GIBIBYTES);
    return allowance->status;
}

int stream_damaged(const struct stream *source, const char *what)
{
    if (source->status)
        return source->status;
    what = what ? what : "it is truncated";
    return fail(source->ctx, ERR_MALFORMED,
                "%s: damaged or unreadable package: %.*s; get an intact copy", source->path,
                (int)strcspn(what, "\n"), what);
}

/* Runs inside libarchive's callbacks, so it allocates nothing. */
static int fill_block(struct stream *stream)
{
    TRY(stream->allowance->status);
    for (stream->filled = 0; stream->filled < BLOCK_SIZE && !stream->has_ended;) {
        ssize_t got =
            stream->pull(stream, stream->block + stream->filled, BLOCK_SIZE - stream->filled);
        if (got < 0)
            return (int)got;
        stream->has_ended = !got;
        stream->filled += (size_t)got;
    }
    TRY(allowance_check(stream->ctx, stream->allowance, stream->filled));
    stream->allowance->bytes -= stream->filled;
    stream->size += stream->filled;
    return 0;
}

int stream_next(struct stream *stream)
{
    if (!stream->status && !stream->is_held)
        stream->status = fill_block(stream);
    stream->is_held = false;
    return stream->status;
}

int stream_peek(struct stream *stream, struct file *head)
{
    TRY(stream_next(stream));
    stream->is_held = true;
    *head = (struct file){
        .path = stream->path, .descriptor = -1, .bytes = stream->block, .size = stream->filled};
    return 0;
}

int stream_drain(struct stream *stream)
{
    do
        TRY(stream_next(stream));
    while (stream->filled);
    return stream->allowance->status;
}

static int cannot_save(const struct stream *stream)
{
    return fail(stream->ctx, ERR_IO, "%s: cannot write a temporary file in %s: %s; set TMPDIR",
                stream->path, temporary_folder(), strerror(errno));
}

/* A block of zeros stays a hole. */
static int save_block(const struct stream *stream, int descriptor)
{
    if (!stream->block[0] && memcmp(stream->block, stream->block + 1, stream->filled - 1) == 0)
        return 0;
    for (size_t done = 0; done < stream->filled;) {
        ssize_t wrote = pwrite(descriptor, stream->block + done, stream->filled - done,
                               (off_t)(stream->size - stream->filled + done));
        if (wrote <= 0)
            return cannot_save(stream);
        done += (size_t)wrote;
    }
    return 0;
}

int stream_save(struct stream *stream, const struct file **result)
{
    struct file *file;
    *result = stream->file;
    if (stream->file) {
        stream->has_ended = true; /* Its reader takes over, so there is no rest to drain. */
        return 0;
    }
    TRY(file_create_temporary(stream->ctx, stream->path, &file));
    while (!stream_next(stream) && stream->filled)
        TRY(save_block(stream, file->descriptor));
    TRY(stream->status);
    if (ftruncate(file->descriptor, (off_t)stream->size))
        return cannot_save(stream);
    file->in_package = true;
    *result = file;
    return file_map(stream->ctx, file);
}

static struct stream *new_stream(struct stream model)
{
    model.block = context_resize(model.ctx, NULL, BLOCK_SIZE, 1);
    return context_copy(model.ctx, &model, sizeof model);
}

struct range {
    int descriptor;
    uint64_t start, end;
};

/* Reading spares the resident pages that the file's mapping would cost. */
static ssize_t pull_range(struct stream *stream, uint8_t *to, size_t size)
{
    struct range *range = stream->state;
    ssize_t got =
        pread(range->descriptor, to, MIN(size, range->end - range->start), (off_t)range->start);
    if (got < 0)
        return fail(stream->ctx, ERR_IO, "%s: cannot read: %s", stream->path, strerror(errno));
    range->start += (uint64_t)got;
    return got;
}

struct stream *stream_of_range(struct context *ctx, struct allowance *allowance,
                               const struct file *file, uint64_t offset, uint64_t size)
{
    struct range range = {file->descriptor, offset, offset + size};
    return new_stream((struct stream){.ctx = ctx,
                                      .path = file->path,
                                      .allowance = allowance,
                                      .file = size == file->size ? file : NULL,
                                      .pull = pull_range,
                                      .state = context_copy(ctx, &range, sizeof range)});
}

/* A wrong checksum is only a warning to libarchive, but here it is damage. */
static ssize_t pull_member(struct stream *stream, uint8_t *to, size_t size)
{
    ssize_t got = archive_read_data(stream->state, to, size);
    return got < 0 ? stream_damaged(stream->source, archive_error_string(stream->state)) : got;
}

struct stream *stream_of_member(struct context *ctx, const char *path, struct stream *source,
                                struct archive *archive)
{
    return new_stream((struct stream){.ctx = ctx,
                                      .path = path,
                                      .allowance = source->allowance,
                                      .pull = pull_member,
                                      .state = archive,
                                      .source = source});
}

/* libarchive does not check gzip's CRC, so zlib reads this one. A gzip file may be several
 * streams end to end, and be padded with zeros. */
static ssize_t pull_gzip(struct stream *stream, uint8_t *to, size_t size)
{
    z_stream *zlib = stream->state;
    struct stream *source = stream->source;
    zlib->next_out = to;
    zlib->avail_out = (uInt)size;
    while (zlib->avail_out) {
        if (!zlib->avail_in) {
            TRY(stream_next(source));
            zlib->next_in = source->block;
            zlib->avail_in = (uInt)source->filled;
        }
        if (!zlib->total_in && (!zlib->avail_in || *zlib->next_in != 0x1f))
            break;
        int result = inflate(zlib, Z_NO_FLUSH);
        if (result == Z_STREAM_END)
            result = inflateReset(zlib);
        if (result != Z_OK)
            return stream_damaged(source, zlib->msg);
    }
    return (ssize_t)(size - zlib->avail_out);
}

static void close_gzip(void *zlib)
{
    inflateEnd(zlib);
}

static struct stream *unwrap_gzip(struct stream *source)
{
    z_stream *zlib = NEW(source->ctx, z_stream, 1);
    if (inflateInit2(zlib, GZIP_WINDOW_BITS) != Z_OK)
        context_out_of_memory(source->ctx);
    context_defer(source->ctx, close_gzip, zlib);
    return new_stream((struct stream){.ctx = source->ctx,
                                      .path = source->path,
                                      .allowance = source->allowance,
                                      .pull = pull_gzip,
                                      .state = zlib,
                                      .source = source});
}

static void close_reader(void *archive)
{
    archive_read_free(archive);
}

struct archive *stream_new_reader(const struct stream *source)
{
    struct archive *archive = archive_read_new();
    if (!archive)
        context_out_of_memory(source->ctx);
    context_defer(source->ctx, close_reader, archive);
    return archive;
}

static ssize_t feed_reader(struct archive *archive, void *data, const void **block)
{
    (void)archive;
    struct stream *source = data;
    *block = source->block;
    return stream_next(source) ? ARCHIVE_FATAL : (ssize_t)source->filled;
}

int stream_open_reader(struct stream *source, struct archive *archive)
{
    if (archive_read_open(archive, source, NULL, feed_reader, NULL) != ARCHIVE_OK)
        return stream_damaged(source, archive_error_string(archive));
    return 0;
}

int stream_unwrap(struct stream *source, enum package_kind kind, struct stream **stream)
{
    static int (*const support[])(struct archive *) = {
        [PACKAGE_RPM] = archive_read_support_filter_rpm,
        [PACKAGE_BZIP2] = archive_read_support_filter_bzip2,
        [PACKAGE_XZ] = archive_read_support_filter_xz,
        [PACKAGE_ZSTD] = archive_read_support_filter_zstd,
        [PACKAGE_LZ4] = archive_read_support_filter_lz4,
    };
    if (kind == PACKAGE_GZIP) {
        *stream = unwrap_gzip(source);
        return 0;
    }
    struct archive *archive = stream_new_reader(source);
    struct archive_entry *entry;
    /* Without the library for a filter, libarchive would run a program instead. */
    if (support[kind](archive) != ARCHIVE_OK)
        return fail(source->ctx, ERR_UNSUPPORTED,
                    "%s: libarchive was built without its compression; unpack it first",
                    source->path);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    TRY(stream_open_reader(source, archive));
    /* libarchive applies a filter as often as it fits, and the layers between would go uncounted.
     */
    if (archive_filter_count(archive) != PLAIN_FILTERS + 1)
        return stream_damaged(source, "its header is wrong, or it is compressed twice over");
    int result = archive_read_next_header(archive, &entry);
    if (result != ARCHIVE_OK && (result != ARCHIVE_EOF || kind == PACKAGE_RPM))
        return stream_damaged(source, archive_error_string(archive));
    *stream = stream_of_member(source->ctx, source->path, source, archive);
    (*stream)->has_ended = result == ARCHIVE_EOF;
    return 0;
}
