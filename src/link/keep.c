#include "link/keep.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/text.h"

/* Writes a script that runs `program`, then gives each temporary object a second name. `path` is
 * NULL where the file system runs no programs. */
static int write_keeper(const struct driver *driver, const char *name, const char *program,
                        const char **path)
{
    struct context *ctx = driver->ctx;
    const char *script = context_format(ctx,
                                        "#!/bin/sh\n"
                                        "%s \"$@\" || exit\n"
                                        "ln -f \"$TMPDIR\"/*.o \"$TMPDIR\"/%s 2>/dev/null\n"
                                        "exit 0\n",
                                        text_shell_word(ctx, program), KEPT_FOLDER);
    TRY(temp_dir_write(ctx, driver->temp_dir, name, script, path));
    *path = access(*path, X_OK) ? NULL : *path;
    return 0;
}

/* All of gcc's objects, those of link-time optimization too, come from the assembler. */
static int stand_in_for_assembler(const struct driver *driver, string_vec *defaults)
{
    const char *program, *keeper;
    TRY(driver_find_program(driver, "as", &program));
    TRY(write_keeper(driver, "as", program, &keeper));
    if (!keeper)
        return 0;
    link_command_tell_compiler(driver->ctx, driver->command, defaults,
                               context_format(driver->ctx, "-B%s/", driver->temp_dir->folder));
    /* The assembler may be from a script's own -B, which comes first, as with afl-gcc. */
    if (!driver->has_temporaries || !strchr(program, '/') || strchr(keeper, ',') ||
        driver->command->dialect == DIALECT_NVCC)
        return 0;
    TRY(write_keeper(driver, "wrapper", "command", &keeper));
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
    TRY(write_keeper(driver, context_format(ctx, "%s.keep", basename(driver->linker)),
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
