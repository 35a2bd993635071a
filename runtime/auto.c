/* The back end for a library, which cannot know its host. It joins AddressSanitizer if the process
 * has that, shared or linked in, and otherwise keeps a shadow of its own. Its imports are weak. */
#include "runtime/shadow/shadow.h"

/* A host with ASan linked in may export only some of its functions. */
static bool has_asan(void)
{
    const uint64_t *imports = runtime_state()->imports;
    return imports[IMPORT_ASAN_INIT] && imports[IMPORT_ASAN_REGISTER_GLOBALS] &&
           imports[IMPORT_ASAN_UNREGISTER_GLOBALS] && imports[IMPORT_ASAN_REPORT_ERROR];
}

void backend_poison(void)
{
    (has_asan() ? asan_poison : own_poison)();
}

void backend_unpoison(void)
{
    if (has_asan())
        asan_unpoison();
}

void backend_report(const struct violation *violation)
{
    (has_asan() ? asan_report : own_report)(violation);
}
