/* The search order is that of ld.so(8). */
#include "image/elf/needed.h"

#include <limits.h>

#include "support/bytes.h"
#include "support/text.h"

struct search {
    struct context *ctx;
    const struct image *root;
    const struct file *cache; /* ldconfig's, or NULL. */
    needed_vec found;
};

bool is_foundation_library(const char *name)
{
    static const char *const prefixes[] = {
        "ld-linux",   "ld-musl-",   "libc.so",      "libc.musl-",   "libasan.so",
        "liblsan.so", "libtsan.so", "libhwasan.so", "libclang_rt.",
    };
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts(name, prefixes[i]))
            return true;
    return false;
}

/* The loader passes over a library for another machine. */
static const struct image *try_path(const struct search *search, const char *path)
{
    struct image *image;
    const GElf_Ehdr *wanted = &search->root->header;
    return !image_open(search->ctx, path, &image) && image->header.e_type == ET_DYN &&
                   image->header.e_machine == wanted->e_machine &&
                   image->header.e_ident[EI_CLASS] == wanted->e_ident[EI_CLASS]
               ? image
               : NULL;
}

/* An executable's $ORIGIN is that of the file itself, and a library's that of its link. */
static const char *origin_of(const struct search *search, const struct image *image)
{
    const char *path =
        image == search->root ? path_resolved(search->ctx, image->path) : image->path;
    const char *slash = strrchr(path, '/');
    return slash ? context_format(search->ctx, "%.*s", (int)(slash - path), path) : ".";
}

static const struct image *try_folders(const struct search *search, const char *list,
                                       const struct image *holder, const char *name)
{
    static const char *const spellings[] = {"$ORIGIN", "${ORIGIN}"};
    const struct image *image = NULL;
    while (list && *list && !image) {
        const char *origin = "";
        for (size_t i = 0; i < COUNT_OF(spellings); i++) {
            if (text_starts(list, spellings[i])) {
                origin = origin_of(search, holder);
                list += strlen(spellings[i]);
            }
        }
        const size_t length = strcspn(list, ":");
        image = try_path(search, context_format(search->ctx, "%s%.*s%s%s", origin, (int)length,
                                                list, *origin || length ? "/" : "", name));
        list += length + (list[length] != 0);
    }
    return image;
}

/* Every format of the cache holds each library's path as a string. */
static const struct image *try_cache(const struct search *search, const char *name)
{
    const struct image *image = NULL;
    const char *tail = context_format(search->ctx, "/%s", name);
    const uint8_t *first = search->cache->bytes, *end = first + search->cache->size;
    for (const uint8_t *at = first;
         !image && (at = memmem(at, (size_t)(end - at), tail, strlen(tail) + 1)) != NULL; at++) {
        const uint8_t *before = memrchr(first, 0, (size_t)(at - first));
        image = before ? try_path(search, (const char *)before + 1) : NULL;
    }
    return image;
}

static const char *string_tag(const struct image *image, int64_t tag)
{
    const GElf_Dyn *entry = image_dynamic(image, tag);
    return entry ? image_dynamic_string(image, entry->d_un.d_val) : NULL;
}

static const struct image *parent_of(const struct search *search, const struct image *image)
{
    EACH(const struct needed_library, library, &search->found)
        if (library->image == image)
            return library->parent;
    return NULL;
}

static const struct image *locate(const struct search *search, const struct image *parent,
                                  const char *name)
{
    if (strchr(name, '/'))
        return try_path(search, name);
    const char *runpath = string_tag(parent, DT_RUNPATH);
    const struct image *image = NULL;
    for (const struct image *at = parent; at && !runpath && !image; at = parent_of(search, at))
        if (!image_dynamic(at, DT_RUNPATH))
            image = try_folders(search, string_tag(at, DT_RPATH), at, name);
    image = image ? image : try_folders(search, getenv("LD_LIBRARY_PATH"), search->root, name);
    image = image ? image : try_folders(search, runpath, parent, name);
    image = image || !search->cache ? image : try_cache(search, name);
    return image ? image : try_folders(search, "/lib64:/usr/lib64:/lib:/usr/lib", parent, name);
}

static void add_needs_of(struct search *search, const struct image *parent)
{
    EACH(const GElf_Dyn, entry, &parent->dynamic) {
        const char *name =
            entry->d_tag == DT_NEEDED ? image_dynamic_string(parent, entry->d_un.d_val) : NULL;
        bool is_new = name && !is_foundation_library(name);
        EACH(const struct needed_library, library, &search->found)
            is_new = is_new && !text_equal(library->name, name);
        if (!is_new)
            continue;
        const struct image *image = locate(search, parent, name);
        PUSH(search->ctx, &search->found, (struct needed_library){name, image, parent});
    }
}

needed_vec image_needed_libraries(struct context *ctx, const struct image *image)
{
    enum {
        MOST_LIBRARIES = 512 /* Each is open until the context is freed. */
    };
    struct search search = {ctx, .root = image};
    if (file_open(ctx, "/etc/ld.so.cache", &search.cache) || !search.cache->size)
        search.cache = NULL;
    add_needs_of(&search, image);
    for (size_t i = 0; i < search.found.count && search.found.count < MOST_LIBRARIES; i++)
        if (search.found.at[i].image)
            add_needs_of(&search, search.found.at[i].image);
    return search.found;
}
