/* The handler that names the global behind a fault, and passes every other SIGSEGV on. The
 * workspace holds the action that it replaced. */
#include <asm/siginfo.h>
#include <asm/signal.h>
#include <asm/unistd.h>

#include "runtime/guard/guard.h"

_Static_assert(sizeof(struct sigaction) == GUARD_WORKSPACE, "");

typedef void (*fault_handler)(int number, siginfo_t *info, void *context);

static struct sigaction current_action(void)
{
    struct sigaction action = {0};
    runtime_syscall(__NR_rt_sigaction, SIGSEGV, 0, (uint64_t)&action, sizeof(sigset_t));
    return action;
}

static void set_action(const struct sigaction *action)
{
    runtime_syscall(__NR_rt_sigaction, SIGSEGV, (uint64_t)action, 0, sizeof(sigset_t));
}

static struct sigaction *replaced_by(const struct runtime_config *config)
{
    return runtime_pointer((uint64_t)config - config->self + config->workspace);
}

static bool has_handler(const struct sigaction *action)
{
    return (uint64_t)action->sa_handler > 1; /* Neither SIG_DFL nor SIG_IGN. */
}

static bool is_in_redzone(uint64_t address)
{
    EACH_ENTRY(entry)
        if (address - runtime_bias() - entry->address - entry->size < entry->redzone)
            return true;
    return false;
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    const struct sigaction *previous = replaced_by(&runtime_config), current = current_action();
    /* A program that puts this handler back with signal() drops SA_SIGINFO. */
    bool has_info =
        (uint64_t)current.sa_handler != (uint64_t)on_fault || current.sa_flags & SA_SIGINFO;
    bool is_fault = has_info && info->si_code > 0;
    if (is_fault && is_in_redzone((uint64_t)info->si_addr)) {
        backend_report(&(struct violation){&(struct check_frame){.pc = guard_fault_pc(context)},
                                           (uint64_t)info->si_addr,
                                           .writes = guard_fault_writes(context)});
    } else if (has_handler(previous)) {
        ((fault_handler)runtime_pointer((uint64_t)previous->sa_handler))(number, info, context);
        return;
    } else if (previous->sa_handler && has_info && !is_fault) {
        return; /* It was sent, and is ignored. */
    }
    /* A fault repeats, so that a core file or a debugger shows its instruction. */
    set_action(&(struct sigaction){0});
    if (!is_fault)
        runtime_syscall(__NR_tkill, (uint64_t)runtime_syscall(__NR_gettid, 0, 0, 0, 0), SIGSEGV, 0,
                        0);
}

/* An earlier handler keeps its mask, its stack and its way back. */
void guard_install_handler(void)
{
    struct sigaction action = *replaced_by(&runtime_config) = current_action();
    if (!has_handler(&action))
        action = (struct sigaction){.sa_flags = SA_ONSTACK | SA_RESTART | SA_RESTORER,
                                    .sa_restorer = guard_signal_return};
    action.sa_handler = (__sighandler_t)runtime_pointer((uint64_t)on_fault);
    action.sa_flags |= SA_SIGINFO;
    set_action(&action);
}

/* The runtime of another file, if the handler is its on_fault(); else NULL. The offsets in its
 * head tell that it is this same image. */
static const struct runtime_config *owner_of(const struct sigaction *action)
{
    const struct runtime_config *own = &runtime_config;
    const struct runtime_config *other =
        runtime_pointer((uint64_t)action->sa_handler - (uint64_t)on_fault + (uint64_t)own);
    bool is_same = has_handler(action) && guard_is_readable((uint64_t)&other->start) &&
                   other->start == own->start && other->finish == own->finish &&
                   other->check == own->check && other->dlopen == own->dlopen &&
                   other->unwind_start == own->unwind_start &&
                   other->unwind_size == own->unwind_size;
    return is_same ? other : NULL;
}

/* Libraries are unloaded in any order, and no later one may go on passing faults to this one. */
void guard_remove_handler(void)
{
    struct sigaction current = current_action(), *link = &current;
    const struct runtime_config *owner;
    while ((owner = owner_of(link)) && owner != &runtime_config)
        link = replaced_by(owner);
    if (owner && link == &current)
        set_action(replaced_by(owner));
    else if (owner)
        *link = *replaced_by(owner);
}
