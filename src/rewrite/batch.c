#include "rewrite/batch.h"

#include <limits.h>

#include "image/elf/needed.h"
#include "rewrite/describe.h"
#include "support/text.h"

struct batch {
    struct context *ctx;
    const struct rewrite_options *options;
    struct batch_result *result;
    size_t *misses; /* By --require pattern: the files in which it matches nothing. */
};

static const char *keep(struct context *ctx, const char *text)
{
    return text ? context_format(ctx, "%s", text) : NULL;
}

static bool is_rewritten(const struct image *image)
{
    const struct note *note;
    return !note_read(image, &note) && note;
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void list_unchecked_libraries(struct context *ctx, const char *path, string_vec *list)
{
    struct context *scratch = context_child(ctx);
    struct image *image;
    const needed_vec libraries = image_open(scratch, path, &image)
                                     ? (needed_vec){0}
                                     : image_needed_libraries(scratch, image);
    EACH(const struct needed_library, library, &libraries) {
        const char *shown =
            library->image ? path_resolved(scratch, library->image->path) : library->name;
        if ((!library->image || !is_rewritten(library->image)) &&
            !text_among(shown, list->at, list->count))
            PUSH(ctx, list, keep(ctx, shown));
    }
    SORT(list, by_text);
    context_free(scratch);
}

/* An earlier run's backup must stay the original, whether or not this run makes any. */
static bool is_backup(struct context *scratch, const char *path, const char *suffix)
{
    struct image *other;
    return suffix && text_ends(path, suffix) &&
           !image_open(scratch,
                       context_format(scratch, "%.*s", (int)(strlen(path) - strlen(suffix)), path),
                       &other) &&
           is_rewritten(other);
}

static bool is_linked(const struct image *image)
{
    return (image->header.e_type == ET_EXEC || image->header.e_type == ET_DYN) &&
           !image_is_debug_file(image);
}

/* Why a linked file is left as it is without a try, or NULL. */
static const char *reason_to_leave(const struct batch *batch, const struct image *image, bool named)
{
    if (is_rewritten(image))
        return "already rewritten";
    if (is_backup(image->ctx, image->path, ".orig") ||
        is_backup(image->ctx, image->path, batch->options->backup_suffix))
        return "the backup of a rewritten file";
    if (!named && image->file->status.st_mode & (S_ISUID | S_ISGID))
        return "it would lose its setuid or setgid bit; name it to rewrite it all the same";
    return NULL;
}

static void leave(const struct batch *batch, const char *path, const char *why)
{
    PUSH(batch->ctx, &batch->result->left,
         (struct left_file){keep(batch->ctx, path), keep(batch->ctx, why)});
}

/* Only the plain figures outlive a file's own context. */
static void add_result(const struct batch *batch, const struct rewrite_result *done)
{
    struct context *ctx = batch->ctx;
    struct batch_result *result = batch->result;
    PUSH(ctx, &result->files,
         (struct batch_file){keep(ctx, done->input), done->runtime.name, done->totals,
                             done->is_stripped});
    EACH(const struct unmet_result, unmet, &done->unmet) {
        for (size_t i = 0; !unmet->global && batch->options->required[i]; i++)
            batch->misses[i] += text_equal(batch->options->required[i], unmet->pattern);
        if (unmet->global)
            PUSH(ctx, &result->unmet,
                 (struct unmet_result){keep(ctx, unmet->pattern), keep(ctx, unmet->global),
                                       unmet->state, keep(ctx, unmet->why)});
    }
}

static int visit(void *data, struct context *scratch, const char *path, bool named)
{
    const struct batch *batch = data;
    const struct file *file;
    struct image *image;
    TRY(file_open(scratch, path, &file));
    if (!named && !image_is_elf(file))
        return 0;
    TRY(image_read(scratch, file, &image));
    if (!named && !is_linked(image))
        return 0;
    const char *why = reason_to_leave(batch, image, named);
    if (why) {
        leave(batch, path, why);
        return 0;
    }
    struct rewrite rewrite = {scratch, *batch->options, .input = path};
    const int status = rewrite_prepare(&rewrite);
    if (status == ERR_UNSUPPORTED && !named) {
        const char *prefix = context_format(scratch, "%s: ", path), *error = context_error(scratch);
        leave(batch, path, error + (text_starts(error, prefix) ? strlen(prefix) : 0));
        return 0;
    }
    TRY(status);
    TRY(rewrite_emit(&rewrite, NULL));
    add_result(batch, rewrite_summarize(&rewrite));
    return 0;
}

/* A program may find a library by ways of its own, as java finds libjvm.so. */
static void drop_rewritten_names(struct batch_result *result)
{
    size_t kept = 0;
    EACH(const char *const, library, &result->unchecked_libraries) {
        bool is_among_files = false;
        EACH(const struct batch_file, file, &result->files)
            is_among_files |= text_equal(basename(file->path), *library);
        if (!is_among_files)
            result->unchecked_libraries.at[kept++] = *library;
    }
    result->unchecked_libraries.count = kept;
}

int rewrite_batch(struct context *ctx, const char *const *paths,
                  const struct rewrite_options *options, struct batch_result *result)
{
    size_t patterns = 0;
    while (options->required && options->required[patterns])
        patterns++;
    struct batch batch = {ctx, options, result, NEW(ctx, size_t, patterns)};
    TRY(tree_walk(ctx, paths, visit, &batch, &result->failures));
    if (!result->files.count && !result->left.count && !result->failures.count)
        return fail(ctx, ERR_USAGE, "%s: holds no ELF executable or shared library", *paths);
    for (size_t i = 0; i < patterns; i++)
        if (batch.misses[i] == result->files.count)
            PUSH(ctx, &result->unmet,
                 (struct unmet_result){.pattern = keep(ctx, options->required[i])});
    EACH(const struct batch_file, file, &result->files)
        list_unchecked_libraries(ctx, file->path, &result->unchecked_libraries);
    EACH(const struct left_file, file, &result->left)
        list_unchecked_libraries(ctx, file->path, &result->unchecked_libraries);
    drop_rewritten_names(result);
    return 0;
}
