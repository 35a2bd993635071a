/* Limits its own address space or data, goes on working, and hands the limit to a shell. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)
#define LIMIT (300 * MIB)

static void *volatile kept;

static void *allocate(void *unused)
{
    kept = malloc(10 * MIB);
    printf("a thread %s\n", kept ? "allocates" : "is refused");
    return unused;
}

static void run_shell(void)
{
    fflush(stdout);
    if (!fork())
        _exit(execlp("sh", "sh", "-c", "ulimit -v; ulimit -Hv; ulimit -d; ulimit -c; echo $*", "0",
                     "1", "2", "3", "4", "5", "6", "7", NULL));
    wait(NULL);
}

int main(int argc, char **argv)
{
    const int resource = argc > 1 && strcmp(argv[1], "data") == 0 ? RLIMIT_DATA : RLIMIT_AS;
    struct rlimit limit = {2, 1}, before;
    pthread_t thread;
    run_shell();
    printf("%d\n", setrlimit(resource, &limit) && errno == EINVAL);
    getrlimit(resource, &before);
    printf("%d\n", setrlimit(resource, &(struct rlimit){LIMIT, before.rlim_max}));
    prlimit(getpid(), resource, NULL, &limit);
    printf("%zu\n", (size_t)limit.rlim_cur);
    if (pthread_create(&thread, NULL, allocate, NULL) || pthread_join(thread, NULL))
        return 1;
    kept = malloc(2 * LIMIT);
    printf("too much %s\n", kept ? "is granted" : "is refused");
    run_shell();

    fflush(stdout);
    if (!fork()) {
        int count = 0;
        while (count < 100 && (kept = malloc(100 * MIB)) != NULL)
            count++;
        _exit(count == 100);
    }
    int status;
    wait(&status);
    printf("memory %s\n", status ? "does not run out" : "runs out");

    setrlimit(resource, &before);
    kept = malloc(2 * LIMIT);
    printf("without a limit it %s\n", kept ? "is granted" : "is refused");
    run_shell();
    setrlimit(resource, &(struct rlimit){LIMIT, LIMIT});
    run_shell();
    return 0;
}
