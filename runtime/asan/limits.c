#include "runtime/asan/limits.h"

#include <asm/errno.h>
#include <asm/resource.h>
#include <asm/unistd.h>
#include <linux/fcntl.h>

/* A limit from here on leaves room for the shadow. */
#define AMPLE (UINT64_C(1) << 46)
/* For ASan's quarantine and records. */
#define ALLOWANCE (UINT64_C(512) << 20)
#define STACK_FOR_EXEC 8192

#if defined __x86_64__
#define PARAMETERS uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f
#define ARGUMENTS a, b, c, d, e, f
#elif defined __aarch64__
#define PARAMETERS \
    uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, uint64_t g, uint64_t h
#define ARGUMENTS a, b, c, d, e, f, g, h
#endif

static long ask_kernel(int process, int resource, const struct memory_limit *new,
                       struct memory_limit *old)
{
    return runtime_syscall(__NR_prlimit64, (uint64_t)process, (uint64_t)resource, (uint64_t) new,
                           (uint64_t)old);
}

static uint64_t lesser(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

/* A child of vfork() shares our memory, but not the kernel's limits. */
bool limits_are_held_back(void)
{
    struct memory_limit data = {0};
    return runtime_state()->limits.backstop && !ask_kernel(0, RLIMIT_DATA, NULL, &data) &&
           data.soft == runtime_state()->limits.backstop;
}

static void tell_kernel(void)
{
    ask_kernel(0, RLIMIT_DATA, &runtime_state()->limits.data, NULL);
    ask_kernel(0, RLIMIT_AS, &runtime_state()->limits.space, NULL);
}

/* What RLIMIT_DATA counts, which is the sixth number of statm. */
static uint64_t data_size(void)
{
    char text[128] = "";
    const long file = runtime_syscall(__NR_openat, (uint64_t)AT_FDCWD,
                                      (uint64_t) "/proc/self/statm", O_RDONLY | O_CLOEXEC, 0);
    if (file < 0)
        return AMPLE;
    runtime_syscall(__NR_read, (uint64_t)file, (uint64_t)text, sizeof text - 1, 0);
    runtime_syscall(__NR_close, (uint64_t)file, 0, 0, 0);
    uint64_t pages = 0, blanks = 0;
    for (const char *at = text; *at; at++)
        if (*at == ' ')
            blanks++;
        else if (blanks == 5)
            pages = pages * 10 + (uint64_t)(*at - '0');
    return pages * runtime_state()->page_size;
}

/* A program may allocate until it is refused, so the kernel gets a limit that allows for ASan. */
static void set_backstop(struct held_limits *limits)
{
    struct memory_limit data = {0};
    ask_kernel(0, RLIMIT_DATA, NULL, &data);
    data.soft = limits->backstop = lesser(data_size() + 2 * limits->least + ALLOWANCE, data.hard);
    ask_kernel(0, RLIMIT_DATA, &data, NULL);
}

static long exchange(int resource, const struct memory_limit *new, struct memory_limit *old)
{
    struct held_limits *held = &runtime_state()->limits, limits = *held;
    if (!limits_are_held_back()) {
        ask_kernel(0, RLIMIT_AS, NULL, &limits.space);
        ask_kernel(0, RLIMIT_DATA, NULL, &limits.data);
    }
    struct memory_limit *limit = resource == RLIMIT_AS ? &limits.space : &limits.data;
    const struct memory_limit before = *limit;
    if (new) {
        if (new->soft > new->hard)
            return -EINVAL;
        if (new->hard > before.hard && runtime_syscall(__NR_geteuid, 0, 0, 0, 0))
            return -EPERM;
        *limit = *new;
        limits.least = lesser(limits.space.soft, limits.data.soft);
        limits.backstop = 0;
        if (limits.least < AMPLE)
            set_backstop(&limits);
        *held = limits;
        if (!limits.backstop)
            tell_kernel();
    }
    if (old)
        *old = before;
    return 0;
}

static int before_prlimit(int process, int resource, const struct memory_limit *new,
                          struct memory_limit *old)
{
    const bool is_ours = (resource == RLIMIT_AS || resource == RLIMIT_DATA) &&
                         (!process || process == runtime_syscall(__NR_getpid, 0, 0, 0, 0));
    const long status =
        is_ours ? exchange(resource, new, old) : ask_kernel(process, resource, new, old);
    if (status)
        *IMPORTED(int *(*)(void), IMPORT_ERRNO)() = (int)-status;
    return status ? -1 : 0;
}

static int before_getrlimit(int resource, struct memory_limit *limit)
{
    return before_prlimit(0, resource, NULL, limit);
}

static int before_setrlimit(int resource, const struct memory_limit *limit)
{
    return before_prlimit(0, resource, limit, NULL);
}

/* Under the limit the stack cannot grow either, so it grows first by what execvp() needs. */
__attribute__((noinline)) static void release_limits(void)
{
    if (!limits_are_held_back())
        return;
    volatile char *room = __builtin_alloca(STACK_FOR_EXEC);
    *room = 0;
    tell_kernel();
}

#define EACH_EXEC(X) \
    X(execl) X(execle) X(execlp) X(execv) X(execve) X(execveat) X(execvp) X(execvpe) X(fexecve)

#define NUMBER(name) NUMBER_##name,
enum {
    EACH_EXEC(NUMBER) NUMBER_COUNT
};
_Static_assert(NUMBER_COUNT == EXEC_COUNT, "struct runtime_state has a place for each");

/* Each must compile to a tail call, which leaves further arguments in place on the stack. */
#define DEFINE(name)                                                                             \
    static int before_##name(PARAMETERS)                                                         \
    {                                                                                            \
        release_limits();                                                                        \
        return ((int (*)(uint64_t, ...))runtime_pointer(runtime_state()->execs[NUMBER_##name]))( \
            ARGUMENTS);                                                                          \
    }
EACH_EXEC(DEFINE)

void hold_back_limits(const struct module *libc)
{
    EACH_NAME(name, "getrlimit\0getrlimit64\0")
        module_redefine(libc, name, (uint64_t)before_getrlimit);
    EACH_NAME(name, "setrlimit\0setrlimit64\0")
        module_redefine(libc, name, (uint64_t)before_setrlimit);
    EACH_NAME(name, "prlimit\0prlimit64\0")
        module_redefine(libc, name, (uint64_t)before_prlimit);
#define REPLACE(name)                                                    \
    runtime_state()->execs[NUMBER_##name] = module_address(libc, #name); \
    module_redefine(libc, #name, (uint64_t)before_##name);
    EACH_EXEC(REPLACE)
}
