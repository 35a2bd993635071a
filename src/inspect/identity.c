#include "inspect/identity.h"

#include <string.h>

#include "inspect/layout.h"
#include "support/bytes.h"

static int compare_optional(const char *left, const char *right)
{
    return strcmp(left ? left : "", right ? right : "");
}

static int by_range_name(const void *left, const void *right)
{
    const struct layout_range *a = left, *b = right;
    int order = compare_optional(a->slice, b->slice);
    return order ? order : strcmp(a->name, b->name);
}

/* A file has several LOAD segments, and a new one may come between them. */
static int by_range_permissions(const void *left, const void *right)
{
    const struct layout_range *a = left, *b = right;
    int order = by_range_name(a, b);
    return order ? order : strcmp(a->permissions, b->permissions);
}

static int by_range_address(const void *left, const void *right)
{
    const struct layout_range *a = left, *b = right;
    int order = by_range_permissions(a, b);
    return order ? order : ORDER(a->address, b->address);
}

const struct match_rules range_identity = {
    .keys = (match_order *const[]){by_range_address, by_range_permissions, by_range_name, NULL},
};

static int by_name(const void *left, const void *right)
{
    const struct layout_global *a = left, *b = right;
    return strcmp(a->name, b->name);
}

static int by_name_and_file(const void *left, const void *right)
{
    const struct layout_global *a = left, *b = right;
    int order = by_name(a, b);
    return order ? order : compare_optional(a->file, b->file);
}

static int by_name_file_and_size(const void *left, const void *right)
{
    const struct layout_global *a = left, *b = right;
    int order = by_name_and_file(a, b);
    return order ? order : ORDER(a->size, b->size);
}

/* A file symbol has no directory, so net/util.c and disk/util.c are both "util.c". */
static int by_name_and_unit(const void *left, const void *right)
{
    const struct layout_global *a = left, *b = right;
    int order = by_name_and_file(a, b);
    return order ? order : ORDER(a->unit, b->unit);
}

static int by_name_unit_and_size(const void *left, const void *right)
{
    const struct layout_global *a = left, *b = right;
    int order = by_name_and_unit(a, b);
    return order ? order : ORDER(a->size, b->size);
}

/* Compilers number what they rename: gcc's `count.0` and `count.lto_priv.1`, LLVM's
 * `count.llvm.123`. The numbers shift with unrelated edits. */
static size_t stem_length(const char *name)
{
    const char *dot = strrchr(name, '.');
    bool numbered = dot && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")];
    return numbered ? (size_t)(dot - name) : strlen(name);
}

static int by_stem_and_file(const void *left, const void *right)
{
    const struct layout_global *a = left, *b = right;
    size_t a_length = stem_length(a->name), b_length = stem_length(b->name);
    int order = memcmp(a->name, b->name, MIN(a_length, b_length));
    if (!order)
        order = ORDER(a_length, b_length);
    return order ? order : compare_optional(a->file, b->file);
}

static int by_stem_file_and_size(const void *left, const void *right)
{
    const struct layout_global *a = left, *b = right;
    int order = by_stem_and_file(a, b);
    return order ? order : ORDER(a->size, b->size);
}

/* Link order, which a rewrite's new addresses no longer show. */
static int by_linked_address(const void *left, const void *right)
{
    const struct layout_global *a = left, *b = right;
    return ORDER(a->original_address ? a->original_address : a->address,
                 b->original_address ? b->original_address : b->address);
}

/* A static may have become a global, but never another file's static. */
static bool files_agree(const void *old, const void *new)
{
    const struct layout_global *a = old, *b = new;
    return !a->file || !b->file || strcmp(a->file, b->file) == 0;
}

const struct match_rules global_identity = {
    .keys = (match_order *const[]){by_name_unit_and_size, by_name_and_unit, by_name_file_and_size,
                                   by_stem_file_and_size, by_name_and_file, by_stem_and_file,
                                   by_name, NULL},
    .tie = by_linked_address,
    .accept = files_agree,
};

static int by_device_target(const void *left, const void *right)
{
    const struct layout_device *a = left, *b = right;
    int order = compare_optional(a->slice, b->slice);
    if (!order)
        order = strcmp(a->target, b->target);
    return order ? order : strcmp(a->kind, b->kind);
}

/* Images have no names. Setting the unchanged ones aside first keeps an inserted image from
 * shifting all that follow it. */
static int by_device_content(const void *left, const void *right)
{
    const struct layout_device *a = left, *b = right;
    int order = by_device_target(a, b);
    return order ? order : ORDER(a->hash, b->hash);
}

const struct match_rules device_identity = {
    .keys = (match_order *const[]){by_device_content, by_device_target, NULL},
};

static int by_export_name(const void *left, const void *right)
{
    const struct layout_export *a = left, *b = right;
    return strcmp(a->name, b->name);
}

static int by_export_version(const void *left, const void *right)
{
    const struct layout_export *a = left, *b = right;
    int order = by_export_name(a, b);
    return order ? order : compare_optional(a->version, b->version);
}

/* A reference with no version binds to a symbol that has gained one. */
static bool still_binds(const void *old, const void *new)
{
    const struct layout_export *a = old, *b = new;
    return !a->version || compare_optional(a->version, b->version) == 0;
}

const struct match_rules export_identity = {
    .keys = (match_order *const[]){by_export_version, by_export_name, NULL},
    .accept = still_binds,
};
