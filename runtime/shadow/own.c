/* A shadow that covers only the file's own data, old and new, and needs no library. */
#include "runtime/line.h"
#include "runtime/shadow/shadow.h"

#define POISONED 0xff

/* Poisoned bytes start anywhere, and end with a granule. */
static void poison(uint8_t *shadow, uint64_t start, uint64_t size)
{
    uint64_t granule = start >> SHADOW_SCALE;
    if (size && start % SHADOW_GRANULE)
        shadow[granule++] = start % SHADOW_GRANULE;
    while (size && granule < (start + size) >> SHADOW_SCALE)
        shadow[granule++] = POISONED;
}

void own_poison(void)
{
    uint8_t *shadow = runtime_at(runtime_config.workspace);
    EACH_ENTRY(entry)
        poison(shadow, entry->address + entry->size - runtime_config.window_start, entry->redzone);
    open_window(runtime_bias() + runtime_config.window_start, runtime_config.window_size,
                (uint64_t)shadow);
    const struct runtime_window *window = &runtime_state()->window;
    __atomic_store_n(&runtime_state()->screen,
                     window->start + window->size + BOUNDS_LONGEST_REACH + SCREEN_SLACK,
                     __ATOMIC_RELEASE);
}

void own_report(const struct violation *violation)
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
