/* Each layer is a stream that reads from the one around it, so a compressed tarball is never stored
 * whole. Every layer is read to its end: damage to a member's first bytes would otherwise make a
 * binary look like some other file. */
#include "package/walk.h"

#include <archive_entry.h>
#include <locale.h>
#include <unistd.h>

#include "package/rpm.h"
#include "package/stream.h"
#include "support/bytes.h"
#include "support/text.h"

/* docs/offload.md states these. */
enum {
    MOST_LAYERS = 16,
    MOST_MEMBERS = 1000000,
};

enum {
    LONGEST_NAME = 1024,
    ZIP_BLOCK_SIZE = 64 * 1024,
};

struct walk {
    struct context *ctx;
    const struct package_visitor *visitor;
    struct allowance allowance;
    uint64_t members;
    unsigned layers; /* Around the current stream. */
    locale_t utf8;   /* Or 0 on a system that lacks it. */
};

static int walk_stream(struct walk *walk, struct stream *stream);

static int refuse(struct walk *walk, int limit, const char *what)
{
    return walk->allowance.status =
               fail(walk->ctx, ERR_LIMIT, "%s: has more than the limit of %d %s; unpack it first",
                    walk->allowance.path, limit, what);
}

static int check_members(struct walk *walk, uint64_t count)
{
    return count > MOST_MEMBERS ? refuse(walk, MOST_MEMBERS, "members") : 0;
}

/* Yields NULL at the end. libarchive converts names to the thread's locale, and drops those that it
 * cannot. That is all it warns of here. */
static int read_header(const struct walk *walk, const struct stream *source,
                       struct archive *archive, struct archive_entry **entry)
{
    locale_t callers = uselocale(walk->utf8);
    int result = archive_read_next_header(archive, entry);
    uselocale(callers);
    if (result == ARCHIVE_EOF)
        *entry = NULL;
    else if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
        return stream_damaged(source, archive_error_string(archive));
    return source->status;
}

static const char *name_of(struct archive_entry *entry)
{
    const char *name = archive_entry_pathname(entry);
    return !name ? "(unreadable name)" : text_starts(name, "./") ? name + 2 : name;
}

static uint64_t declared_size(struct archive_entry *entry)
{
    return (uint64_t)MAX(archive_entry_size(entry), 0);
}

/* A failure within a member is its own, unless the layer around it is at fault. */
static int walk_member(struct walk *walk, struct stream *member)
{
    int status = walk_stream(walk, member);
    TRY(stream_drain(member));
    tree_note_failure(walk->ctx, member->path, status, walk->visitor->failures);
    return 0;
}

static int walk_entry(struct walk *walk, struct stream *source, struct archive *archive,
                      struct archive_entry *entry)
{
    TRY(allowance_check(walk->ctx, &walk->allowance, declared_size(entry)));
    struct context *scratch = context_child(source->ctx);
    const char *path =
        context_format(scratch, "%s!%.*s", source->path, LONGEST_NAME, name_of(entry));
    int status = walk_member(walk, stream_of_member(scratch, path, source, archive));
    context_free(scratch);
    return status;
}

/* An ar file's symbol index and table of long names. */
static bool is_index(const char *name)
{
    static const char *const names[] = {"/", "//", "/SYM64/"};
    return TEXT_AMONG(name, names) || text_starts(name, "__.SYMDEF");
}

/* libarchive takes a missing or partial header for the end of an archive. */
static int check_end(struct stream *source, enum package_kind kind, struct archive *archive)
{
    uint64_t used = (uint64_t)archive_filter_bytes(archive, 0);
    uint64_t marker = used - (uint64_t)archive_read_header_position(archive);
    TRY(stream_drain(source));
    bool is_cut = kind == PACKAGE_AR ? used < source->size : kind == PACKAGE_TAR && !marker;
    return is_cut ? stream_damaged(source, NULL) : 0;
}

static int walk_entries(struct walk *walk, struct stream *source, enum package_kind kind,
                        struct archive *archive)
{
    for (unsigned indexes = 0;;) {
        struct archive_entry *entry;
        TRY(read_header(walk, source, archive, &entry));
        if (!entry)
            return check_end(source, kind, archive);
        TRY(check_members(walk, ++walk->members));
        /* A Windows .lib has two indexes. It holds COFF objects, which postsan does not read, and
         * long names in a form that libarchive does not. */
        if (kind == PACKAGE_AR && text_equal(name_of(entry), "/") && ++indexes == 2) {
            ++*walk->visitor->skipped;
            return 0;
        }
        /* Types are not asked, since many writers of zip and ar files record none. Folders, devices
         * and hard links have no bytes. */
        bool has_bytes = declared_size(entry) && archive_entry_filetype(entry) != AE_IFLNK;
        if (has_bytes && !(kind == PACKAGE_AR && is_index(name_of(entry))))
            TRY(walk_entry(walk, source, archive, entry));
    }
}

