/* The exact test of an access, for the few that the fast test cannot pass. */
#include "runtime/runtime.h"

/* Where the poison can start in a long range, to within a word of the shadow. */
static uint64_t skip_valid(const struct runtime_window *window, uint64_t granule, uint64_t end)
{
    const uint64_t stride = sizeof(shadow_word) * SHADOW_GRANULE;
    while (end - granule > stride && !*(const shadow_word *)shadow_of(window, granule))
        granule += stride;
    return granule;
}

/* The first poisoned byte of a range, or 0. */
static uint64_t first_poisoned(uint64_t address, uint64_t size)
{
    const struct runtime_window *window = &runtime_state()->window;
    if (!runtime_is_shadowed(address))
        return 0;
    uint64_t room = window->start + window->size - address;
    uint64_t end = address + (size < room ? size : room);
    for (uint64_t granule = skip_valid(window, address & ~(uint64_t)(SHADOW_GRANULE - 1), end);
         granule < end && size; granule += SHADOW_GRANULE) {
        int8_t valid = *shadow_of(window, granule);
        uint64_t limit = granule + (valid > 0 ? (uint64_t)valid : 0);
        if (valid && limit < end)
            return limit > address ? limit : address;
    }
    return 0;
}

/* What starts in one global may meet no poison until after the next, small one. */
static struct violation judge_by_shadow(uint64_t address, uint64_t size)
{
    const uint64_t bad = first_poisoned(address, size);
    const struct manifest_entry *first = bad ? runtime_global_at(address - runtime_bias()) : NULL;
    if (!first || first->redzone || !(first->flags & ENTRY_BOUNDED))
        return (struct violation){.address = bad, size};
    return (struct violation){
        .address = runtime_bias() + first->address + first->size, size, .global = first};
}

static void report(const struct check_frame *frame, struct violation violation, bool writes)
{
    violation.frame = frame;
    violation.writes = writes;
    if (violation.address)
        backend_report(&violation);
}

/* A range starts in the object that it is meant for. The result's address is 0 if all is well, and
 * its global may be `unlisted`. */
static struct violation judge_range(uint64_t address, uint64_t size,
                                    struct manifest_entry *unlisted)
{
    const struct manifest_entry *global =
        runtime_thread_local_at(address, unlisted) ? unlisted : runtime_pointer_bounds(address);
    if (!global)
        return judge_by_shadow(address, size);
    const uint64_t end = runtime_bias() + global->address + global->size;
    return (struct violation){
        .address = size > end - address ? end : 0, size, .global = global, .is_inferred = true};
}

bool runtime_range_is_valid(uint64_t address, uint64_t size)
{
    struct manifest_entry unlisted;
    return !judge_range(address, size, &unlisted).address;
}

void runtime_check_range(const struct check_frame *frame, uint64_t address, uint64_t size,
                         bool writes)
{
    struct manifest_entry unlisted;
    report(frame, judge_range(address, size, &unlisted), writes);
}

/* An aligned load cannot cross a page, so compilers and string functions use one to read around
 * the bytes that they want. It is an error only if it takes in no valid byte. */
static bool is_harmless_load(uint64_t address, uint64_t size)
{
    if (runtime_config.has_strict_loads || !runtime_is_aligned(address, size))
        return false;
    for (uint64_t offset = 0; offset < size; offset += SHADOW_GRANULE)
        if (!first_poisoned(address + offset, 1))
            return true;
    return false;
}

static bool are_harmless_loads(uint64_t address, uint64_t size, bool in_pieces)
{
    uint64_t piece = runtime_piece_size(address, size, in_pieces);
    for (uint64_t offset = 0; offset < size; offset += piece)
        if (!is_harmless_load(address + offset, piece))
            return false;
    return true;
}

void runtime_check_access(const struct check_frame *frame)
{
    uint64_t size = frame->request & REQUEST_SIZE_MASK;
    bool writes = frame->request & REQUEST_WRITES;
    if (writes || !are_harmless_loads(frame->address, size, frame->request & REQUEST_IN_PIECES))
        report(frame, judge_by_shadow(frame->address, size), writes);
}

void runtime_check(const struct check_frame *frame)
{
    uint64_t size = frame->request & REQUEST_SIZE_MASK;
    enum routine routine = (enum routine)(frame->request >> REQUEST_ROUTINE_SHIFT);
    if (routine == ROUTINE_NONE) {
        (frame->request & REQUEST_BOUNDS ? runtime_check_bounds : runtime_check_access)(frame);
        return;
    }
    if (routine == ROUTINE_RESULT) {
        runtime_check_result(frame);
        return;
    }
    if (ROUTINE_IS_CALL(routine)) {
        runtime_check_call(frame, routine);
        return;
    }
    if (routine == ROUTINE_BLOCK_COPY)
        runtime_check_range(frame, frame->arguments[1], frame->arguments[3] * size, false);
    runtime_check_range(frame, frame->arguments[0], frame->arguments[3] * size, true);
}
