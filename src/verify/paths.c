#include "verify/paths.h"

#include <errno.h>
#include <fts.h>

#include "support/text.h"

struct survey {
    struct context *ctx;
    const struct verify_request *request;
    struct verification *result;
    bool *spec_used;
};

/* Each file is closed before the next is opened, so results hold copies. */
static const char *keep(const struct survey *survey, const char *text)
{
    return text ? context_format(survey->ctx, "%s", text) : NULL;
}

static void keep_finding(const struct survey *survey, struct finding finding, finding_vec *to)
{
    finding.section = keep(survey, finding.section);
    finding.message = keep(survey, finding.message);
    finding.cause = keep(survey, finding.cause);
    finding.remedy = keep(survey, finding.remedy);
    PUSH(survey->ctx, to, finding);
}

static void keep_section(const struct survey *survey, const struct records *records,
                         struct verified_binary *verified)
{
    PUSH(survey->ctx, &verified->sections,
         (struct verified_section){.name = keep(survey, records->section->name),
                                   .kind = records->kind,
                                   .count = records->offsets.count,
                                   .record_size = records->size,
                                   .stride = records->stride,
                                   .padding = records->padding});
    for (size_t i = 0; i < survey->request->specs.count; i++)
        survey->spec_used[i] |=
            text_equal(survey->request->specs.at[i].section, records->section->name);
}

static int verify_rewrite(const struct survey *survey, const struct binary *binary,
                          struct verified_binary *verified, finding_vec *findings)
{
    const char *against = survey->request->against;
    const struct note *note = NULL;
    struct image *original = NULL;
    if (binary->elf)
        TRY(note_read(binary->elf, &note));
    verified->rewritten = note != NULL;
    if (note)
        TRY(count_globals(binary->elf, note, &verified->globals));
    if (against && !note)
        return fail(survey->ctx, ERR_USAGE,
                    "%s: not rewritten by postsan, so --against does not apply; use 'postsan diff'",
                    binary->file->path);
    if (against) {
        TRY(image_open(binary->ctx, against, &original));
        if (file_hash(original->file, 0, original->file->size) != note->input_hash)
            context_warn(survey->ctx, "%s: its hash is not that of the file which %s was made from",
                         against, binary->file->path);
    }
    return note ? verify_rewritten(binary->elf, note, original, findings) : 0;
}

static int verify_binary(const struct survey *survey, const struct binary *binary, bool named)
{
    struct verified_binary verified = {
        .path = keep(survey, binary->file->path),
        .machine = keep(survey, binary->machine),
        .format = binary->format,
        .is_slice = binary->is_slice,
        .named = named,
    };
    records_vec all = {0};
    finding_vec findings = {0};
    if (!binary->sections.count)
        context_warn(survey->ctx, "%s: no section headers, so its records cannot be found",
                     verified.path);
    TRY(records_walk(binary, &survey->request->specs, &all));
    EACH(const struct records, records, &all) {
        keep_section(survey, records, &verified);
        TRY(verify_record_section(records, &findings));
    }
    TRY(verify_rewrite(survey, binary, &verified, &findings));
    EACH(const struct finding, finding, &findings)
        keep_finding(survey, *finding, &verified.findings);
    survey->result->findings += findings.count;
    PUSH(survey->ctx, &survey->result->binaries, verified);
    return 0;
}

static int verify_file(const struct survey *survey, struct context *scratch, const char *path,
                       bool named)
{
    const struct file *file;
    binary_vec binaries = {0};
    TRY(file_open(scratch, path, &file));
    if (!named && binary_format_of(file) == BINARY_NONE) {
        survey->result->skipped++;
        return 0;
    }
    TRY(binaries_read(scratch, file, &binaries));
    for (size_t i = 0; i < binaries.count; i++)
        TRY(verify_binary(survey, binaries.at[i], named));
    return 0;
}

static int verify_and_close(const struct survey *survey, const char *path, bool named)
{
    struct context *scratch = context_child(survey->ctx);
    int status = verify_file(survey, scratch, path, named);
    context_free(scratch);
    return status;
}

/* One bad file must not hide the findings in the others. */
static void note_failure(const struct survey *survey, const char *path, int status)
{
    if (!status)
        return;
    const char *message = keep(survey, context_error(survey->ctx));
    context_warn(survey->ctx, "%s", message);
    PUSH(survey->ctx, &survey->result->failures,
         (struct verify_failure){keep(survey, path), message});
}

static int by_name(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static void close_tree(void *tree)
{
    fts_close(tree);
}

static int cannot_read(const struct survey *survey, const char *path, int error)
{
    return fail(survey->ctx, ERR_IO, "%s: cannot read: %s", path, strerror(error));
}

static int verify_tree(const struct survey *survey, const char *root)
{
    char *const roots[] = {(char *)root, NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!tree)
        return cannot_read(survey, root, errno);
    context_defer(survey->ctx, close_tree, tree);
    for (const FTSENT *entry; (entry = fts_read(tree)) != NULL;) {
        const char *path = entry->fts_path;
        if (entry->fts_info == FTS_F)
            note_failure(survey, path, verify_and_close(survey, path, false));
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR ||
                 entry->fts_info == FTS_NS)
            note_failure(survey, path, cannot_read(survey, path, entry->fts_errno));
    }
    return errno ? cannot_read(survey, root, errno) : 0;
}

static bool is_directory(const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISDIR(status.st_mode);
}

int verify_paths(struct context *ctx, const struct verify_request *request,
                 struct verification *result)
{
    struct survey survey = {ctx, request, result, NEW(ctx, bool, request->specs.count)};
    const char *const *paths = request->paths;
    if (!paths || !*paths)
        return fail(ctx, ERR_USAGE, "nothing to verify; name a file or a directory");
    if (!paths[1] && !is_directory(*paths))
        TRY(verify_and_close(&survey, *paths, true));
    else if (request->against)
        return fail(ctx, ERR_USAGE, "--against compares one file with its original; name just one");
    else
        for (; *paths; paths++)
            note_failure(&survey, *paths,
                         is_directory(*paths) ? verify_tree(&survey, *paths)
                                              : verify_and_close(&survey, *paths, true));
    for (size_t i = 0; i < request->specs.count; i++)
        if (!survey.spec_used[i])
            context_warn(ctx, "no file has records in a section named '%s'",
                         request->specs.at[i].section);
    return 0;
}
