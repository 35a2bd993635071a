/* Decides, as a counted loop starts, whether it may run without some of its checks. Nothing is
 * reported here: in any doubt the loop runs with them. */
#include "runtime/runtime.h"

#define LONGEST_RANGE (UINT64_C(1) << 30)

/* 0 if the count is not plain to see. */
static uint64_t count_trips(const struct runtime_loop *loop, const uint64_t *registers)
{
    const uint64_t limit = registers[loop->limit] + (uint64_t)loop->constant;
    uint64_t distance = limit - registers[loop->counter] - (uint64_t)loop->lead;
    distance = loop->step < 0 ? 0 - distance : distance;
    distance = (loop->is_narrow ? (uint32_t)distance : distance);
    const uint32_t step = (uint32_t)(loop->step < 0 ? -loop->step : loop->step);
    if (distance > LONGEST_RANGE || (loop->ending == LOOP_AT_LIMIT && (uint32_t)distance % step))
        return 0;
    return ((uint32_t)distance + step - (loop->ending != LOOP_PAST_LIMIT)) / step + 1;
}

/* The last granule may be partly valid. The last word may overlap the one before. */
static bool is_unpoisoned(const struct runtime_window *window, uint64_t start, uint64_t end)
{
    if (start - window->start >= window->size)
        return window->start - start >= end - start;
    if (end - window->start >= window->size)
        return false;
    const int8_t *shadow = shadow_of(window, start), *last = shadow_of(window, end - 1);
    if (last - shadow >= (int)sizeof(shadow_word)) {
        for (; shadow < last - sizeof(shadow_word); shadow += sizeof(shadow_word))
            if (*(const shadow_word *)shadow)
                return false;
        if (*(const shadow_word *)(last - sizeof(shadow_word)))
            return false;
        shadow = last;
    }
    for (; shadow < last; shadow++)
        if (*shadow)
            return false;
    return !*last || *last > (int8_t)((end - 1) % SHADOW_GRANULE);
}

static bool admits(const struct runtime_loop_access *access, const struct check_frame *frame,
                   const struct runtime_window *window, uint64_t low, uint64_t high)
{
    if (access->bounds != UINT32_MAX) {
        const struct bounds_zone *zone = zone_numbered(access->bounds);
        const uint64_t start = zone->start, size = zone->size;
        if (access->tests & LOOP_TESTS_REFERENCE)
            return low - start < size && high - start < size;
        if (size && (low - start < size || start - low <= high - low) &&
            !runtime_bounds_learn(frame, access->bounds, low, high))
            return false;
        /* No poison lies inside a global that has pointer bounds. */
        const struct manifest_entry *global =
            remembered_global(__atomic_load_n(&zone->memory, __ATOMIC_RELAXED));
        const uint64_t offset = low - runtime_bias() - global->address;
        if (global->flags & ENTRY_POINTER_BOUNDED && offset < global->size &&
            high - low + access->size <= global->size - offset)
            return true;
    }
    return !(access->tests & LOOP_TESTS_SHADOW) || is_unpoisoned(window, low, high + access->size);
}

void runtime_check_loop(const struct runtime_loop *loop, const uint64_t *registers,
                        uint64_t stack_pointer, uint64_t frame_pointer)
{
    struct check_frame frame;
    frame.stack_pointer = stack_pointer;
    frame.frame_pointer = frame_pointer;
    const uint64_t trips = count_trips(loop, registers);
    if (trips < LOOP_LEAST_TRIPS / 2 || !runtime_has_started())
        return;
    const struct runtime_window window = runtime_state()->window;
    const struct runtime_loop_access *access = (const struct runtime_loop_access *)(loop + 1);
    for (const struct runtime_loop_access *end = access + loop->access_count; access < end;
         access++) {
        const uint64_t first = registers[access->base] + registers[access->index] * access->scale +
                               (uint64_t)access->displacement;
        const uint64_t last = first + (trips - 1) * (uint64_t)access->stride;
        const uint64_t low = access->stride < 0 ? last : first,
                       high = access->stride < 0 ? first : last;
        if (low > high || high - low > LONGEST_RANGE || !admits(access, &frame, &window, low, high))
            return;
    }
    *(volatile uint8_t *)runtime_pointer(stack_pointer - LOOP_FLAG_DEPTH) = 1;
}
