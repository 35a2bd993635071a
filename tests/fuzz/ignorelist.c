/* An ignore list, read and then asked about a few names. */
#include "policy/ignorelist.h"
#include "harness.h"

int fuzz_target(const struct trial *trial)
{
    const char *names[] = {"first_table", "_ZN5outer5tableE", "vendor/vendor.c", ".rodata", ""};
    struct ignorelist list = {0};
    TRY(ignorelist_read(trial->ctx, trial->input->path, &list));
    const struct ignore_search search = ignorelist_begin(trial->ctx, &list);
    for (enum entity entity = 0; entity < ENTITY_COUNT; entity++)
        ignorelist_find(&search, entity, &(string_vec){names, COUNT_OF(names), COUNT_OF(names)});
    ignorelist_finish(&search, "app");
    return 0;
}
