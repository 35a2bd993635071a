/* Threads and recursion take adjoining arrays through the same accesses, which share their state.
 */
#include <pthread.h>
#include <stdio.h>

enum {
    COUNT = 4,
    LENGTH = 8,
    ROUNDS = 5000
};

long north[LENGTH], east[LENGTH], south[LENGTH], west[LENGTH];
long *volatile arrays[COUNT] = {north, east, south, west};
static volatile int length = LENGTH;

/* Between any two accesses to its own array, it walks all of the next one. */
static __attribute__((noinline)) long nest(int which, int depth)
{
    const volatile long *array = arrays[which % COUNT];
    long sum = 0;
    for (int i = 0; i < length; i++)
        sum += array[i] +
               (depth ? nest(which + 1, depth - 1) + nest(which + COUNT - 1, depth - 1) : 0);
    return sum;
}

static __attribute__((noinline)) void walk(volatile long *array, int count)
{
    for (int i = 0; i < count; i++)
        array[i] += i;
    for (volatile long *end = array + count; end > array;)
        *--end ^= count;
}

static void *work(void *array)
{
    for (int round = 0; round < ROUNDS; round++)
        walk(array, length);
    return NULL;
}

int main(void)
{
    pthread_t threads[COUNT];
    for (int i = 0; i < COUNT; i++)
        if (pthread_create(&threads[i], NULL, work, arrays[i]))
            return 1;
    for (int i = 0; i < COUNT; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < COUNT; i++)
        printf("%ld\n", nest(i, 2));
}
