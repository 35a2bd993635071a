/* Chooses the files to repair. */
#include <unistd.h>

#include "package/walk.h"
#include "repair/repair.h"
#include "support/text.h"

#define BACKUP_SUFFIX ".orig"

struct batch {
    struct context *ctx;
    const struct repair_request *request;
    struct repairs *result;
};

/* A backup is padded on purpose, whether or not this run makes any. */
static bool is_backup(const struct batch *batch, struct context *scratch, const char *path)
{
    const char *suffix = batch->request->output.backup_suffix;
    suffix = suffix && *suffix ? suffix : BACKUP_SUFFIX;
    return text_ends(path, suffix) &&
           !access(context_format(scratch, "%.*s", (int)(strlen(path) - strlen(suffix)), path),
                   F_OK);
}

static int refuse_package(struct context *scratch, const char *path, const char *what)
{
    return fail(scratch, ERR_UNSUPPORTED,
                "%s: %s; unpack it, repair the files and pack it again (for a static archive, "
                "repair what is linked from it)",
                path, what);
}

static bool is_binary(const struct file *file)
{
    return binary_format_of(file) != BINARY_NONE;
}

struct package_search {
    const record_spec_vec *specs;
    bool is_padded;
};

static int search_member(void *data, struct context *scratch, const struct file *member)
{
    struct package_search *search = data;
    binary_vec binaries = {0};
    records_vec all = {0};
    TRY(binaries_read(scratch, member, &binaries));
    for (size_t i = 0; i < binaries.count; i++)
        TRY(records_walk(binaries.at[i], search->specs, &all));
    EACH(const struct records, records, &all)
        search->is_padded |= records->padding != 0;
    return 0;
}

/* A package in a folder is refused only if it needs a repair. */
static int pass_package(const struct batch *batch, struct context *scratch, const struct file *file)
{
    struct package_search search = {&batch->request->specs, false};
    size_t others = 0;
    TRY(package_walk(batch->ctx, file,
                     &(struct package_visitor){is_binary, search_member, &search,
                                               &batch->result->failures, &others}));
    if (search.is_padded)
        return refuse_package(scratch, file->path, "a package with padded records in it");
    batch->result->skipped++;
    return 0;
}

static int visit(void *data, struct context *scratch, const char *path, bool named)
{
    const struct batch *batch = data;
    const struct file *file;
    TRY(file_open(scratch, path, &file));
    if (!is_binary(file) && file_is_package(file))
        return named ? refuse_package(scratch, path, "a package cannot be repaired as it is")
                     : pass_package(batch, scratch, file);
    if (!named && (!is_binary(file) || is_backup(batch, scratch, path))) {
        batch->result->skipped++;
        return 0;
    }
    struct repair_result result = {.ctx = batch->ctx};
    TRY(repair_file(scratch, file, batch->request, &result));
    PUSH(batch->ctx, &batch->result->files, result);
    return 0;
}

static bool has_section(const struct repairs *result, const char *name)
{
    EACH(const struct repair_result, file, &result->files)
        if (text_among(name, file->found_specs.at, file->found_specs.count))
            return true;
    return false;
}

int repair_paths(struct context *ctx, const char *const *paths,
                 const struct repair_request *request, struct repairs *result)
{
    if (!paths || !*paths)
        return fail(ctx, ERR_USAGE, "nothing to repair; name a file or a folder");
    result->is_one_file = tree_is_one_file(paths);
    result->dry_run = request->dry_run;
    if (request->output.path && !result->is_one_file)
        return fail(ctx, ERR_USAGE, "%s: -o takes one file; repair a folder with --in-place",
                    *paths);
    TRY(tree_walk(ctx, paths, visit, &(struct batch){ctx, request, result}, &result->failures));
    if (!result->files.count && !result->failures.count)
        return fail(ctx, ERR_USAGE,
                    "%s: no binary was found; name files, or folders that hold some", *paths);
    EACH(const struct record_spec, spec, &request->specs)
        if (result->files.count && !has_section(result, spec->section))
            context_warn(ctx, "%s: no section named '%s'", *paths, spec->section);
    return 0;
}
