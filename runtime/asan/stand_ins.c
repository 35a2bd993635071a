/* Each ends in a tail call, so that ASan's stack traces show the program as the caller. */
#include "runtime/asan/stand_ins.h"

#include <asm/errno.h>

#include "runtime/asan/limits.h"

/* ASan refuses a block that exceeds a tebibyte with its redzones, and prints a warning. */
#define LARGEST_BLOCK ((UINT64_C(1) << 40) - (1 << 20))
/* A smaller request fails only on a system that could not have mapped ASan's shadow. */
#define DOUBTFUL_BLOCK (UINT64_C(1) << 28)

typedef uint64_t (*function)(uint64_t first, uint64_t second, uint64_t third);

static bool is_too_large(uint64_t size, uint64_t alignment)
{
    return (size > LARGEST_BLOCK || alignment > LARGEST_BLOCK - size || exceeds_limits(size)) &&
           !runtime_state()->has_other_allocator;
}

static void *no_memory(void)
{
    *IMPORTED(int *(*)(void), IMPORT_ERRNO)() = ENOMEM;
    return NULL;
}

void *runtime_malloc(size_t size)
{
    return is_too_large(size, 0) ? no_memory() : IMPORTED(void *(*)(size_t), IMPORT_MALLOC)(size);
}

void *runtime_calloc(size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || is_too_large(total, 0))
        return no_memory();
    return IMPORTED(void *(*)(size_t, size_t), IMPORT_CALLOC)(count, size);
}

void *runtime_realloc(void *block, size_t size)
{
    if (is_too_large(size, 0))
        return no_memory();
    return IMPORTED(void *(*)(void *, size_t), IMPORT_REALLOC)(block, size);
}

void runtime_free(void *block)
{
    IMPORTED(void (*)(void *), IMPORT_FREE)(block);
}

void notice_compiled_asan(void)
{
    runtime_state()->has_compiled_asan = true;
}

struct call {
    const struct stand_in_choice *choice;
    uint64_t first, second, third;
};

static uint64_t pass(uint64_t to, const struct call *call)
{
    return ((function)runtime_pointer(to))(call->first, call->second, call->third);
}

static inline uint64_t by_pages(struct call *call)
{
    return is_too_large(call->first, 0) ? (uint64_t)no_memory() : pass(call->choice->wrapper, call);
}

/* glibc takes any size, and rounds the alignment up to a power of two. */
static inline uint64_t aligned(struct call *call)
{
    if (is_too_large(call->second, call->first))
        return (uint64_t)no_memory();
    if (call->first > 1)
        call->first = UINT64_C(2) << (63 - __builtin_clzll(call->first - 1));
    return pass(call->choice->wrapper, call);
}

static inline uint64_t aligned_by_posix(struct call *call)
{
    return is_too_large(call->third, call->second) ? ENOMEM : pass(call->choice->wrapper, call);
}

/* ASan's operator new ends the process where the real one calls the new-handler and throws. */
static inline uint64_t operator_new(struct call *call)
{
    if (call->first >= DOUBTFUL_BLOCK) {
        void *trial = runtime_malloc(call->first);
        if (!trial)
            return pass(call->choice->real, call);
        runtime_free(trial);
    }
    return pass(call->choice->wrapper, call);
}

/* These wrappers clear the poison of the frames that are left, and print a warning on a coroutine's
 * stack. Only code that was compiled with ASan poisons its frames. */
static inline uint64_t leaving_frames(struct call *call)
{
    return pass(runtime_state()->has_compiled_asan ? call->choice->wrapper : call->choice->real,
                call);
}

#define EACH_STAND_IN(X)                                \
    X(valloc, by_pages)                                 \
    X(pvalloc, by_pages)                                \
    X(memalign, aligned)                                \
    X(posix_memalign, aligned_by_posix)                 \
    X(_Znwm, operator_new)                              \
    X(_Znam, operator_new)                              \
    X(_ZnwmRKSt9nothrow_t, operator_new)                \
    X(_ZnamRKSt9nothrow_t, operator_new)                \
    X(_ZnwmSt11align_val_t, operator_new)               \
    X(_ZnamSt11align_val_t, operator_new)               \
    X(_ZnwmSt11align_val_tRKSt9nothrow_t, operator_new) \
    X(_ZnamSt11align_val_tRKSt9nothrow_t, operator_new) \
    X(longjmp, leaving_frames)                          \
    X(_longjmp, leaving_frames)                         \
    X(siglongjmp, leaving_frames)                       \
    X(__longjmp_chk, leaving_frames)                    \
    X(swapcontext, leaving_frames)                      \
    X(__cxa_throw, leaving_frames)                      \
    X(__cxa_rethrow_primary_exception, leaving_frames)  \
    X(_Unwind_RaiseException, leaving_frames)

/* NOLINTBEGIN(bugprone-reserved-identifier): they are made of the libraries' names. */
#define NUMBER(name, way) NUMBER_##name,
enum {
    EACH_STAND_IN(NUMBER) NUMBER_COUNT
};
_Static_assert(NUMBER_COUNT == STAND_IN_COUNT, "struct runtime_state has a choice for each");

#define DEFINE(name, way)                                                                    \
    static uint64_t before_##name(uint64_t first, uint64_t second, uint64_t third)           \
    {                                                                                        \
        return way(                                                                          \
            &(struct call){&runtime_state()->choices[NUMBER_##name], first, second, third}); \
    }
EACH_STAND_IN(DEFINE)
/* NOLINTEND(bugprone-reserved-identifier) */

static uint64_t choose(unsigned number, function stand_in, uint64_t wrapper, uint64_t real)
{
    runtime_state()->choices[number] = (struct stand_in_choice){wrapper, real};
    return (uint64_t)stand_in;
}

/* A table would need relocations. */
uint64_t stand_in_for(const char *name, uint64_t wrapper, uint64_t real)
{
#define MATCH(known, way)         \
    if (text_equal(name, #known)) \
        return choose(NUMBER_##known, before_##known, wrapper, real);
    EACH_STAND_IN(MATCH)
    return 0;
}
