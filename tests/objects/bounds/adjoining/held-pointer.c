/* The array is reached only through a pointer in a structure. */
#include <stdio.h>

#include "../../programs/bugs.h"

static long low[12], middle[12], high[12];
struct queue {
    long *items;
    int count;
} queues[] = {{low, 0}, {middle, 0}, {high, 0}};

NOINLINE void push(struct queue *queue, long item)
{
    queue->items[queue->count++] = item;
}

int main(int argc, char **argv)
{
    for (int i = 0; i < 36; i++)
        push(&queues[i % 3], i);
    // bug over: global variable 'middle'
    if (asked(argv, "over"))
        push(&queues[argc - 1], 0);
    printf("%ld\n", queues[argc].items[3]);
}
