/* Keeping the cache within its limit. What cannot be read or removed is passed over. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "run/cache.h"
#include "support/text.h"

#define DEFAULT_LIMIT (UINT64_C(4) << 30)

struct entry {
    const char *path;
    string_vec files;
    uint64_t size;
    struct timespec used;
};

static void close_folder(void *folder)
{
    closedir(folder);
}

static string_vec list_folder(struct context *ctx, const char *path)
{
    string_vec paths = {0};
    struct context *scratch = context_child(ctx);
    DIR *folder = opendir(path);
    if (folder)
        context_defer(scratch, close_folder, folder);
    for (const struct dirent *item; folder && (item = readdir(folder)) != NULL;)
        if (!text_equal(item->d_name, ".") && !text_equal(item->d_name, ".."))
            PUSH(ctx, &paths, context_format(ctx, "%s/%s", path, item->d_name));
    context_free(scratch);
    return paths;
}

/* Returns -1 if another process holds a lock on it. */
static int open_locked(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0 || !flock(descriptor, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK)
        return descriptor;
    close(descriptor);
    return -1;
}

static bool is_unused(const char *path, bool removes)
{
    int descriptor = open_locked(path);
    if (descriptor >= 0 && removes)
        unlink(path);
    return descriptor >= 0 && !close(descriptor);
}

static bool evict(const struct entry *entry)
{
    int lock = open_locked(entry->path);
    bool is_free = lock >= 0;
    for (int pass = 0; pass < 2; pass++)
        EACH(const char *const, file, &entry->files)
            is_free = is_free && is_unused(*file, pass == 1);
    is_free = is_free && !rmdir(entry->path);
    if (lock >= 0)
        close(lock);
    return is_free;
}

static int by_last_use(const void *left, const void *right)
{
    const struct timespec *a = &((const struct entry *)left)->used;
    const struct timespec *b = &((const struct entry *)right)->used;
    return a->tv_sec != b->tv_sec ? ORDER(a->tv_sec, b->tv_sec) : ORDER(a->tv_nsec, b->tv_nsec);
}

static void shrink(struct context *ctx, const string_vec *paths, uint64_t limit)
{
    VEC(struct entry) entries = {0};
    uint64_t total = 0;
    EACH(const char *const, path, paths) {
        struct stat status;
        if (lstat(*path, &status) || !S_ISDIR(status.st_mode))
            continue;
        struct entry entry = {*path, list_folder(ctx, *path), (uint64_t)status.st_blksize,
                              status.st_mtim};
        EACH(const char *const, file, &entry.files)
            entry.size += lstat(*file, &status) ? 0 : (uint64_t)status.st_size;
        total += entry.size;
        PUSH(ctx, &entries, entry);
    }
    SORT(&entries, by_last_use);
    EACH(const struct entry, entry, &entries)
        if (total > limit && evict(entry))
            total -= entry->size;
}

void cache_trim(struct context *ctx, const char *folder, uint64_t limit)
{
    struct context *scratch = context_child(ctx);
    const string_vec paths = list_folder(scratch, folder);
    shrink(scratch, &paths, limit ? limit : DEFAULT_LIMIT);
    context_free(scratch);
}

void cache_clear(struct context *ctx, const char *folder)
{
    const string_vec paths = list_folder(ctx, folder);
    shrink(ctx, &paths, 0);
}
