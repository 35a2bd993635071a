/* Bounds for globals that have no redzone. Each check compares its address with a zone inline, and
 * comes here when that test fails.
 *
 * Which global an access means is a guess, so a check reports only what a redzone would have
 * caught: an access just outside a global that the same site has touched by the same base, or just
 * past the end of one whose start that base is. Anything else shows a biased base. The check then
 * gives way, and learns the global that is really in use.
 *
 * A reference has one base for good. A pointer has one from its root on, until the root runs again;
 * the frame tells which call a zone is about, since threads and recursion share it. Zones are
 * written without locks, so a verdict rests on `memory` alone, which is one word. */
#include "runtime/runtime.h"

enum certainty {
    CERTAINTY_NONE,
    CERTAINTY_EXPECTED,
    CERTAINTY_TOUCHED,
};

/* It fits two registers. */
struct memory {
    const struct manifest_entry *global;
    uint32_t frame;
    enum certainty certainty;
};

enum {
    REACH_BELOW = 56, /* ASan names a global only for an address less than 64 bytes before it. */
    MOST_SIBLINGS = 32,
    BIAS_MARGIN = 1 << 20,
};

struct access {
    const struct check_frame *frame;
    const struct bounds_check *check;
    struct bounds_zone *zone;
    uint64_t at; /* As at link time. */
};

static const struct bounds_check *check_numbered(uint64_t number)
{
    return (const struct bounds_check *)runtime_at(runtime_config.bounds_checks) + number;
}

static const uint32_t *links_of(const struct bounds_check *check)
{
    return (const uint32_t *)check_numbered(runtime_config.bounds_count) + check->first_link;
}

/* Whether a global's start was seen to serve as a base of another. */
static volatile bool *is_decoy(const struct manifest_entry *global)
{
    return (bool *)zone_numbered(runtime_config.bounds_count) + (global - runtime_entries());
}

static struct memory recall(const struct bounds_zone *zone)
{
    uint64_t word = __atomic_load_n(&zone->memory, __ATOMIC_RELAXED);
    return (struct memory){runtime_entries() + ((uint32_t)word >> 2), (uint32_t)(word >> 32),
                           (enum certainty)(word & 3)};
}

/* A store that changes nothing would still take the cache line from other threads. */
static void store(uint64_t *to, uint64_t value) // NOLINT(readability-non-const-parameter)
{
    if (__atomic_load_n(to, __ATOMIC_RELAXED) != value)
        __atomic_store_n(to, value, __ATOMIC_RELAXED);
}

static void remember(struct bounds_zone *zone, struct memory memory, uint64_t start, uint64_t end)
{
    uint64_t index = memory.global ? (uint64_t)(memory.global - runtime_entries()) : 0;
    store(&zone->memory, (uint64_t)memory.frame << 32 | index << 2 | memory.certainty);
    store(&zone->start, runtime_bias() + start);
    store(&zone->size, (int64_t)(end - start) > 0 ? end - start : 0);
}

static uint32_t frame_of(const struct check_frame *frame, const struct bounds_check *check)
{
    uint64_t base =
        check->flags & BOUNDS_BY_FRAME_POINTER ? frame->frame_pointer : frame->stack_pointer;
    return (uint32_t)((base + (uint64_t)(int64_t)check->depth) / sizeof(uint64_t));
}

static uint64_t end_of(const struct manifest_entry *global)
{
    return global->address + global->size;
}

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* How far past a global's end an access still counts as an overflow of it. */
static uint64_t reach_of(const struct bounds_check *check, struct memory memory)
{
    uint64_t reach = larger(BOUNDS_FIRST_REACH, check->step);
    if (memory.certainty == CERTAINTY_TOUCHED)
        reach = larger(larger(reach, runtime_config.least_redzone),
                       larger(BOUNDS_TOUCHED_REACH, memory.global->size / 4));
    return reach < BOUNDS_LONGEST_REACH ? reach : BOUNDS_LONGEST_REACH;
}

/* See is_harmless_load() in check.c. */
static bool may_overhang(const struct access *access, const struct manifest_entry *global)
{
    const struct check_frame *frame = access->frame;
    uint64_t size = access->check->size;
    uint64_t piece = runtime_piece_size(frame->address, size, frame->request & REQUEST_IN_PIECES);
    return !(frame->request & REQUEST_WRITES) && !runtime_config.has_strict_loads &&
           runtime_is_aligned(frame->address, piece) && access->at + piece > global->address &&
           access->at + size - piece < end_of(global);
}

/* The first byte by which an access overflows a global, or 0. What lies before a global may be one
 * with it, as the string is whose tail it has become; another global is not, unless its overruns
 * are to be ignored. */
