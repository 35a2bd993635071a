/* ASan looks up the functions behind its wrappers once, at start-up. If their library only comes
 * later, with a plugin, the wrappers crash. An executable that does not use these functions itself
 * exports the stand-ins below, which look each one up when it is called. */
#include "runtime/runtime.h"

/* From glibc's dlfcn.h. */
#define NEXT_FILE runtime_pointer(UINT64_MAX)
#define IF_LOADED (1 | 4) /* RTLD_LAZY | RTLD_NOLOAD */
struct place {
    const char *path;
    void *base;
    const char *symbol;
    void *address;
};

typedef void (*thrower)(void *exception, void *type, void (*destroy)(void *));
void runtime_throw(void *exception, void *type, void (*destroy)(void *));
char *runtime_crypt(const char *phrase, const char *setting);
char *runtime_crypt_r(const char *phrase, const char *setting, void *data);

static uint64_t look_up(void *handle, const char *name)
{
    /* dlsym takes its caller for the file to go on from, so this must be no tail call. */
    volatile uint64_t found =
        IMPORTED(uint64_t(*)(void *, const char *), IMPORT_DLSYM)(handle, name);
    return found;
}

static uint64_t look_up_from(const char *path, const char *name)
{
    void *handle = runtime_dlopen(path, IF_LOADED);
    if (!handle)
        return 0;
    uint64_t found = look_up(handle, name);
    IMPORTED(int (*)(void *), IMPORT_DLCLOSE)(handle);
    return found;
}

/* The function that the caller would get without ASan. A rewritten caller depends on ASan's library
 * first, and then `library` is asked. */
static void *find_real(const char *name, const void *caller, const char *library)
{
    struct place place;
    uint64_t wrapper = look_up(NEXT_FILE, name), found = 0;
    if (IMPORTED(int (*)(const void *, struct place *), IMPORT_DLADDR)(caller, &place))
        found = look_up_from(place.path, name);
    if (!found || found == wrapper)
        found = look_up_from(library, name);
    return runtime_pointer(found ? found : wrapper);
}

void runtime_throw(void *exception, void *type, void (*destroy)(void *))
{
    void *real = IMPORTED(void *, IMPORT_ASAN_THROW);
    if (!real || !IMPORTED(void *, IMPORT_CXX_LIBRARY))
        real = find_real("__cxa_throw", __builtin_return_address(0), "libstdc++.so.6");
    IMPORTED(void (*)(void), IMPORT_ASAN_HANDLE_NO_RETURN)();
    ((thrower)real)(exception, type, destroy);
}

char *runtime_crypt(const char *phrase, const char *setting)
{
    void *real = find_real("crypt", __builtin_return_address(0), "libcrypt.so.1");
    return ((char *(*)(const char *, const char *))real)(phrase, setting);
}

char *runtime_crypt_r(const char *phrase, const char *setting, void *data)
{
    void *real = find_real("crypt_r", __builtin_return_address(0), "libcrypt.so.1");
    return ((char *(*)(const char *, const char *, void *))real)(phrase, setting, data);
}
