/* Decides, as a counted loop starts, whether it may run without some of its checks. Nothing is
 * reported here: in any doubt the loop runs with them. The zones that this finds let the
 * loop's admission, in src/arch, decide the next time without coming here. */
#include "runtime/runtime.h"

/* 0 if the count is not plain to see. */
static uint64_t count_trips(const struct runtime_loop *loop, const uint64_t *registers)
{
    const uint64_t limit = registers[loop->limit] + (uint64_t)loop->constant;
    uint64_t distance = limit - registers[loop->counter] - (uint64_t)loop->lead;
    distance = loop->step < 0 ? 0 - distance : distance;
    distance = (loop->is_narrow ? (uint32_t)distance : distance);
    const uint32_t step = (uint32_t)(loop->step < 0 ? -loop->step : loop->step);
    const uint32_t steps = (uint32_t)distance / step, rest = (uint32_t)distance % step;
    if (distance > LOOP_LONGEST_RANGE || (loop->ending == LOOP_AT_LIMIT && rest))
        return 0;
    return steps + 1U + (rest || loop->ending == LOOP_PAST_LIMIT);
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

/* The addresses at which an access starts, over all trips. */
struct sweep {
    uint64_t low, span;
};

static struct sweep sweep_of(const struct runtime_loop_access *access, const uint64_t *registers,
                             uint64_t trips)
{
    const uint64_t first = registers[access->base] + registers[access->index] * access->scale +
                           (uint64_t)access->displacement;
    const uint64_t span = (trips - 1) * (uint64_t)access->stride;
    return access->stride < 0 ? (struct sweep){first + span, 0 - span}
                              : (struct sweep){first, span};
}

static struct runtime_zone *valid_zone(const struct runtime_loop_access *access)
{
    return runtime_pointer((uint64_t)runtime_state() + (uint64_t)access->valid);
}

static bool is_known_valid(const struct runtime_loop_access *access, struct sweep sweep)
{
    const struct runtime_zone *zone = valid_zone(access);
    const uint64_t offset = sweep.low - zone->start;
    return offset < zone->size && offset + sweep.span + access->reach < zone->size;
}

/* Whether it enters the zone of its pointer's bounds. */
static bool is_watched(const struct runtime_loop_access *access, struct sweep sweep)
{
    if (!(access->tests & LOOP_TESTS_POINTER))
        return false;
    const struct bounds_zone *zone = zone_numbered(access->bounds);
    return sweep.low - zone->start + sweep.span < zone->size + sweep.span && zone->size;
}

/* The memory around an address that never has poison: a global of this file, or all that lies above
 * the window. It may be empty. A program that knows of ASan may poison its own globals. */
static struct runtime_zone lasting_range(uint64_t address)
{
    const struct runtime_window *window = &runtime_state()->window;
    if (address >= window->start + window->size)
        return (struct runtime_zone){window->start + window->size, ALL_POINTERS};
    if (runtime_config.poisons_itself || runtime_state()->has_compiled_asan)
        return (struct runtime_zone){0};
    const uint64_t at = address - runtime_bias();
    const struct manifest_entry *global = at < runtime_config.self ? runtime_global_at(at) : NULL;
    return global ? (struct runtime_zone){runtime_bias() + global->address, global->size}
                  : (struct runtime_zone){0};
}

/* Of two threads that meet here, neither may leave its size with the other's start. */
static void store_zone(struct runtime_zone *zone, struct runtime_zone value)
{
    __atomic_store_n(&zone->size, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&zone->start, value.start, __ATOMIC_SEQ_CST);
    __atomic_store_n(&zone->size, value.size, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&zone->start, __ATOMIC_SEQ_CST) != value.start)
        __atomic_store_n(&zone->size, 0, __ATOMIC_RELAXED);
}

static bool admits(const struct runtime_loop_access *access, const uint64_t *registers,
                   struct sweep sweep)
{
    const uint64_t high = sweep.low + sweep.span;
    struct check_frame frame;
    frame.stack_pointer = registers[LOOP_STACK_POINTER];
    frame.frame_pointer = registers[LOOP_FRAME_POINTER];
    if (high < sweep.low || sweep.span > LOOP_LONGEST_RANGE ||
        (is_watched(access, sweep) &&
         !runtime_bounds_learn(&frame, access->bounds, sweep.low, high)))
        return false;
    if (is_known_valid(access, sweep))
        return true;
    if (access->tests & LOOP_TESTS_REFERENCE)
        return false;
    const struct runtime_zone lasting = lasting_range(sweep.low);
    if (lasting.size > sweep.span + access->reach + (sweep.low - lasting.start)) {
        store_zone(valid_zone(access), lasting);
        return true;
    }
    return !(access->tests & LOOP_TESTS_SHADOW) ||
           is_unpoisoned(&runtime_state()->window, sweep.low, high + access->size);
}

bool runtime_check_loop(const struct runtime_loop *loop, const uint64_t *registers)
{
    const uint64_t trips = count_trips(loop, registers);
    if (trips < LOOP_LEAST_TRIPS / 2 || !runtime_has_started())
        return false;
    const struct runtime_loop_access *access = (const struct runtime_loop_access *)(loop + 1);
    for (const struct runtime_loop_access *end = access + loop->access_count; access < end;
         access++)
        if (!admits(access, registers, sweep_of(access, registers, trips)))
            return false;
    return true;
}
