#include "run/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "rewriter_id.h" /* Made by mk/run.mk. */
#include "runtime/loader/protocol.h"
#include "support/output.h"
#include "support/text.h"

#define VERDICT_NAME ".verdict"
#define OTHER_FOLDER "set XDG_CACHE_HOME to another folder"

enum {
    ENTRY_FORMAT = 1,
    /* glibc passes over an audit library whose path has 255 bytes. */
    LONGEST_FOLDER = 200,
    PASSWD_TEXT_SIZE = 16384,
};

static int cannot_use(struct context *ctx, const char *path)
{
    return fail(ctx, ERR_IO, "%s: cannot write: %s; %s", path, strerror(errno),
                errno == ENOSPC || errno == EDQUOT ? "free some space, or " OTHER_FOLDER
                                                   : OTHER_FOLDER);
}

int cache_default_folder(struct context *ctx, const char **folder)
{
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    struct passwd account, *found = NULL;
    if ((!home || *home != '/') &&
        !getpwuid_r(geteuid(), &account, NEW(ctx, char, PASSWD_TEXT_SIZE), PASSWD_TEXT_SIZE,
                    &found))
        home = found ? found->pw_dir : NULL;
    if (base && *base == '/') /* The XDG specification has a relative path ignored. */
        *folder = context_format(ctx, "%s/postsan/run", base);
    else if (home && *home == '/')
        *folder = context_format(ctx, "%s/.cache/postsan/run", home);
    else
        return fail(ctx, ERR_USAGE, "there is no home folder for the cache; set XDG_CACHE_HOME");
    if (strpbrk(*folder, ":$\n") || strlen(*folder) > LONGEST_FOLDER)
        return fail(
            ctx, ERR_LIMIT,
            "%s: the loader takes no cache path with ':', '$' or over %d bytes; " OTHER_FOLDER,
            *folder, LONGEST_FOLDER);
    return 0;
}

/* The programs in it run as the user, so no one else may put one there. */
static int make_private(struct context *ctx, const char *folder, mode_t forbidden)
{
    struct stat status;
    if (stat(folder, &status))
        return cannot_use(ctx, folder);
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return fail(ctx, ERR_IO, "%s: not a folder of your own; " OTHER_FOLDER, folder);
    if (status.st_mode & forbidden && chmod(folder, status.st_mode & ALLPERMS & ~forbidden))
        return cannot_use(ctx, folder);
    return 0;
}

static int make_folder(const char *path)
{
    /* The user's umask may take away the user's own rights. */
    return mkdir(path, S_IRWXU) ? errno != EEXIST : chmod(path, S_IRWXU);
}

int cache_open(struct context *ctx, const char *folder)
{
    char *path = context_format(ctx, "%s", folder), *last = strrchr(path, '/');
    for (char *slash = path; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = 0;
        if (access(path, F_OK) && make_folder(path))
            return cannot_use(ctx, path);
        if (slash == last)
            TRY(make_private(ctx, path, S_IWGRP | S_IWOTH));
    }
    if (make_folder(folder))
        return cannot_use(ctx, folder);
    return make_private(ctx, folder, S_IRWXG | S_IRWXO);
}

static void close_descriptor(void *resource)
{
    close(*(int *)resource);
}

/* Until the context is freed. */
static int open_owned(struct context *ctx, const char *path, int flags, struct stat *status)
{
    int *descriptor = NEW(ctx, int, 1);
    *descriptor = open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR);
    if (*descriptor < 0)
        return -1;
    context_defer(ctx, close_descriptor, descriptor);
    if (!fstat(*descriptor, status) && status->st_uid == geteuid())
        return *descriptor;
    errno = EPERM;
    return -1;
}

static int write_whole(struct context *ctx, const char *path, const void *bytes, size_t size)
{
    char *draft = context_format(ctx, "%s-XXXXXX", path);
    int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return cannot_use(ctx, path);
    errno = ENOSPC; /* What a short write most likely means. */
    int status = write(descriptor, bytes, size) != (ssize_t)size ||
                         fchmod(descriptor, S_IRUSR | S_IWUSR) || rename(draft, path)
                     ? cannot_use(ctx, path)
                     : 0;
    close(descriptor);
    if (status)
        unlink(draft);
    return status;
}

static bool read_whole(struct context *ctx, const char *path, void *bytes, size_t size)
{
    struct context *scratch = context_child(ctx);
    struct stat status;
    int descriptor = open_owned(scratch, path, O_RDONLY, &status);
    bool is_read = descriptor >= 0 && (size_t)status.st_size == size &&
                   read(descriptor, bytes, size) == (ssize_t)size;
    context_free(scratch);
    return is_read;
}

