/* ASan's options for an executable. ASAN_OPTIONS overrides them. */
#include "runtime/runtime.h"

const char *runtime_default_options(void);

static char *append(char *to, const char *end, const char *text)
{
    while (*text && to < end)
        *to++ = *text++;
    return to;
}

/* Exported as __asan_default_options. The program's own come last, and so win. */
const char *runtime_default_options(void)
{
    if (!runtime_config.own_options)
        return ASAN_DEFAULT_OPTIONS;
    const char *own = ((const char *(*)(void))runtime_at(runtime_config.own_options))();
    char *const text = runtime_at(runtime_config.workspace), *const end = text + ASAN_OPTIONS_ROOM;
    char *next = append(append(text, end, ASAN_DEFAULT_OPTIONS ":"), end, own ? own : "");
    if (next == end)
        return own;
    *next = 0;
    return text;
}
