/* Thread-local arrays that adjoin, used by two threads. Valid code counts from biased bases, walks
 * back from an end, and chooses between arrays. */
#ifndef __clang__ /* gcc would end a loop at its array's length. */
#pragma GCC optimize("no-aggressive-loop-optimizations")
#endif
#include <pthread.h>
#include <stdio.h>

#include "../programs/bugs.h"

enum {
    COUNT = 8,
    LETTERS = 32
};
_Thread_local int first[COUNT], second[COUNT], third[COUNT];
_Thread_local char name[LETTERS] = "thread", title[LETTERS] = "title";
static char **arguments;

static NOINLINE long more(long value, const char *bug)
{
    volatile long hidden = value;
    return hidden + asked(arguments, bug);
}

static NOINLINE void put(long i)
{
    second[i] = 1;
}

static NOINLINE int add_up(long count)
{
    int sum = 0;
    for (long i = 0; i < count; i++)
        sum += second[i] * (int)more(i, "");
    return sum;
}

static NOINLINE int window(long i)
{
    if (i >= 2L * COUNT)
        return third[i - 2L * COUNT] + first[i - 2L * COUNT];
    return i >= COUNT ? second[i - COUNT] : first[i];
}

static NOINLINE int valid(long count)
{
    int sum = 0;
    for (long i = 1; i <= count; i++)
        sum += first[i - 1] + (second[i - 1] = (int)i) + third[i - 1];
    for (long i = COUNT; i < COUNT + count; i++)
        sum += first[i - COUNT] * 2 + second[i - COUNT] + third[i - COUNT];
    for (const int *end = second + COUNT; end != second + COUNT - count;)
        sum += *--end;
    for (long i = 0; i < 3 * count; i++)
        sum += window(i) + (more(i & 1, "") ? first : more(i & 2, "") ? second : third)[i % count];
    return sum;
}

static void *work(void *in_thread)
{
    // bug index: 0 bytes (after|to the right of) global variable 'second'
    // bug thread: 0 bytes (after|to the right of) global variable 'second'
    put(more(COUNT - 1, in_thread ? "thread" : "index"));
    // bug loop: 0 bytes (after|to the right of) global variable 'second'
    const int sum = valid(more(COUNT, "")) + add_up(more(COUNT, "loop"));
    const size_t size = (size_t)more(LETTERS, "range");
    // bug range: 0 bytes (after|to the right of) global variable 'name'
    memset(name, 'x', size);
    printf("%d %c %s\n", sum, name[more(3, "")], title);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    arguments = argv;
    work(NULL);
    return pthread_create(&thread, NULL, work, &argc) || pthread_join(thread, NULL);
}
