#include "link/link.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "arch/arch.h"
#include "link/keep.h"
#include "link/origins.h"
#include "link/strip.h"
#include "rewrite/rewrite.h"
#include "support/text.h"
#include "support/text_file.h"

struct link {
    struct context *ctx;
    struct context *scratch; /* Owns the temporary directory. */
    struct rewrite *rewrite;
    struct link_command command;
    struct driver driver;
    struct evidence *evidence; /* NULL if the link can give none. */
    const char *map;
    struct late_strip strip;
    bool has_linked;
    int status;
};

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_ctim.tv_sec == b->st_ctim.tv_sec &&
           a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static bool was_written(const char *path, const struct stat *before)
{
    struct stat after;
    return !stat(path, &after) && S_ISREG(after.st_mode) && !is_same_file(before, &after);
}

/* A compile for a GPU writes a shared object too, but for no machine that postsan knows. */
static bool is_linked_image(struct context *ctx, const char *path)
{
    const struct file *file;
    Elf64_Ehdr header;
    if (file_open(ctx, path, &file) || file->size < sizeof header)
        return false;
    memcpy(&header, file->bytes, sizeof header);
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && arch_find(header.e_machine) &&
           (header.e_type == ET_EXEC || header.e_type == ET_DYN);
}

/* The words can mislead, so the output has the last say on whether the command linked. */
static int run_as_given(struct link *link)
{
    const char *output = link->command.output;
    struct process process = {.words = link->command.given};
    struct stat before = {0};
    stat(output, &before);
    TRY(process_run(link->ctx, &process));
    link->status = process.status;
    /* In a parallel build, a.out may be another command's. */
    link->has_linked = link->command.names_output && was_written(output, &before) &&
                       is_linked_image(link->ctx, output);
    if (link->has_linked && !link->status)
        return fail(
            link->ctx, ERR_UNSUPPORTED,
            "%s: removed, since a command that seemed not to link wrote it unprotected; put "
            "'postsan link --' right before the compiler",
            output);
    return 0;
}

static void tell_linker(const struct link *link, string_vec *overrides, const char *option)
{
    link_command_tell_linker(link->ctx, &link->command, overrides, option);
}

static int ask_for_map(struct link *link, string_vec *overrides)
{
    const char *folder = link->driver.temp_dir->folder;
    if (link->driver.options.map || link->driver.options.prints_map)
        return 0;
    /* GNU ld expands a % in a map's path, and has no way to escape it. */
    if (strchr(folder, '%'))
        TRY(temp_dir_alias(link->scratch, link->driver.temp_dir, &folder));
    link->map = context_format(link->ctx, "%s/map", folder);
    tell_linker(link, overrides, context_format(link->ctx, "-Map=%s", link->map));
    return 0;
}

/* Asked to emit relocations and to drop sections, gold always crashes and mold 1.10 sometimes does.
 * gold also misplaces the relocations of AArch64. */
static bool can_emit_relocs(const struct driver *driver)
{
    bool drops_sections = driver->options.collects || driver->options.folds;
    if (driver->linker_kind == LINKER_GOLD)
        return !drops_sections && !driver->splits_addresses;
    return driver->linker_kind != LINKER_MOLD || !drops_sections;
}

/* Where the link as the user wants it gives no evidence, the globals are protected in place. */
static int ask_for_evidence(struct link *link, string_vec *defaults, string_vec *overrides)
{
    const struct link_command *command = &link->command;
    const struct driver *driver = &link->driver;
    const struct stripping *hidden = &driver->options.strips;
    if (hidden->all || (hidden->retained && driver->linker_kind != LINKER_LLD)) {
        context_warn(link->ctx,
                     "%s: few globals are protected, since the linker strips their symbols by an "
                     "option that is not in the command; move the option there",
                     command->output);
        return 0;
    }
    bool has_relocs = driver->options.emits_relocs || can_emit_relocs(driver);
    bool can_read_back = driver->is_position_independent && !driver->splits_addresses;
    if (!has_relocs && !can_read_back) {
        link->rewrite->evidence_remedy = "link with GNU ld or lld";
        return 0;
    }
    link->evidence = NEW(link->ctx, struct evidence, 1);
    /* For whatever the command compiles. A linker script may not expect the sections' names. */
    if (command->dialect != DIALECT_LINKER && !command->linker.has_script)
        link_command_tell_compiler(link->ctx, command, defaults, "-fdata-sections");
    if (has_relocs)
        tell_linker(link, overrides, "--emit-relocs");
    TRY(ask_for_map(link, overrides));
    return keep_objects(driver, defaults, overrides);
}

