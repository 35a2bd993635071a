#include "runtime/asan/forks.h"

#include <asm/unistd.h>

#define LINE_WORDS 8

/* From the members of ASan's GlobalQuarantine to the one that follows it in its Allocator. */
struct quarantine {
    uint64_t first_padding[LINE_WORDS];
    uint64_t most, least, most_for_thread; /* Bytes, which the options set at start-up. */
    uint64_t second_padding[LINE_WORDS];
    uint8_t list_lock, recycling_lock;
    uint64_t list[4];
    uint64_t third_padding[LINE_WORDS];
    uint8_t fallback_lock; /* For threads that have no cache, as when they end. */
};

static bool is_quarantine(const struct quarantine *at)
{
    if (!at->most || at->most % (1 << 20) || at->least != at->most / 10 * 9 ||
        !at->most_for_thread || at->most_for_thread % (1 << 10))
        return false;
    for (unsigned i = 0; i < LINE_WORDS; i++)
        if (at->first_padding[i] | at->second_padding[i] | at->third_padding[i])
            return false;
    return true;
}

/* It has no name, so it is known by its settings. NULL if the options have turned it off. */
static struct quarantine *find_quarantine(struct fork_locks *fork)
{
    uint64_t at = fork->search_start;
    while (at + sizeof(struct quarantine) <= fork->search_end &&
           !is_quarantine(runtime_pointer(at)))
        at += sizeof(uint64_t);
    fork->search_start = at;
    return at + sizeof(struct quarantine) <= fork->search_end ? runtime_pointer(at) : NULL;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes there.
static void take(uint8_t *lock)
{
    while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE))
        runtime_syscall(__NR_sched_yield, 0, 0, 0, 0);
}

static void step(enum fork_step which)
{
    const uint64_t function = runtime_state()->fork.steps[which];
    if (function)
        ((void (*)(void))runtime_pointer(function))();
}

/* fork() goes on to lock the list of streams, whose holder may be waiting for malloc, so that lock
 * comes first. With one thread, the caller may be a signal handler that has interrupted malloc. */
static void before_fork(void)
{
    struct fork_locks *fork = &runtime_state()->fork;
    const volatile char *is_single_threaded = runtime_pointer(fork->is_single_threaded);
    if (is_single_threaded && *is_single_threaded)
        return;
    step(LOCK_STREAMS);
    step(LOCK_THREADS);
    struct quarantine *quarantine = find_quarantine(fork);
    if (quarantine)
        take(&quarantine->fallback_lock);
    step(LOCK_HEAP);
    step(LOCK_STACKS);
    if (quarantine) {
        take(&quarantine->recycling_lock);
        take(&quarantine->list_lock);
    }
    fork->are_held = true;
}

/* glibc has reset the lock of the streams. */
static void in_child(void)
{
    struct fork_locks *fork = &runtime_state()->fork;
    if (!fork->are_held)
        return;
    fork->are_held = false;
    struct quarantine *quarantine = find_quarantine(fork);
    if (quarantine) {
        __atomic_store_n(&quarantine->list_lock, 0, __ATOMIC_RELEASE);
        __atomic_store_n(&quarantine->recycling_lock, 0, __ATOMIC_RELEASE);
        __atomic_store_n(&quarantine->fallback_lock, 0, __ATOMIC_RELEASE);
    }
    step(UNLOCK_STACKS);
    step(UNLOCK_HEAP);
    step(UNLOCK_THREADS);
}

static void in_parent(void)
{
    const bool were_held = runtime_state()->fork.are_held;
    in_child();
    if (were_held)
        step(UNLOCK_STREAMS);
}

/* The program's handlers come later, so these run closer to the fork, and those may allocate. */
void guard_forks(const struct module *asan, const struct module *libc, struct scope all)
{
    typedef void (*handler)(void);
    struct fork_locks *fork = &runtime_state()->fork;
    /* A library that lacks this name takes these locks by itself, or is stripped. */
    for (unsigned i = 0; !fork->steps[LOCK_STACKS] && i < FORK_STEP_COUNT; i++)
        fork->steps[i] = 0;
    fork->steps[LOCK_STREAMS] = module_address(libc, "_IO_list_lock");
    fork->steps[UNLOCK_STREAMS] = module_address(libc, "_IO_list_unlock");
    fork->is_single_threaded = definition_address(scope_find(all, "__libc_single_threaded", NULL));
    for (const Elf64_Phdr *load = asan->segments; load < asan->segments + asan->segment_count;
         load++)
        if (load->p_type == PT_LOAD && load->p_flags & PF_W) { /* The last one has .bss. */
            fork->search_start = (asan->bias + load->p_vaddr) & -sizeof(uint64_t);
            fork->search_end = asan->bias + load->p_vaddr + load->p_memsz;
        }
    int (*enrol)(handler, handler, handler, void *) =
        runtime_pointer(module_address(libc, "__register_atfork"));
    if (enrol)
        enrol(before_fork, in_parent, in_child, NULL);
}
