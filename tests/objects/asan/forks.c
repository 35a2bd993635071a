/* Forks while other threads are in the allocator. Each child allocates, in threads of its own. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS = 3,
    FORKS = 40,
    BLOCKS = 64,
    LARGE = 200000,
    PATIENCE = 60,
};

static atomic_bool is_over;

static void *churn(void *unused)
{
    do {
        void *volatile blocks[BLOCKS];
        for (size_t i = 0; i < BLOCKS; i++)
            blocks[i] = malloc(i % 4 ? 64 * i : LARGE);
        for (size_t i = 0; i < BLOCKS; i++)
            free(blocks[i]);
    } while (!is_over);
    return unused;
}

static void start(pthread_t *threads)
{
    for (size_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, churn, NULL);
}

static void stop(const pthread_t *threads)
{
    is_over = 1;
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

int main(void)
{
    pthread_t threads[THREADS];
    int status = 0, count = 0;
    start(threads);
    for (; count < FORKS && !status; count++) {
        if (!fork()) {
            alarm(PATIENCE);
            start(threads);
            stop(threads);
            _exit(0);
        }
        wait(&status);
    }
    stop(threads);
    printf("%d children, the last with status %d\n", count, status);
    return 0;
}