static uint64_t first_bad_byte(const struct access *access, struct memory memory)
{
    const struct manifest_entry *global = memory.global;
    const struct manifest_entry *hit = runtime_global_at(access->at);
    uint64_t at = access->at, end = end_of(global);
    if (access->check->flags & BOUNDS_CONSTANT)
        return (int64_t)(at - global->address) < 0 ? at
               : at + access->check->size > end    ? larger(at, end)
                                                   : 0;
    if (may_overhang(access, global))
        return 0;
    if (at >= global->address)
        return at + access->check->size > end && at < end + reach_of(access->check, memory)
                   ? larger(at, end)
                   : 0;
    uint64_t reach = hit && !(hit->flags & ENTRY_IGNORED) && memory.certainty == CERTAINTY_TOUCHED
                         ? REACH_BELOW
                         : 0;
    return global->address - at <= larger(reach, access->check->front) ? at : 0;
}

static bool reports(const struct access *access, struct memory memory)
{
    uint64_t bad = first_bad_byte(access, memory);
    if (bad)
        backend_report(&(struct violation){access->frame, runtime_bias() + bad, access->check->size,
                                           access->frame->request & REQUEST_WRITES, memory.global,
                                           .is_inferred = !(access->check->flags & BOUNDS_PROVEN)});
    return bad;
}

/* The global that another access with the same base has touched, as a vector loop has before its
 * remainder; or NULL. */
static const struct manifest_entry *touched_by_sibling(const struct bounds_check *check,
                                                       uint32_t frame)
{
    for (uint32_t i = 0; i < check->link_count && i < MOST_SIBLINGS; i++) {
        struct memory sibling = recall(zone_numbered(links_of(check)[i]));
        if (sibling.certainty == CERTAINTY_TOUCHED && sibling.frame == frame)
            return sibling.global;
    }
    return NULL;
}

/* Loops are where compilers bias their bases, so there a first access proves nothing by itself. */
static bool is_vouched_for(const struct bounds_check *check, const struct manifest_entry *global)
{
    return !*is_decoy(global) &&
           (!(check->flags & BOUNDS_IN_LOOP) || touched_by_sibling(check, 0) == global);
}

/* Whether an access only turns to the other global that its base may mean. */
static bool changes_sides(const struct bounds_check *check, const struct manifest_entry *from,
                          const struct manifest_entry *to)
{
    if (check->either == UINT32_MAX || !to)
        return false;
    const struct manifest_entry *after = runtime_entries() + check->either;
    return (from == after && to == after - 1) || (from == after - 1 && to == after);
}

/* The zone of a reference holds the addresses that pass, and stands in for the shadow test. */
static void check_by_reference(const struct access *access)
{
    const struct bounds_check *check = access->check;
    const struct manifest_entry *expected =
        check->global == UINT32_MAX ? NULL : runtime_entries() + check->global;
    struct memory memory = recall(access->zone);
    if (expected && check->flags & (BOUNDS_PROVEN | BOUNDS_CONSTANT))
        memory = (struct memory){expected, 0, CERTAINTY_TOUCHED};
    else if (!memory.certainty && expected && is_vouched_for(check, expected))
        memory = (struct memory){expected, 0, CERTAINTY_EXPECTED};
    const struct manifest_entry *hit = runtime_global_at(access->at);
    if (memory.certainty && !changes_sides(check, memory.global, hit) && reports(access, memory))
        return;
    if (!runtime_is_lent(access->at))
        runtime_check_access(access->frame);

    if (hit && expected && hit != expected)
        *is_decoy(expected) = true;
    struct span span = hit ? (struct span){hit->address, end_of(hit)} : runtime_gap_at(access->at);
    if (hit && hit->flags & ENTRY_BOUNDED)
        memory = (struct memory){hit, 0, CERTAINTY_TOUCHED};
    else if (memory.certainty != CERTAINTY_TOUCHED)
        memory = (struct memory){0};
    /* A wide load may start in the global before the one that it is meant for. */
    if (access->at + check->size <= span.end)
        remember(access->zone, memory, span.start, span.end - check->size + 1);
}

/* The zone of a pointer holds the addresses that need a closer look. */
static void watch(struct bounds_zone *zone, const struct bounds_check *check, struct memory memory)
{
    const struct manifest_entry *global = memory.global;
    if (check->flags & BOUNDS_DOWNWARD)
        remember(zone, memory, global->address - REACH_BELOW, global->address);
    else
        remember(zone, memory, end_of(global) - check->size + 1,
                 end_of(global) + reach_of(check, memory));
}

static void check_by_pointer(const struct access *access)
{
    const struct bounds_check *check = access->check;
    struct memory memory = recall(access->zone);
    bool is_ours = memory.frame == frame_of(access->frame, check);
    if (is_ours && !memory.certainty && (memory.global = touched_by_sibling(check, memory.frame)))
        memory.certainty = CERTAINTY_EXPECTED;
    if (is_ours && memory.certainty && reports(access, memory))
        return;
    const struct manifest_entry *hit = runtime_global_at(access->at);
    if (is_ours && hit && hit->flags & ENTRY_POINTER_BOUNDED) {
        /* A wide load may start in the global before the one that it is meant for. */
        if (access->at + check->size <= end_of(hit))
            watch(access->zone, check, (struct memory){hit, memory.frame, CERTAINTY_TOUCHED});
    } else if (is_ours || !memory.certainty) {
        remember(access->zone, (struct memory){0}, 0, 0);
    }
}

