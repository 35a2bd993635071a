#include "verify/paths.h"

#include "package/walk.h"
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
    return text_copy(survey->ctx, text);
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

static int verify_binaries(const struct survey *survey, struct context *scratch,
                           const struct file *file, bool named)
{
    binary_vec binaries = {0};
    TRY(binaries_read(scratch, file, &binaries));
    for (size_t i = 0; i < binaries.count; i++)
        TRY(verify_binary(survey, binaries.at[i], named));
    return 0;
}

static bool is_binary(const struct file *file)
{
    return binary_format_of(file) != BINARY_NONE;
}

static int verify_member(void *survey, struct context *scratch, const struct file *member)
{
    return verify_binaries(survey, scratch, member, false);
}

static int verify_package(struct survey *survey, const struct file *file)
{
    if (survey->request->against)
        return fail(survey->ctx, ERR_USAGE,
                    "%s: --against compares one binary with its original; unpack it first",
                    file->path);
    struct package_visitor visitor = {is_binary, verify_member, survey, &survey->result->failures,
                                      &survey->result->skipped};
    return package_walk(survey->ctx, file, &visitor);
}

static int verify_file(void *data, struct context *scratch, const char *path, bool named)
{
    struct survey *survey = data;
    const struct file *file;
    TRY(file_open(scratch, path, &file));
    if (!is_binary(file) && file_is_package(file))
        return verify_package(survey, file);
    if (is_binary(file) || named)
        return verify_binaries(survey, scratch, file, named);
    survey->result->skipped++;
    return 0;
}

int verify_paths(struct context *ctx, const struct verify_request *request,
                 struct verification *result)
{
    struct survey survey = {ctx, request, result, NEW(ctx, bool, request->specs.count)};
    const char *const *paths = request->paths;
    if (!paths || !*paths)
        return fail(ctx, ERR_USAGE, "nothing to verify; name a file or a directory");
    if (request->against && !tree_is_one_file(paths))
        return fail(ctx, ERR_USAGE, "--against compares one file with its original; name just one");
    int status = tree_walk(ctx, paths, verify_file, &survey, &result->failures);
    /* Damage late in a package must not hide the findings before it. */
    if (status && !result->findings)
        return status;
    tree_note_failure(ctx, *paths, status, &result->failures);
    if (!result->binaries.count && !result->failures.count)
        return fail(ctx, ERR_UNSUPPORTED,
                    "%s%s: no ELF, PE or Mach-O file found, so nothing was checked; name a "
                    "binary, or a package or directory that holds one",
                    *paths, paths[1] ? " and the other paths" : "");
    for (size_t i = 0; i < request->specs.count; i++)
        if (!survey.spec_used[i])
            context_warn(ctx, "no file has records in a section named '%s'",
                         request->specs.at[i].section);
    return 0;
}
