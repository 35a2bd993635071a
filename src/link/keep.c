#include "link/keep.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/text.h"

/* gcc leaves unoptimized strings, those with embedded zeros, and initializers together in .rodata,
 * even with -fdata-sections. This gives each a section of its own in gcc's temporary assembly, as
 * clang does. With section anchors, the compiler has counted on their places. */
static const char split_constants[] =
    "for last; do :; done\n"
    "case $last in \"$TMPDIR\"/*.s)\n"
    "    LC_ALL=C awk '\n"
    "    /^#APP/ { is_inline = 1 }\n"
    "    /[.]LANCHOR/ { has_anchors = 1 }\n"
    "    /^\\t[.]ident\\t\"GCC/ { is_gcc = 1 }\n"
    "    is_plain && /^\\t[.](p2)?align/ { aligns = aligns $0 \"\\n\"; next }\n"
    "    is_apart && (is_inline || /^[^\\t #]*:/) { print \"\\t.section .rodata\"; is_apart = 0 }\n"
    "    is_inline || /^\\t[.](section|text|data|bss|previous|p[a-z]*section)/ {\n"
    "        is_apart = 0; is_plain = !is_inline && $0 == \"\\t.section\\t.rodata\" }\n"
    "    is_plain && /^[.]LC[0-9]+:$/ {\n"
    "        print \"\\t.section .rodata.\" substr($0, 1, length($0) - 1) \",\\\"a\\\"\"; is_apart "
    "= 1 }\n"
    "    /^#NO_APP/ { is_inline = 0 }\n"
    "    { print aligns $0; aligns = \"\" }\n"
    "    END { exit has_anchors || !is_gcc }' \"$last\" >\"$last.apart\" 2>/dev/null &&\n"
    "        mv \"$last.apart\" \"$last\"\n"
    "esac\n";

/* Writes a script that runs the commands in `first` and `program`, then gives each temporary object
 * a second name. `path` is NULL where the file system runs no programs. */
static int write_keeper(const struct driver *driver, const char *name, const char *first,
                        const char *program, const char **path)
{
    struct context *ctx = driver->ctx;
    const char *script = context_format(ctx,
                                        "#!/bin/sh\n"
                                        "%s%s \"$@\" || exit\n"
                                        "ln -f \"$TMPDIR\"/*.o \"$TMPDIR\"/%s 2>/dev/null\n"
                                        "exit 0\n",
                                        first, text_shell_word(ctx, program), KEPT_FOLDER);
    TRY(temp_dir_write(ctx, driver->temp_dir, name, script, path));
    *path = access(*path, X_OK) ? NULL : *path;
    return 0;
}

/* All of gcc's objects, those of link-time optimization too, come from the assembler. */
static int stand_in_for_assembler(const struct driver *driver, string_vec *defaults)
{
    const char *program, *keeper;
    TRY(driver_find_program(driver, "as", &program));
    /* A linker script may not expect the sections' names. */
    TRY(write_keeper(driver, "as", driver->options.has_script ? "" : split_constants, program,
                     &keeper));
    if (!keeper)
        return 0;
    link_command_tell_compiler(driver->ctx, driver->command, defaults,
                               context_format(driver->ctx, "-B%s/", driver->temp_dir->folder));
    /* The assembler may be from a script's own -B, which comes first, as with afl-gcc. */
    if (!driver->has_temporaries || !strchr(program, '/') || strchr(keeper, ',') ||
        driver->command->dialect == DIALECT_NVCC)
        return 0;
    TRY(write_keeper(driver, "wrapper", "", "command", &keeper));
    PUSH(driver->ctx, defaults, "-wrapper");
    PUSH(driver->ctx, defaults, keeper);
    return 0;
}

/* clang tells lld by its name up to the last dot. `mold -run` replaces a linker by its whole name.
 */
static int stand_in_for_linker(const struct driver *driver, string_vec *overrides)
{
    struct context *ctx = driver->ctx;
    const char *keeper;
    TRY(write_keeper(driver, context_format(ctx, "%s.keep", basename(driver->linker)), "",
                     driver->linker, &keeper));
    if (!keeper)
        return 0;
    link_command_tell_compiler(ctx, driver->command, overrides,
                               context_format(ctx, "--ld-path=%s", keeper));
    if (driver->command->dialect == DIALECT_NVCC) /* It gives that option to each compile too. */
        link_command_tell_compiler(ctx, driver->command, overrides, "-Qunused-arguments");
    return 0;
}

int keep_objects(const struct driver *driver, string_vec *defaults, string_vec *overrides)
{
    struct context *ctx = driver->ctx;
    const char *kept = context_format(ctx, "%s/" KEPT_FOLDER, driver->temp_dir->folder);
    if (mkdir(kept, 0700))
        return fail(ctx, ERR_IO, "%s: cannot create: %s; set TMPDIR", kept, strerror(errno));
    if (driver->uses_llvm)
        link_command_tell_linker(ctx, driver->command, overrides,
                                 context_format(ctx, "-plugin-opt=obj-path=%s/lto.o", kept));
    if (driver->kind == DRIVER_GCC)
        return stand_in_for_assembler(driver, defaults);
    /* An offloading link runs a wrapper, and is left alone. */
    if (driver->kind == DRIVER_CLANG && driver->has_temporaries && is_linker_name(driver->linker))
        return stand_in_for_linker(driver, overrides);
    return 0;
}