/* `array - 1` is also the start of the global before, if that has the size of one element. */
static bool starts_array(const struct manifest_entry *global, uint64_t at,
                         const struct bounds_check *check)
{
    return at == global->address && global->size > larger(check->step, check->size) &&
           check->offset < (int64_t)global->size;
}

/* The zone of a root holds the pointers that must come here. While any of its accesses is watched
 * that is all of them, or a pointer with a far bias would be judged by the one before it. */
static void open_root(struct bounds_zone *zone, bool is_watching)
{
    const struct runtime_zone *pointers = &runtime_state()->pointers;
    store(&zone->start, is_watching ? 0 - ALL_POINTERS / 2 : pointers->start);
    store(&zone->size, is_watching ? ALL_POINTERS : pointers->size);
}

static void start_from_root(const struct access *access)
{
    const struct check_frame *frame = access->frame;
    const struct bounds_check *root = access->check;
    const struct runtime_zone *pointers = &runtime_state()->pointers;
    uint64_t at = access->at, low = pointers->start - runtime_bias();
    const bool is_trusted = root->flags & BOUNDS_TRUSTED;
    const struct manifest_entry *global =
        is_trusted ? runtime_pointer_bounds(frame->address) : NULL;
    const bool is_watching =
        global || (!is_trusted && frame->address - pointers->start < pointers->size);
    open_root(access->zone, is_watching);
    for (uint32_t i = 0; i < root->link_count; i++) {
        const struct bounds_check *check = check_numbered(links_of(root)[i]);
        struct bounds_zone *zone = zone_numbered(links_of(root)[i]);
        struct memory memory = {global, frame_of(frame, root),
                                global && starts_array(global, at, check) ? CERTAINTY_EXPECTED
                                                                          : CERTAINTY_NONE};
        /* Only an access shows that a walk downward is not from the end of the global before. */
        if (memory.certainty && !(check->flags & BOUNDS_DOWNWARD))
            watch(zone, check, memory);
        else if (is_watching)
            remember(zone, memory, low, low + pointers->size);
        else
            remember(zone, (struct memory){0}, 0, 0);
    }
}

void runtime_check_bounds(const struct check_frame *frame)
{
    uint64_t number =
        (frame->stub - runtime_bias() - runtime_config.stubs) >> runtime_config.stub_shift;
    const struct access access = {frame, check_numbered(number), zone_numbered(number),
                                  frame->address - runtime_bias()};
    const struct bounds_zone *zone = access.zone;
    /* Where the flags were live, no test has been made yet. */
    bool is_in_zone = frame->address - zone->start < zone->size;
    if (!runtime_has_started())
        return;
    if (access.check->kind == BOUNDS_ROOT && is_in_zone)
        start_from_root(&access);
    else if (access.check->kind == BOUNDS_POINTER && is_in_zone)
        check_by_pointer(&access);
    else if (access.check->kind == BOUNDS_REFERENCE && !is_in_zone)
        check_by_reference(&access);
    else if (access.check->kind == BOUNDS_THREAD_LOCAL)
        runtime_check_thread_local(frame, access.check, access.zone);
}

bool runtime_bounds_learn(const struct check_frame *frame, uint32_t number, uint64_t low,
                          uint64_t high)
{
    const struct bounds_check *check = check_numbered(number);
    struct bounds_zone *zone = zone_numbered(number);
    const struct memory memory = recall(zone);
    const struct manifest_entry *hit = runtime_pointer_bounds(low);
    const struct manifest_entry *known =
        memory.certainty ? memory.global : touched_by_sibling(check, memory.frame);
    if (!hit || memory.frame != frame_of(frame, check) || (known && known != hit) ||
        high - runtime_bias() + check->size > end_of(hit))
        return false;
    watch(zone, check, (struct memory){hit, memory.frame, CERTAINTY_TOUCHED});
    return true;
}

const struct manifest_entry *runtime_pointer_bounds(uint64_t address)
{
    const struct runtime_zone *pointers = &runtime_state()->pointers;
    const struct manifest_entry *global = address - pointers->start < pointers->size
                                              ? runtime_global_at(address - runtime_bias())
                                              : NULL;
    return global && global->flags & ENTRY_POINTER_BOUNDED ? global : NULL;
}

/* Finds the range of pointers that may lead near a global with pointer bounds. */
void runtime_open_bounds(void)
{
    uint64_t start = UINT64_MAX, end = 0;
    EACH_ENTRY(entry) {
        if (!(entry->flags & ENTRY_POINTER_BOUNDED))
            continue;
        start = start < entry->address ? start : entry->address;
        end = larger(end, end_of(entry) + BOUNDS_LONGEST_REACH);
    }
    if (!end)
        return;
    start += runtime_bias();
    start -= start > BIAS_MARGIN ? BIAS_MARGIN : start / 2;
    runtime_state()->pointers.start = start;
    __atomic_store_n(&runtime_state()->pointers.size, runtime_bias() + end - start,
                     __ATOMIC_RELEASE);
    for (uint64_t i = 0; i < runtime_config.bounds_count && check_numbered(i)->kind == BOUNDS_ROOT;
         i++)
        open_root(zone_numbered(i), false);
}
