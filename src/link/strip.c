#include "link/strip.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "image/elf/elf_file.h"
#include "link/words.h"
#include "support/bytes.h"
#include "support/text.h"
#include "support/text_file.h"

static int plan_retaining(struct context *ctx, const struct stripping *strips, string_vec *options)
{
    char *text;
    TRY(text_file_read(ctx, strips->retained, &text));
    PUSH(ctx, options, "--strip-all");
    for (const char *name; (name = strsep(&text, " \t\r\n")) != NULL;)
        if (*name)
            PUSH(ctx, options, context_format(ctx, "--keep-symbol=%s", name));
    return 0;
}

int strip_plan(const struct driver *driver, string_vec *overrides, struct late_strip *strip)
{
    struct context *ctx = driver->ctx;
    const struct link_command *command = driver->command;
    struct stripping strips = command->linker.strips;
    *strip = (struct late_strip){.drops_section_headers = driver->options.omits_section_headers};
    if (strip->drops_section_headers) {
        link_command_tell_linker(ctx, command, overrides, "-z");
        link_command_tell_linker(ctx, command, overrides, "sectionheader");
    }
    /* To lld the option means something else: the symbols stay, and only these are exported. */
    if (strips.retained && driver->linker_kind == LINKER_LLD) {
        link_command_tell_linker(ctx, command, overrides,
                                 context_format(ctx, "--retain-symbols-file=%s", strips.retained));
        strips.retained = NULL;
    }
    if (!strips.all && !strips.debug && !strips.locals && !strips.retained)
        return 0;
    if (strips.retained)
        TRY(plan_retaining(ctx, &strips, &strip->options));
    else if (strips.all || strips.debug)
        PUSH(ctx, &strip->options, strips.all ? "--strip-all" : "--strip-debug");
    /* strip would take the debug sections along with the symbols, and a linker does not. */
    if (!strips.all && !strips.debug)
        PUSH(ctx, &strip->options, "--keep-section=.debug_*");
    if (strips.locals)
        PUSH(ctx, &strip->options, "--discard-all");
    return driver_find_program(driver, "strip", &strip->program);
}

/* Cuts the file off after its last segment. strip can do this only from binutils 2.41. */
static int drop_section_headers(struct context *ctx, const char *path)
{
    struct context *scratch = context_child(ctx);
    struct image *image;
    TRY(image_open(scratch, path, &image));
    Elf64_Ehdr header = image->header;
    uint64_t end = header.e_phoff + image->segments.count * sizeof(Elf64_Phdr);
    EACH(const GElf_Phdr, segment, &image->segments)
        end = MAX(end, segment->p_filesz ? segment->p_offset + segment->p_filesz : 0);
    context_free(scratch);
    header.e_shoff = 0;
    header.e_shnum = header.e_shstrndx = 0;
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    bool is_done = descriptor >= 0 &&
                   write(descriptor, &header, sizeof header) == (ssize_t)sizeof header &&
                   !ftruncate(descriptor, (off_t)end);
    if ((descriptor >= 0 && close(descriptor)) || !is_done)
        return fail(ctx, ERR_IO, "%s: cannot remove its section headers: %s", path,
                    strerror(errno));
    return 0;
}

int strip_run(struct context *ctx, const struct late_strip *strip, const char *path)
{
    if (strip->drops_section_headers)
        return drop_section_headers(ctx, path);
    if (!strip->program)
        return 0;
    struct process process = {.is_query = true};
    PUSH(ctx, &process.words, strip->program);
    words_append(ctx, &process.words, strip->options.at, strip->options.count);
    words_append(ctx, &process.words, (const char *const[]){"--", path}, 2);
    TRY(process_run(ctx, &process));
    if (process.status)
        return fail(ctx, ERR_IO, "%s: %s failed (%.*s); link without stripping", path,
                    strip->program, (int)strcspn(process.answer, "\n"), process.answer);
    return 0;
}