int cache_keep_file(struct context *ctx, const char *path, const void *bytes, size_t size)
{
    uint8_t *stored = NEW(ctx, uint8_t, size);
    if (read_whole(ctx, path, stored, size) && memcmp(stored, bytes, size) == 0)
        return 0;
    return write_whole(ctx, path, bytes, size);
}

const char *cache_entry(struct context *ctx, const char *folder, uint64_t input_hash,
                        const char *rest)
{
    rest = context_format(ctx, POSTSAN_VERSION " " REWRITER_ID " %d %s", ENTRY_FORMAT, rest);
    return context_format(ctx, "%s/%016" PRIx64 "%016" PRIx64, folder, input_hash,
                          bytes_hash(rest, strlen(rest)));
}

struct stored_verdict {
    struct verdict verdict;
    uint64_t checksum;
};

bool cache_read_verdict(struct context *ctx, const char *entry, struct verdict *verdict)
{
    struct stored_verdict stored;
    if (!read_whole(ctx, context_format(ctx, "%s/" VERDICT_NAME, entry), &stored, sizeof stored) ||
        stored.checksum != bytes_hash(&stored.verdict, sizeof stored.verdict))
        return false;
    *verdict = stored.verdict;
    utimensat(AT_FDCWD, entry, NULL, 0);
    return true;
}

static void unmap_byte(void *mapping)
{
    munmap(mapping, 1);
}

/* A mapping keeps the lock of its descriptor, so a program with many libraries runs out of none. */
bool cache_hold_copy(struct context *ctx, const char *copy, const struct verdict *verdict)
{
    struct context *scratch = context_child(ctx);
    const struct file *file;
    bool is_sound = !file_open(scratch, copy, &file) && file->status.st_uid == geteuid() &&
                    (file_stamp(&file->status) == verdict->stamp ||
                     file_hash(file, 0, file->size) == verdict->hash);
    if (is_sound) {
        struct stat status;
        (void)TEMP_FAILURE_RETRY(flock(file->descriptor, LOCK_SH));
        is_sound =
            !fstat(file->descriptor, &status) && status.st_nlink; /* Or it was just evicted. */
        void *mapping = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, file->descriptor, 0);
        if (mapping != MAP_FAILED)
            context_defer(ctx, unmap_byte, mapping);
    }
    context_free(scratch);
    return is_sound;
}

int cache_lock_entry(struct context *ctx, const char *entry)
{
    /* Eviction may take the folder at any time before it is locked. */
    for (struct stat status = {0}; !status.st_nlink;) {
        if (make_folder(entry) && errno != ENOENT)
            return cannot_use(ctx, entry);
        int descriptor = open_owned(ctx, entry, O_RDONLY | O_DIRECTORY, &status);
        if (descriptor < 0 && errno != ENOENT)
            return cannot_use(ctx, entry);
        if (descriptor < 0) {
            TRY(cache_open(ctx,
                           context_format(ctx, "%.*s", (int)(strrchr(entry, '/') - entry), entry)));
            continue;
        }
        /* Without locks, as on some network file systems, work may be done twice. */
        (void)TEMP_FAILURE_RETRY(flock(descriptor, LOCK_EX));
        if (fstat(descriptor, &status))
            return cannot_use(ctx, entry);
    }
    return 0;
}

int cache_write_verdict(struct context *ctx, const char *entry, struct verdict *verdict)
{
    if (!verdict->status) {
        const char *path = context_format(ctx, "%s/%s", entry, verdict->name);
        const struct file *copy;
        if (chmod(path, S_IRWXU))
            return cannot_use(ctx, path);
        TRY(file_open(ctx, path, &copy));
        if (fsync(copy->descriptor)) /* Its stamp could outlast its bytes in a power cut. */
            return cannot_use(ctx, path);
        verdict->stamp = file_stamp(&copy->status);
        verdict->hash = file_hash(copy, 0, copy->size);
    }
    struct stored_verdict *stored = NEW(ctx, struct stored_verdict, 1);
    stored->verdict = *verdict;
    stored->checksum = bytes_hash(&stored->verdict, sizeof stored->verdict);
    return write_whole(ctx, context_format(ctx, "%s/" VERDICT_NAME, entry), stored, sizeof *stored);
}

int cache_duplicate(struct context *ctx, const char *from, const char *to)
{
    const struct file *file;
    struct output *output;
    TRY(file_open(ctx, from, &file));
    TRY(output_begin(ctx, file, (struct output_target){.path = to}, &output));
    TRY(output_copy(output, 0, file, 0, file->size));
    return output_commit(output);
}
