/* The back end that needs nothing. Its shadow covers only the file's own data, old and new. */
#include "runtime/line.h"

#define POISONED 0xff

const bool backend_sees_calls = false;

/* Poisoned bytes start anywhere, and end with a granule. */
static void poison(uint8_t *shadow, uint64_t start, uint64_t size)
{
    uint64_t granule = start >> SHADOW_SCALE;
    if (size && start % SHADOW_GRANULE)
        shadow[granule++] = start % SHADOW_GRANULE;
    while (size && granule < (start + size) >> SHADOW_SCALE)
        shadow[granule++] = POISONED;
}

void backend_poison(void)
{
    uint8_t *shadow = runtime_at(runtime_config.workspace);
    EACH_ENTRY(entry)
        poison(shadow, entry->address + entry->size - runtime_config.window_start, entry->redzone);

    /* Another constructor may have started a thread, whose checks open on `start`. */
    struct runtime_window *window = &runtime_state()->window;
    window->shadow = (uint64_t)shadow;
    __atomic_store_n(&window->start, runtime_bias() + runtime_config.window_start,
                     __ATOMIC_RELEASE);
    __atomic_store_n(&window->size, runtime_config.window_size, __ATOMIC_RELEASE);
}

/* The shadow is unmapped with the data that it describes. */
void backend_unpoison(void)
{
}

void backend_report(const struct violation *violation)
{
    struct line line;
    line_start(&line, violation->writes ? "postsan: WRITE of size " : "postsan: READ of size ");
    line_number(&line, violation->size);
    line_text(&line, " at ");
    line_place(&line, violation);
    line_code(&line, violation->frame->pc - 1); /* `pc` stands for a return address. */
    line_print(&line);
    runtime_advise(runtime_inferred_global(violation));
    __builtin_trap();
}
