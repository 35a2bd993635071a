/* Start-up and shutdown of a rewritten executable or library. */
#include <asm/mman.h>
#include <asm/unistd.h>

#include "runtime/runtime.h"

typedef void (*constructor)(int argc, char **argv, char **environment);

static void write_protect(uint64_t start, uint64_t size)
{
    if (size)
        runtime_syscall(__NR_mprotect, runtime_bias() + start, size, PROT_READ, 0);
}

/* Runs in place of an executable's preinit array or a library's DT_INIT: after relocation, and
 * before any constructor. Under musl it runs in place of the file's init array. */
void runtime_start(int argc, char **argv, char **environment)
{
    /* glibc honours only one PT_GNU_RELRO. Memcheck forgets poison at an mprotect, so this is
     * done first. */
    write_protect(runtime_config.relro_start, runtime_config.relro_size);
    write_protect(runtime_config.dynamic_start, runtime_config.dynamic_size);
    backend_poison();
    runtime_open_bounds();
    runtime_open_ranges();

    const constructor *preinit = runtime_at(runtime_config.preinit_array);
    for (uint64_t i = 0; i < runtime_config.preinit_count; i++)
        preinit[i](argc, argv, environment);
    if (runtime_config.init)
        ((constructor)runtime_at(runtime_config.init))(argc, argv, environment);
}

/* Runs in place of a library's DT_FINI, which follows its last destructor. */
void runtime_finish(void)
{
    if (runtime_config.fini)
        ((void (*)(void))runtime_at(runtime_config.fini))();
    backend_unpoison();
}

/* dlopen searches its caller's RUNPATH and $ORIGIN, and ASan's wrapper makes itself the caller.
 * ASan leaves dlmopen alone, and namespace 0 is the one that it runs in. This must compile to a
 * tail call, so that the caller is whoever called here. */
void *runtime_dlopen(const char *path, int mode)
{
    return IMPORTED(void *(*)(long, const char *, int), IMPORT_DLMOPEN)(0, path, mode);
}
