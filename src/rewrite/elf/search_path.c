/* The loader expands $ORIGIN to the folder of the file that names it. An output in another folder
 * would lose its libraries, or silently get others of the same name. */
#include "rewrite/elf/search_path.h"

#include <dirent.h>
#include <fnmatch.h>
#include <libgen.h>

#include "records/note.h"
#include "support/text.h"

struct move {
    struct context *ctx;
    const char *input;
    const char *from, *to; /* The two values of $ORIGIN. */
};

/* Files of one size are taken for copies if they start alike: their build IDs lie there. */
static bool is_same_or_rewritten(struct context *ctx, const char *path, const char *substitute)
{
    enum {
        COMPARED = 1 << 16
    };
    struct context *scratch = context_child(ctx);
    const struct file *one, *other;
    struct image *image;
    const struct note *note = NULL;
    const bool found =
        (!file_open(scratch, path, &one) && !file_open(scratch, substitute, &other) &&
         one->size == other->size &&
         (!one->size || !memcmp(one->bytes, other->bytes, MIN(one->size, COMPARED)))) ||
        (!image_open(scratch, substitute, &image) && !note_read(image, &note) && note);
    context_free(scratch);
    return found;
}

struct substitute compare_folders(struct context *ctx, const char *folder, const char *substitute,
                                  const char *ignored)
{
    struct substitute verdict = {0};
    DIR *listing = opendir(folder);
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this listing.
    for (const struct dirent *entry; listing && (entry = readdir(listing)) != NULL;) {
        const char *name = entry->d_name;
        struct stat own, other;
        if (!strstr(name, ".so") || !fnmatch(ignored, name, FNM_EXTMATCH) ||
            fstatat(dirfd(listing), name, &own, 0) || !S_ISREG(own.st_mode))
            continue;
        const char *path = context_format(ctx, "%s/%s", substitute, name);
        if (stat(path, &other))
            verdict.lacks_some = true;
        else if (!verdict.has_foreign)
            verdict.has_foreign =
                !is_same_or_rewritten(ctx, context_format(ctx, "%s/%s", folder, name), path);
    }
    if (listing)
        closedir(listing);
    return verdict;
}

static const char *folder_of(struct context *ctx, const char *path)
{
    return path_resolved(ctx, dirname(context_copy(ctx, path, strlen(path) + 1)));
}

/* What follows a leading $ORIGIN, or NULL. */
static const char *after_origin(const char *path)
{
    static const char *const spellings[] = {"$ORIGIN", "${ORIGIN}"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const size_t length = strlen(spellings[i]);
        if (text_starts(path, spellings[i]) && (!path[length] || path[length] == '/'))
            return path + length;
    }
    return NULL;
}

/* The absolute form of what `rest` led to from the input. */
static int old_place(const struct move *move, const char *rest, const char **place)
{
    if (strpbrk(move->from, ":$"))
        return fail(move->ctx, ERR_UNSUPPORTED,
                    "%s: it finds its libraries by $ORIGIN, and a search path cannot name its "
                    "folder; write the output beside it, or use 'postsan run'",
                    move->input);
    *place = context_format(move->ctx, "%s%s", move->from, rest);
    return 0;
}

/* A folder keeps its turn where it can, since the user may rewrite the libraries into it next. */
static int follow_folder(const struct move *move, const char *folder, const char **folders)
{
    struct context *ctx = move->ctx;
    const char *rest = after_origin(folder), *old;
    *folders = folder;
    if (!rest)
        return 0;
    const struct substitute now =
        compare_folders(ctx, context_format(ctx, "%s%s", move->from, rest),
                        context_format(ctx, "%s%s", move->to, rest),
                        basename(context_format(ctx, "%s", move->input)));
    if (!now.lacks_some && !now.has_foreign && !strchr(rest, '$')) /* Such as $LIB. */
        return 0;
    TRY(old_place(move, rest, &old));
    *folders = context_format(ctx, "%s:%s", now.has_foreign ? old : folder,
                              now.has_foreign ? folder : old);
    return 0;
}

static int follow_folders(const struct move *move, const char **path)
{
    struct buffer out = {.ctx = move->ctx};
    char *rest = context_format(move->ctx, "%s", *path);
    for (const char *folder, *folders; (folder = strsep(&rest, ":")) != NULL;) {
        TRY(follow_folder(move, folder, &folders));
        buffer_printf(&out, "%s%s", folders, rest ? ":" : "");
    }
    *path = buffer_text(&out);
    return 0;
}

static int follow_library(const struct move *move, const char **name)
{
    const char *rest = after_origin(*name);
    struct stat status;
    if (!rest || !stat(context_format(move->ctx, "%s%s", move->to, rest), &status))
        return 0;
    return old_place(move, rest, name);
}

static int follow_move(const struct input *input, const char *destination, string_tag_vec *tags)
{
    struct context *ctx = input->ctx;
    const struct image *image = input->image;
    /* The kernel resolves an executable's own link, but the loader does not a library's. */
    const struct move move = {
        ctx, image->path,
        folder_of(ctx, input->is_library ? image->path : path_resolved(ctx, image->path)),
        folder_of(ctx, destination)};
    const size_t count = tags->count;
    EACH(const GElf_Dyn, entry, &image->dynamic) {
        const bool is_path = entry->d_tag == DT_RUNPATH || entry->d_tag == DT_RPATH;
        const char *old = is_path || entry->d_tag == DT_NEEDED
                              ? image_dynamic_string(image, entry->d_un.d_val)
                              : NULL;
        const char *text = old;
        if (!old || text_equal(move.from, move.to))
            continue;
        TRY(is_path ? follow_folders(&move, &text) : follow_library(&move, &text));
        if (!text_equal(text, old))
            PUSH(ctx, tags, (struct string_tag){entry->d_tag, entry, .text = text});
    }
    if (tags->count > count)
        context_warn(
            ctx, "%s: it finds its libraries by $ORIGIN, so the output also looks for them from %s",
            image->path, move.from);
    return 0;
}

/* DT_RUNPATH overrules DT_RPATH, and in a library also the one that it inherits from its host. */
static void append_folder(const struct input *input, const char *folder, string_tag_vec *tags)
{
    const struct image *image = input->image;
    const GElf_Dyn *old = image_dynamic(image, DT_RUNPATH);
    old = old ? old : image_dynamic(image, DT_RPATH);
    EACH(struct string_tag, tag, tags) {
        if (old && tag->old == old) {
            tag->text = context_format(input->ctx, "%s:%s", tag->text, folder);
            return;
        }
    }
    const char *path = old ? image_dynamic_string(image, old->d_un.d_val) : NULL;
    PUSH(input->ctx, tags,
         (struct string_tag){
             old                 ? old->d_tag
             : input->is_library ? DT_RPATH
                                 : DT_RUNPATH,
             old,
             .text = path && *path ? context_format(input->ctx, "%s:%s", path, folder) : folder});
}

int plan_search_path(const struct input *input, const struct search_needs *needs,
                     string_tag_vec *tags)
{
    if (needs->library)
        PUSH(input->ctx, tags, (struct string_tag){DT_NEEDED, .text = needs->library});
    if (needs->destination)
        TRY(follow_move(input, needs->destination, tags));
    if (needs->folder)
        append_folder(input, needs->folder, tags);
    return 0;
}
