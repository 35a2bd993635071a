/* Bounds for an executable's thread-local globals. Zones hold distances from the thread pointer, so
 * one serves every thread. A check guards the one array that its base lies in, and gives way for
 * good at the first access that shows a bias; bounds.c has the reasons. */
#include "runtime/runtime.h"

enum memory {
    MEMORY_NONE,
    MEMORY_TOUCHED,
    MEMORY_GAVE_WAY,
};

static uint64_t thread_pointer(void)
{
    return (uint64_t)__builtin_thread_pointer();
}

/* An entry for the report, which places the global where this thread has it. */
static struct manifest_entry entry_of(const struct runtime_thread_local *global)
{
    const uint64_t address = thread_pointer() + (uint64_t)(int64_t)global->start - runtime_bias();
    return runtime_unlisted_entry(address, global->size, global->name);
}

bool runtime_thread_local_at(uint64_t address, struct manifest_entry *entry)
{
    const struct runtime_thread_local *global = runtime_at(runtime_config.thread_locals);
    uint64_t count = runtime_config.thread_local_count;
    const int64_t distance = count ? (int64_t)(address - thread_pointer()) : 0;
    if (distance >= 0 || distance < global->start)
        return false;
    for (uint64_t half; (half = count / 2) != 0; count -= half)
        global += global[half].start <= distance ? half : 0;
    *entry = entry_of(global);
    return distance - global->start < global->size;
}

static void let_pass(struct bounds_zone *zone, uint64_t start, uint64_t size, enum memory memory)
{
    __atomic_store_n(&zone->memory, memory, __ATOMIC_RELAXED);
    __atomic_store_n(&zone->start, start, __ATOMIC_RELAXED);
    __atomic_store_n(&zone->size, size, __ATOMIC_RELAXED);
}

void runtime_check_thread_local(const struct check_frame *frame, const struct bounds_check *check,
                                struct bounds_zone *zone)
{
    const struct runtime_thread_local *global =
        (const struct runtime_thread_local *)runtime_at(runtime_config.thread_locals) +
        check->global;
    const uint64_t address =
        frame->address + (check->flags & BOUNDS_ABSOLUTE ? 0 : thread_pointer());
    const uint64_t start = (uint64_t)(int64_t)global->start,
                   offset = address - thread_pointer() - start;
    const uint64_t memory = __atomic_load_n(&zone->memory, __ATOMIC_RELAXED);
    const bool writes = frame->request & REQUEST_WRITES, starts_inside = offset < global->size;
    if (memory == MEMORY_GAVE_WAY ||
        (starts_inside && offset + check->size > global->size && !writes &&
         !runtime_config.has_strict_loads && runtime_is_aligned(address, check->size)))
        return;
    if (starts_inside && offset + check->size <= global->size) {
        let_pass(zone, start, global->size - check->size + 1, MEMORY_TOUCHED);
        return;
    }
    const uint64_t least = memory == MEMORY_TOUCHED ? BOUNDS_TOUCHED_REACH : BOUNDS_FIRST_REACH;
    if (offset >= global->size + (least > check->step ? least : check->step) ||
        (memory != MEMORY_TOUCHED && check->flags & BOUNDS_IN_LOOP)) {
        let_pass(zone, 0 - ALL_POINTERS / 2, ALL_POINTERS, MEMORY_GAVE_WAY);
        return;
    }
    const struct manifest_entry entry = entry_of(global);
    backend_report(&(struct violation){frame, address + (starts_inside ? global->size - offset : 0),
                                       check->size, writes, &entry, true});
}
