/* Running postsan from inside the program, which must not notice: it gets no SIGCHLD, no child that
 * wait() could take, and no descriptor. A process that has executed another program always signals
 * its end, so a go-between that shares our memory starts the helper and reads its answer. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "runtime/loader/loader.h"

enum {
    STACK_SIZE = 16 * 1024,
    LONGEST_PLAN = 1 << 20,
    FIRST_SPARE_DESCRIPTOR = 3,
    MOST_WORDS = 12,
};

struct exchange {
    _Alignas(16) char stacks[2][STACK_SIZE];
    const char *path;
    const char *words[MOST_WORDS];
    long pin; /* On the first copy of the plan. */
    char plan[LONGEST_PLAN];
};

void read_plan(const char *plan)
{
    session.tls_size = text_number(&plan, 16);
    if (*plan == ' ') {
        plan++;
        session.has_asan = text_number(&plan, 16);
    }
    while (*plan++ == '\n') {
        uint64_t stamp = text_number(&plan, 16);
        size_t length = text_span(plan, '\n');
        if (*plan != ' ' || !plan[length]) /* The end, or a line that is cut short. */
            return;
        struct answer *answer = allocate(sizeof *answer);
        *answer = (struct answer){session.answers, stamp,
                                  length > 1 ? text_copy(plan + 1, length - 1) : NULL};
        session.answers = answer;
        plan += length;
    }
}

const struct answer *find_answer(const struct stat *status)
{
    const uint64_t stamp = file_stamp(status);
    const struct answer *answer = session.answers;
    while (answer && answer->stamp != stamp)
        answer = answer->next;
    return answer;
}

long open_copy(const char *copy)
{
    struct stat status;
    long file = open_file(copy, &status);
    if (file < 0)
        return file;
    while (SYSTEM(flock, file, LOCK_SH) == -EINTR)
        continue;
    if (!SYSTEM(fstat, file, &status) && status.st_nlink)
        return file;
    SYSTEM(close, file);
    return -ENOENT;
}

long pin_copy(const char *copy)
{
    long file = open_copy(copy);
    if (file < 0)
        return file;
    long pin = pin_file(file);
    SYSTEM(close, file);
    return pin;
}

/* The helper holds its copies until we hang up, so no other run can evict this one in between. */
static long pin_first_copy(const char *plan)
{
    char copy[PATH_MAX];
    const char *line = plan + text_span(plan, '\n');
    const char *path = line + text_span(line, ' ');
    struct text text = TEXT_IN(copy);
    text_add_part(&text, path, text_span(path, '\n'));
    return text.length > 1 && text.length < text.room ? pin_copy(copy + 1) : 0;
}

static int execute(void *argument)
{
    const struct exchange *exchange = argument;
    SYSTEM(prctl, PR_SET_PDEATHSIG, SIGKILL);
    return (int)SYSTEM(execve, session.helper, exchange->words, session.helper_environment);
}

/* The program may have closed any of the standard streams, and a new descriptor be one of them. */
static long lift(long descriptor)
{
    long lifted = SYSTEM(fcntl, descriptor, F_DUPFD_CLOEXEC, FIRST_SPARE_DESCRIPTOR);
    SYSTEM(close, descriptor);
    return lifted;
}

static int go_between(void *argument)
{
    struct exchange *exchange = argument;
    struct stat status;
    int ends[2] = {-1, -1};
    SYSTEM(prctl, PR_SET_PDEATHSIG, SIGKILL);
    if (SYSTEM(dup3, lift(open_file(exchange->path, &status)), 0) < 0)
        return 1;
    SYSTEM(close_range, FIRST_SPARE_DESCRIPTOR, UINT_MAX);
    SYSTEM(socketpair, AF_UNIX, SOCK_STREAM, 0, ends);
    long from = lift(ends[0]), to = lift(ends[1]);
    if (from < 0 || SYSTEM(dup3, to, 1) < 0)
        return 1;
    long helper = system_clone(CLONE_VM | CLONE_VFORK | SIGCHLD, exchange->stacks[1] + STACK_SIZE,
                               execute, exchange);
    SYSTEM(close, to);
    SYSTEM(close, 1);
    long size = 0;
    for (long step;
         (step = SYSTEM(read, from, exchange->plan + size, LONGEST_PLAN - 1 - size)) > 0;)
        size += step;
    exchange->plan[size] = 0;
    exchange->pin = pin_first_copy(exchange->plan);
    SYSTEM(close, from);
    return helper < 0 || SYSTEM(wait4, helper) < 0;
}

/* Both new processes keep every signal blocked: the handlers are the program's, and so is a signal
 * to its process group. They die with it. */
static void run_helper(struct exchange *exchange)
{
    const uint64_t all = UINT64_MAX;
    uint64_t before = 0;
    SYSTEM(rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    long child = system_clone(CLONE_VM, exchange->stacks[0] + STACK_SIZE, go_between, exchange);
    SYSTEM(rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof all);
    while (child > 0 && SYSTEM(wait4, child, NULL, __WCLONE) == -EINTR)
        continue;
}

long ask_helper(const char *kind, unsigned twin, const char *path, const struct start *start)
{
    static struct exchange *exchange;
    char number[sizeof "ffffffff"];
    text_add_hexadecimal(&TEXT_IN(number), twin);
    const char *words[MOST_WORDS] = {
        session.helper,
        "run",
        "--serve",
        "--",
        session.settings,
        kind,
        number,
        path,
        start ? find_variable(start, LIBRARY_PATH_VARIABLE) : NULL,
        start ? find_variable(start, PRELOAD_VARIABLE) : NULL,
    };
    exchange = exchange ? exchange : allocate(sizeof *exchange);
    exchange->path = path;
    exchange->plan[0] = 0;
    exchange->pin = 0;
    memset(exchange->words, 0, sizeof exchange->words);
    for (size_t i = 0, count = 0; i < MOST_WORDS; i++)
        if (words[i])
            exchange->words[count++] = words[i];
    run_helper(exchange);
    read_plan(exchange->plan);
    return exchange->pin;
}
