/* The back end that needs nothing. */
#include "runtime/shadow/shadow.h"

void backend_poison(void)
{
    own_poison();
}

void backend_unpoison(void)
{
}

void backend_report(const struct violation *violation)
{
    own_report(violation);
}