static int run_link(struct link *link)
{
    struct link_command *command = &link->command;
    string_vec defaults = {0}, overrides = {0};
    /* A script may name the output, and nvcc may put it in another folder. */
    const char *output = link->driver.options.output;
    if (output && (!command->names_output || command->dialect == DIALECT_NVCC))
        command->output = output;
    TRY(ask_for_evidence(link, &defaults, &overrides));
    TRY(strip_plan(&link->driver, &overrides, &link->strip));

    struct stat before = {0};
    struct process process = {0};
    stat(command->output, &before);
    TRY(driver_run(&link->driver, &defaults, &overrides, &process));
    link->status = process.status;
    /* Even a failed link may leave a file, which is then as unprotected as any. */
    link->has_linked = was_written(command->output, &before);
    if (!link->status && !link->has_linked)
        return fail(link->ctx, ERR_IO, "%s: the command did not write it; name the output with -o",
                    command->output);
    /* Should postsan be killed from here on, make still sees work to do. */
    if (link->has_linked)
        utimensat(AT_FDCWD, command->output, (struct timespec[2]){{1, 0}, {1, 0}}, 0);
    return 0;
}

static void warn_of_objects(const struct link *link, const string_vec *names, const char *trouble)
{
    if (!names->count)
        return;
    context_warn(link->ctx, "%s: the references of %s%s are not proven: %s", link->command.output,
                 names->at[0],
                 names->count > 1 ? context_format(link->ctx, " and %zu more", names->count - 1)
                                  : "",
                 trouble);
}

static bool has_emitted_relocs(const struct image *linked)
{
    EACH(const struct section, table, &linked->sections) {
        const struct section *target = static_relocs_target(linked, table);
        if (target && target->flags & SHF_ALLOC)
            return true;
    }
    return false;
}

static int gather(struct link *link)
{
    struct context *ctx = link->scratch;
    struct image *linked;
    char *text;
    TRY(image_open(ctx, link->command.output, &linked));
    placement_vec map = {0};
    if (link->driver.options.map)
        link->map = map_path(ctx, link->driver.options.map, link->command.output);
    if (link->map && !text_file_read(ctx, link->map, &text))
        map = map_read(ctx, text);
    if (!map.count)
        context_warn(
            link->ctx,
            "%s: references to statics are not proven: the linker wrote no map that postsan "
            "can read; name a file with -Map=FILE",
            link->command.output);
    const char *kept = context_format(ctx, "%s/" KEPT_FOLDER, link->driver.temp_dir->folder);
    TRY(evidence_gather(link->ctx, linked, &map, kept, link->evidence));
    if (can_emit_relocs(&link->driver) && !has_emitted_relocs(linked))
        return 0; /* Nothing refers to anything, as in a configure script's probe. */
    warn_of_objects(link, &link->evidence->missing,
                    "the object is gone; compile with -c and without -flto first");
    warn_of_objects(link, &link->evidence->disagreed,
                    "the object is not what was linked; leave it alone during the link");
    return 0;
}

/* A misspelt path should not cost the output of the last link. */
static int check_paths(const struct link *link)
{
    const struct rewrite_options *options = &link->rewrite->options;
    const char *const paths[] = {options->runtime_path, options->debug_file};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && access(paths[i], R_OK))
            return fail(link->ctx, ERR_IO, "%s: cannot open: %s", paths[i], strerror(errno));
    return 0;
}

static int link_in_temp_dir(struct link *link)
{
    link->driver = (struct driver){.ctx = link->ctx, .command = &link->command};
    TRY(temp_dir_open(link->scratch, &link->driver.temp_dir));
    TRY(driver_probe(&link->driver));
    if (!link->driver.linker || link->command.makes_no_image) {
        link->command.makes_no_image = true;
        return 0;
    }
    TRY(check_paths(link));
    TRY(run_link(link));
    return link->status || !link->evidence ? 0 : gather(link);
}

static int run(struct context *ctx, void *argument)
{
    struct link *link = argument;
    struct rewrite *rewrite = link->rewrite;
    if (!link->command.makes_no_image)
        TRY(link_in_temp_dir(link));
    context_free(link->scratch);
    link->scratch = NULL;
    if (link->command.makes_no_image)
        return run_as_given(link);
    if (link->status)
        return 0;
    rewrite->input = context_format(ctx, "%s", link->command.output);
    rewrite->options.ignored.serves_many_files = true;
    rewrite->link = link->evidence ? &link->evidence->found : NULL;
    TRY(rewrite_prepare(rewrite));
    TRY(rewrite_emit(rewrite, NULL));
    TRY(strip_run(ctx, &link->strip, rewrite->input));
    struct stat status;
    if (!stat(rewrite->input, &status))
        rewrite->output_size = (uint64_t)status.st_size;
    return 0;
}

int link_and_rewrite(const char *const *command, struct rewrite *rewrite, int *command_status)
{
    struct context *ctx = rewrite->ctx;
    struct link link = {ctx, .rewrite = rewrite};
    TRY(link_command_read(ctx, command, &link.command));
    link.scratch = context_child(ctx);
    int status = context_run(ctx, run, &link);
    /* A file that is left would look up to date, and the next build would pass. */
    bool is_unmet = !status && rewrite->unmet.count;
    if (link.has_linked && (status || link.status || is_unmet))
        unlink(link.command.output);
    if (link.scratch)
        context_free(link.scratch);
    if (is_unmet)
        context_warn(ctx, "%s: removed, since --require is not met", link.command.output);
    *command_status = link.status;
    return status;
}
