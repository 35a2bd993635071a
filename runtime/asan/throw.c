/* ASan looks up the __cxa_throw behind its wrapper once, at start-up. If the C++ library only comes
 * later, with a plugin, the wrapper crashes. An executable that does not throw by itself exports
 * this stand-in, which then looks the function up at each throw. */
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

static uint64_t look_up(void *handle)
{
    /* dlsym takes its caller for the file to go on from, so this must be no tail call. */
    volatile uint64_t found =
        IMPORTED(uint64_t(*)(void *, const char *), IMPORT_DLSYM)(handle, "__cxa_throw");
    return found;
}

static uint64_t look_up_from(const char *path)
{
    void *handle = runtime_dlopen(path, IF_LOADED);
    if (!handle)
        return 0;
    uint64_t found = look_up(handle);
    IMPORTED(int (*)(void *), IMPORT_DLCLOSE)(handle);
    return found;
}

/* The function that the caller would get without ASan. A rewritten caller depends on ASan's library
 * first, and then the C++ library is asked by name. */
static void *find_real(const void *caller)
{
    struct place place;
    uint64_t wrapper = look_up(NEXT_FILE), found = 0;
    if (IMPORTED(int (*)(const void *, struct place *), IMPORT_DLADDR)(caller, &place))
        found = look_up_from(place.path);
    if (!found || found == wrapper)
        found = look_up_from("libstdc++.so.6");
    return runtime_pointer(found ? found : wrapper);
}

void runtime_throw(void *exception, void *type, void (*destroy)(void *))
{
    void *real = IMPORTED(void *, IMPORT_ASAN_THROW);
    if (!real || !IMPORTED(void *, IMPORT_CXX_LIBRARY))
        real = find_real(__builtin_return_address(0));
    IMPORTED(void (*)(void), IMPORT_ASAN_HANDLE_NO_RETURN)();
    ((thrower)real)(exception, type, destroy);
}
