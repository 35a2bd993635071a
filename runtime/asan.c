/* The back end for AddressSanitizer's own library. */
#include "runtime/shadow/shadow.h"

const char *runtime_default_options(void);

/* Exported from an executable as __asan_default_options, which ASAN_OPTIONS overrides. */
const char *runtime_default_options(void)
{
    return ASAN_DEFAULT_OPTIONS;
}

void backend_poison(void)
{
    asan_poison();
}

void backend_unpoison(void)
{
    asan_unpoison();
}

void backend_report(const struct violation *violation)
{
    asan_report(violation);
}
