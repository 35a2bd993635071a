/* The back end for AddressSanitizer's own library. */
#include "runtime/shadow/shadow.h"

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
