#include "link/link.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "arch/arch.h"
#include "link/driver.h"
#include "link/origins.h"
#include "link/words.h"
#include "rewrite/rewrite.h"
#include "support/text.h"
#include "support/text_file.h"

struct link {
    struct context *ctx;
    struct context *scratch; /* Owns the temporary directory. */
    struct rewrite *rewrite;
    struct link_command command;
    struct driver driver;
    struct evidence *evidence;
    const char *map, *strip;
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
    link_command_tell_linker(link->scratch, &link->command, overrides, option);
}

/* Asked to emit relocations and to drop sections, gold always crashes and mold 1.10 sometimes does.
 * Where the evidence cannot do without the relocations, the sections stay. */
static void ask_for_relocs(const struct link *link, string_vec *overrides)
{
    const struct link_command *command = &link->command;
    const struct driver *driver = &link->driver;
    bool conflicts = driver->is_fragile && (command->collects || command->folds);
    bool can_read_back = driver->is_position_independent && !driver->splits_addresses;
    if (conflicts && can_read_back && !command->emits_relocs)
        return;
    if (conflicts) {
        context_warn(
            link->ctx,
            "%s: linked without --gc-sections and --icf, since gold and mold cannot combine them "
            "with --emit-relocs; use GNU ld or lld",
            command->output);
        tell_linker(link, overrides, "--no-gc-sections");
        tell_linker(link, overrides, "--icf=none");
    }
    tell_linker(link, overrides, "--emit-relocs");
}

static int ask_for_map(struct link *link, string_vec *overrides)
{
    const char *folder = link->driver.temp_dir->folder;
    if (link->command.map || link->command.prints_map)
        return 0;
    /* GNU ld expands a % in a map's path, and has no way to escape it. */
    if (strchr(folder, '%'))
        TRY(temp_dir_alias(link->scratch, link->driver.temp_dir, &folder));
    link->map = context_format(link->ctx, "%s/map", folder);
    tell_linker(link, overrides, context_format(link->ctx, "-Map=%s", link->map));
    return 0;
}

static int run_link(struct link *link)
{
    const struct link_command *command = &link->command;
    string_vec defaults = {0}, overrides = {0};
    /* For whatever the command compiles. A linker script may not expect the sections' names. */
    if (!command->is_direct && !command->has_script)
        PUSH(link->scratch, &defaults, "-fdata-sections");
    ask_for_relocs(link, &overrides);
    TRY(ask_for_map(link, &overrides));
    TRY(driver_keep_objects(&link->driver, &defaults, &overrides));
    if (command->strips_all || command->strips_debug || command->strips_locals)
        TRY(driver_find_program(&link->driver, "strip", &link->strip));
    link->strip = link->strip ? context_format(link->ctx, "%s", link->strip) : NULL;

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

static int gather(struct link *link)
{
    struct context *ctx = link->scratch;
    struct image *linked;
    char *text;
    TRY(image_open(ctx, link->command.output, &linked));
    placement_vec map = {0};
    if (link->command.map)
        link->map = map_path(link->ctx, link->command.map, link->command.output);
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
    link->driver = (struct driver){.ctx = link->scratch, .command = &link->command};
    TRY(temp_dir_open(link->scratch, &link->driver.temp_dir));
    TRY(driver_probe(&link->driver));
    if (!link->driver.linker) {
        link->command.makes_no_image = true;
        return 0;
    }
    TRY(check_paths(link));
    TRY(run_link(link));
    return link->status ? 0 : gather(link);
}

static int strip_output(const struct link *link)
{
    const struct link_command *command = &link->command;
    struct process process = {.is_query = true};
    PUSH(link->ctx, &process.words, link->strip);
    if (command->strips_all)
        PUSH(link->ctx, &process.words, "--strip-all");
    else /* strip would take the debug sections along with the locals, and a linker does not. */
        PUSH(link->ctx, &process.words,
             command->strips_debug ? "--strip-debug" : "--keep-section=.debug_*");
    if (command->strips_locals)
        PUSH(link->ctx, &process.words, "--discard-all");
    words_append(link->ctx, &process.words, (const char *const[]){"--", command->output}, 2);
    TRY(process_run(link->ctx, &process));
    if (process.status)
        return fail(link->ctx, ERR_IO, "%s: %s failed (%.*s); link without stripping",
                    link->command.output, link->strip, (int)strcspn(process.answer, "\n"),
                    process.answer);
    struct stat status;
    if (!stat(command->output, &status))
        link->rewrite->output_size = (uint64_t)status.st_size;
    return 0;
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
    rewrite->link = &link->evidence->found;
    TRY(rewrite_prepare(rewrite));
    TRY(rewrite_emit(rewrite, NULL));
    return link->strip ? strip_output(link) : 0;
}

int link_and_rewrite(const char *const *command, struct rewrite *rewrite, int *command_status)
{
    struct context *ctx = rewrite->ctx;
    struct link link = {ctx, .rewrite = rewrite, .evidence = NEW(ctx, struct evidence, 1)};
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
