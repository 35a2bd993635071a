/* libdebuginfod is loaded on demand, as libdw loads it: with curl it brings some thirty libraries,
 * which would slow every start of postsan. */
#include "image/elf/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

struct library {
    debuginfod_client *(*begin)(void);
    int (*find)(debuginfod_client *client, const unsigned char *id, int size, char **path);
    void (*end)(debuginfod_client *client);
};

static bool load(struct library *library)
{
    void *handle = dlopen(DEBUGINFOD_SONAME, RTLD_NOW | RTLD_NODELETE);
    if (!handle)
        return false;
    *(void **)&library->begin = dlsym(handle, "debuginfod_begin");
    *(void **)&library->find = dlsym(handle, "debuginfod_find_debuginfo");
    *(void **)&library->end = dlsym(handle, "debuginfod_end");
    dlclose(handle);
    return library->begin && library->find && library->end;
}

const char *debuginfod_fetch(const struct image *image)
{
    struct context *ctx = image->ctx;
    const char *servers = getenv(DEBUGINFOD_URLS_ENV_VAR);
    const void *id;
    const ssize_t size = servers && *servers ? dwelf_elf_gnu_build_id(image->elf, &id) : 0;
    if (size <= 0)
        return NULL;
    struct library library;
    if (!load(&library)) {
        context_warn(ctx, "%s: no debug file was fetched; install " DEBUGINFOD_SONAME, image->path);
        return NULL;
    }
    context_progress(ctx, "fetching the debug file", 0, 0);
    char *path = NULL;
    debuginfod_client *client = library.begin();
    const int result = client ? library.find(client, id, (int)size, &path) : -ENOMEM;
    if (client)
        library.end(client);
    if (result >= 0) {
        close(result);
        context_defer(ctx, free, path);
    } else if (result != -ENOENT) {
        context_warn(ctx, "%s: cannot fetch its debug file from " DEBUGINFOD_URLS_ENV_VAR ": %s",
                     image->path, strerror(-result));
    }
    return result >= 0 ? path : NULL;
}