static int walk_archive(struct walk *walk, struct stream *source, enum package_kind kind)
{
    struct archive *archive = stream_new_reader(source);
    if (kind == PACKAGE_AR)
        archive_read_support_format_ar(archive);
    else if (kind == PACKAGE_TAR)
        archive_read_support_format_tar(archive);
    else
        archive_read_support_format_cpio(archive);
    TRY(stream_open_reader(source, archive));
    return walk_entries(walk, source, kind, archive);
}

/* By its central directory, as installers read it; so a truncated one does not open. */
static int open_zip(const struct stream *source, const struct file *file, struct archive **archive)
{
    *archive = stream_new_reader(source);
    archive_read_support_format_zip_seekable(*archive);
    lseek(file->descriptor, 0, SEEK_SET);
    if (archive_read_open_fd(*archive, file->descriptor, ZIP_BLOCK_SIZE) != ARCHIVE_OK)
        return stream_damaged(source, "its central directory is missing");
    return 0;
}

/* A zip file's sizes can be added up without expanding anything. */
static int check_zip(struct walk *walk, const struct stream *source, struct archive *archive)
{
    for (uint64_t members = walk->members, bytes = 0;;) {
        struct archive_entry *entry;
        TRY(read_header(walk, source, archive, &entry));
        if (!entry)
            return 0;
        TRY(check_members(walk, ++members));
        TRY(allowance_check(walk->ctx, &walk->allowance, bytes += declared_size(entry)));
    }
}

static int walk_zip(struct walk *walk, struct stream *source)
{
    const struct file *file;
    struct archive *archive;
    TRY(stream_save(source, &file));
    TRY(open_zip(source, file, &archive));
    TRY(check_zip(walk, source, archive));
    TRY(open_zip(source, file, &archive));
    return walk_entries(walk, source, PACKAGE_ZIP, archive);
}

static int walk_universal(struct walk *walk, struct stream *source)
{
    const struct file *file;
    TRY(stream_save(source, &file));
    for (uint64_t i = 0, offset, size; package_slice(file, i, &offset, &size); i++) {
        if (!range_fits(offset, size, file->size))
            return stream_damaged(source, NULL);
        TRY(check_members(walk, ++walk->members));
        struct context *scratch = context_child(source->ctx);
        int status =
            walk_stream(walk, stream_of_range(scratch, &walk->allowance, file, offset, size));
        context_free(scratch);
        TRY(status);
    }
    return 0;
}

/* Damage to the wrapping explains any failure within, so it comes first. */
static int walk_wrapped(struct walk *walk, struct stream *source, enum package_kind kind)
{
    struct stream *inner;
    struct file head;
    TRY(stream_unwrap(source, kind, &inner));
    TRY(stream_peek(inner, &head));
    if (kind == PACKAGE_RPM && !file_is_package(&head))
        return stream_damaged(source, "its payload is of no known kind");
    int status = walk_stream(walk, inner);
    TRY(stream_drain(inner));
    return status;
}

static int walk_rpm(struct walk *walk, struct stream *source)
{
    const struct file *file;
    TRY(stream_save(source, &file));
    TRY(rpm_check_sum(source, file));
    return walk_wrapped(walk, stream_of_range(source->ctx, &walk->allowance, file, 0, file->size),
                        PACKAGE_RPM);
}

static int walk_layer(struct walk *walk, struct stream *stream, enum package_kind kind)
{
    switch (kind) {
    case PACKAGE_ZIP:
        return walk_zip(walk, stream);
    case PACKAGE_RPM:
        return walk_rpm(walk, stream);
    case PACKAGE_UNIVERSAL:
        return walk_universal(walk, stream);
    case PACKAGE_AR:
    case PACKAGE_TAR:
    case PACKAGE_CPIO:
        return walk_archive(walk, stream, kind);
    default:
        return walk_wrapped(walk, stream, kind);
    }
}

static int walk_stream(struct walk *walk, struct stream *stream)
{
    const struct package_visitor *visitor = walk->visitor;
    struct file head;
    TRY(stream_peek(stream, &head));
    if (visitor->wants(&head)) {
        const struct file *member;
        TRY(stream_save(stream, &member));
        return visitor->visit(visitor->data, stream->ctx, member);
    }
    enum package_kind kind = package_kind_of(&head);
    if (kind == PACKAGE_NONE) {
        ++*visitor->skipped;
        return 0;
    }
    if (walk->layers == MOST_LAYERS)
        return refuse(walk, MOST_LAYERS, "layers of archives and compression");
    walk->layers++;
    int status = walk_layer(walk, stream, kind);
    walk->layers--;
    return status;
}

static void close_locale(void *locale)
{
    freelocale(locale);
}

int package_walk(struct context *ctx, const struct file *package,
                 const struct package_visitor *visitor)
{
    struct context *scratch = context_child(ctx);
    struct walk walk = {.ctx = ctx,
                        .visitor = visitor,
                        .allowance = allowance_for(package),
                        .utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0)};
    if (walk.utf8)
        context_defer(scratch, close_locale, walk.utf8);
    int status =
        walk_stream(&walk, stream_of_range(scratch, &walk.allowance, package, 0, package->size));
    context_free(scratch);
    return status;
}
