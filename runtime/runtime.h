/* The code that a rewritten file carries. It is freestanding and position-independent, with no
 * relocations and no writable data of its own, so it can be placed anywhere and run at any time.
 * Each runtime is the common files plus one back end. */
#ifndef RUNTIME_RUNTIME_H
#define RUNTIME_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>

#include "runtime/abi.h"
#include "runtime/manifest.h"

#pragma GCC visibility push(hidden)

extern const struct runtime_config runtime_config;

#if defined __x86_64__
#define ARGUMENT_REGISTERS 6
#elif defined __aarch64__
#define ARGUMENT_REGISTERS 8
#endif

/* A zone of this size around zero takes in every pointer. */
#define ALL_POINTERS (UINT64_C(1) << 62)

/* What the entry for stubs hands to runtime_check(). */
struct check_frame {
    uint64_t address, request;
    uint64_t pc, frame_pointer, stack_pointer; /* Of the access. */
    uint64_t arguments[ARGUMENT_REGISTERS];    /* As they are at the access. */
    uint64_t stub;                             /* An address within the stub. */
};

struct violation {
    const struct check_frame *frame;
    uint64_t address, size; /* The first bad byte, and the size of the whole access. */
    bool writes;
    /* The one whose bounds it broke, which need not be in the manifest; NULL if it met poison. */
    const struct manifest_entry *global;
    bool is_inferred;
};

struct span {
    uint64_t start, end;
};

/* The interface that a back end implements. It checks through the window that it opens. */
void backend_poison(void);
void backend_unpoison(void);
void backend_report(const struct violation *violation);

/* The entries that runtime/image.ld publishes. */
void runtime_start(int argc, char **argv, char **environment);
void runtime_finish(void);
void *runtime_dlopen(const char *path, int mode);
void runtime_check(const struct check_frame *frame);

/* The exact tests, which report through the back end. */
void runtime_check_access(const struct check_frame *frame);
void runtime_check_bounds(const struct check_frame *frame);
void runtime_check_range(const struct check_frame *frame, uint64_t address, uint64_t size,
                         bool writes);
void runtime_check_call(const struct check_frame *frame, unsigned routine);
/* For a range that is read. */
void runtime_check_text(const struct check_frame *frame, uint64_t address, uint64_t size);
void runtime_check_result(const struct check_frame *frame);
/* Whether runtime_check_range() would report nothing. */
bool runtime_range_is_valid(uint64_t address, uint64_t size);
/* Notes a call that may read `count` units of input, for runtime_check_result(). */
void runtime_await_input(const struct check_frame *frame, uint64_t buffer, uint64_t unit,
                         uint64_t count);
/* How many characters, at the least, a call makes of the printf format that is this argument. */
uint64_t runtime_formatted_length(const struct check_frame *frame, unsigned format_argument);

void runtime_check_thread_local(const struct check_frame *frame, const struct bounds_check *check,
                                struct bounds_zone *zone);
/* Whether an address lies in one of this thread's globals, which `entry` then describes. */
bool runtime_thread_local_at(uint64_t address, struct manifest_entry *entry);

/* Whether a loop's gate may open. The entry for stubs calls this in place of runtime_check(). */
bool runtime_check_loop(const struct runtime_loop *loop, const uint64_t *registers);
/* Whether a pointer's accesses, which start from `low` to `high`, would only teach its bounds check
 * their global. If so, it learns that. */
bool runtime_bounds_learn(const struct check_frame *frame, uint32_t number, uint64_t low,
                          uint64_t high);

void runtime_open_bounds(void);
void runtime_open_ranges(void);
/* The global that a pointer leads into, if that has pointer bounds; else NULL. */
const struct manifest_entry *runtime_pointer_bounds(uint64_t address);

/* Each architecture's entry.S has this. */
long runtime_syscall(long number, uint64_t a, uint64_t b, uint64_t c, uint64_t d);

/* The global that an address is in or nearest to, or whose old place it is in; else NULL. */
const struct manifest_entry *runtime_nearest_global(uint64_t address);
/* These three take link-time addresses. A gap has neither globals nor poison, and may be empty. */
const struct manifest_entry *runtime_global_at(uint64_t at);
bool runtime_is_lent(uint64_t at);
struct span runtime_gap_at(uint64_t at);
/* The global that a violation concerns, if that rests on inference; else NULL. */
const struct manifest_entry *runtime_inferred_global(const struct violation *violation);
/* Says so, and how to silence the report. It takes NULL. */
void runtime_advise(const struct manifest_entry *global);
/* Says how to silence any other finding of the checks. `global` is NULL if it concerns none. */
void runtime_explain_silencing(const struct manifest_entry *global);

static inline uint64_t runtime_bias(void)
{
    return (uint64_t)&runtime_config - runtime_config.self;
}

static inline void *runtime_pointer(uint64_t address)
{
    return (void *)address; // NOLINT(performance-no-int-to-ptr): addresses are this code's data.
}

/* Where a link-time address is in memory. */
static inline void *runtime_at(uint64_t address)
{
    return runtime_pointer(runtime_bias() + address);
}

static inline struct runtime_state *runtime_state(void)
{
    return runtime_at(runtime_config.self + (uint64_t)runtime_config.state_distance);
}

static inline const struct manifest_entry *runtime_entries(void)
{
    return runtime_at(runtime_config.manifest);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name. */
#define EACH_ENTRY(entry)                                        \
    for (const struct manifest_entry *entry = runtime_entries(); \
         entry < runtime_entries() + runtime_config.entry_count; entry++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool runtime_is_shadowed(uint64_t address)
{
    const struct runtime_window *window = &runtime_state()->window;
    return address - window->start < __atomic_load_n(&window->size, __ATOMIC_ACQUIRE);
}

static inline const int8_t *shadow_of(const struct runtime_window *window, uint64_t address)
{
    return runtime_pointer(window->shadow + ((address - window->start) >> SHADOW_SCALE));
}

typedef uint64_t __attribute__((aligned(1), may_alias)) shadow_word;

static inline struct bounds_zone *zone_numbered(uint64_t number)
{
    return (struct bounds_zone *)runtime_at(runtime_config.bounds_zones) + number;
}

static inline bool runtime_has_started(void)
{
    return __atomic_load_n(&runtime_state()->window.size, __ATOMIC_ACQUIRE);
}

/* The product, or the largest number if that is too large. */
static inline uint64_t runtime_product(uint64_t a, uint64_t b)
{
    uint64_t result;
    return __builtin_mul_overflow(a, b, &result) ? UINT64_MAX : result;
}

static inline bool runtime_is_aligned(uint64_t address, uint64_t size)
{
    return !(size & (size - 1)) && !(address & (size - 1));
}

/* gcc merges aligned loads into pairs and structures, which are aligned only as their pieces are.
 */
static inline uint64_t runtime_piece_size(uint64_t address, uint64_t size, bool in_pieces)
{
    return in_pieces ? (address | size) & -(address | size) : size;
}

static inline const char *runtime_string(uint32_t offset)
{
    return runtime_at(runtime_config.manifest + offset);
}

/* Describes a global that is not in the manifest, for a report. */
static inline struct manifest_entry runtime_unlisted_entry(uint64_t address, uint64_t size,
                                                           uint32_t name)
{
    /* The end of the string before its name serves as an empty source. */
    return (struct manifest_entry){address, size, 0, address, name, name - 1, 0, ENTRY_IN_PLACE, 0};
}

#define IMPORTED(type, import) ((type)runtime_pointer(runtime_state()->imports[import]))

#pragma GCC visibility pop

#endif
