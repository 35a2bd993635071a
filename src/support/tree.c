#include "support/tree.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>

struct walk {
    struct context *ctx;
    tree_visit_fn *visit;
    void *data;
    tree_failure_vec *failures;
};

void tree_note_failure(struct context *ctx, const char *path, int status,
                       tree_failure_vec *failures)
{
    if (!status)
        return;
    const char *message = context_format(ctx, "%s", context_error(ctx));
    context_warn(ctx, "%s", message);
    PUSH(ctx, failures, (struct tree_failure){context_format(ctx, "%s", path), message});
}

static int visit_and_close(const struct walk *walk, const char *path, bool named)
{
    struct context *scratch = context_child(walk->ctx);
    int status = walk->visit(walk->data, scratch, path, named);
    context_free(scratch);
    return status;
}

static int by_name(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static void close_tree(void *tree)
{
    fts_close(tree);
}

static int cannot_read(const struct walk *walk, const char *path, int error)
{
    return fail(walk->ctx, ERR_IO, "%s: cannot read: %s", path, strerror(error));
}

/* A folder is listed whole before its first file is visited, so what a visit adds is not seen. */
static int walk_folder(const struct walk *walk, const char *root)
{
    char *const roots[] = {(char *)root, NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!tree)
        return cannot_read(walk, root, errno);
    context_defer(walk->ctx, close_tree, tree);
    for (const FTSENT *entry; (entry = fts_read(tree)) != NULL;) {
        int status = 0;
        if (entry->fts_info == FTS_F)
            status = visit_and_close(walk, entry->fts_path, false);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR ||
                 entry->fts_info == FTS_NS)
            status = cannot_read(walk, entry->fts_path, entry->fts_errno);
        tree_note_failure(walk->ctx, entry->fts_path, status, walk->failures);
    }
    return errno ? cannot_read(walk, root, errno) : 0;
}

static bool is_folder(const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISDIR(status.st_mode);
}

bool tree_is_one_file(const char *const *paths)
{
    return paths[0] && !paths[1] && !is_folder(paths[0]);
}

int tree_walk(struct context *ctx, const char *const *paths, tree_visit_fn *visit, void *data,
              tree_failure_vec *failures)
{
    const struct walk walk = {ctx, visit, data, failures};
    if (tree_is_one_file(paths))
        return visit_and_close(&walk, *paths, true);
    for (; *paths; paths++) {
        int status =
            is_folder(*paths) ? walk_folder(&walk, *paths) : visit_and_close(&walk, *paths, true);
        tree_note_failure(ctx, *paths, status, failures);
    }
    return 0;
}
