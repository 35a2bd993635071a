/* Long loops of one block, whose ranges are tested as they start. Each runs rightly first, so that
 * its bounds are known, and then one element too far. The arrays leave no gap between them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOOP __attribute__((noinline)) static
enum {
    COUNT = 96
};

int first[COUNT] = {1}, second[COUNT] = {2}, wide[2 * COUNT] = {3};
static volatile long count = COUNT;

LOOP void by_name(long n)
{
    for (long i = 0; i < n; i++)
        second[i] += wide[i] * wide[i + 2];
}

LOOP void upward(int *to, const int *from, long n)
{
    for (long i = 0; i < n; i++)
        to[i] += from[i];
}

LOOP void downward(int *to, const int *from, long n)
{
    for (long i = COUNT - 1; i >= COUNT - n; i--)
        to[i] ^= from[i];
}

LOOP void by_pairs(int *to, const int *from, int n)
{
    for (int i = 0; i < n; i += 2)
        to[i] += from[i + 1];
}

/* Its step is no power of two. */
LOOP void by_triples(int *to, const int *from, const int *end)
{
    for (; from != end; from += 3, to += 3)
        *to += *from;
}

LOOP void by_fives(int *to, const int *from, long n)
{
    for (long i = 0; i < n; i += 5)
        to[i] += from[i];
}

LOOP void until_equal(unsigned char *to, const unsigned char *from, const unsigned char *end)
{
    while (from != end)
        *to++ += *from++;
}

LOOP void counting_down(int *to, const int *from, unsigned n)
{
    do
        *to++ -= *from++;
    while (--n);
}

/* The check of `*scale` leaves the loop, and so must run before it. */
LOOP void scaled(char *to, const int *scale, long n)
{
    for (long i = 0; i < n; i++)
        to[i] = (char)(to[i] * *scale);
}

static const char *bug = "";

/* A bad round follows good ones, which have left what admits a loop without the runtime. */
static long length(int round, const char *name)
{
    return count + (round == 2 && !strcmp(bug, name));
}

int main(int argc, char **argv)
{
    int *heap = calloc(2 * COUNT + 2, sizeof *heap), *room = heap + 1;
    int *exact = calloc(COUNT, sizeof *exact);
    bug = argc > 1 ? argv[1] : "";
    for (int round = 0; round < 3; round++) {
        // bug name: global variable 'second'
        by_name(length(round, "name"));
        // bug up: global variable 'second'
        upward(room, second, length(round, "up"));
        // bug down: global variable 'second'
        downward(room, second, length(round, "down"));
        // bug pairs: global variable 'second'
        by_pairs(room, second, (int)length(round, "pairs"));
        // bug triples: global variable 'second'
        by_triples(room, second, second + 3 * (length(round, "triples") - 2 * COUNT / 3));
        // bug fives: global variable 'second'
        by_fives(room, second, 5 * length(round, "fives") - 4L * COUNT);
        // bug equal: global variable 'second'
        until_equal((unsigned char *)room, (unsigned char *)second,
                    (unsigned char *)second + 3L * COUNT + length(round, "equal"));
        // bug count: global variable 'second'
        counting_down(second, room, (unsigned)length(round, "count"));
        // bug heap: heap-buffer-overflow
        upward(exact, room, length(round, "heap"));
        // bug below: heap-buffer-overflow
        downward(exact, room, length(round, "below"));
        // bug invariant: heap-buffer-overflow
        scaled((char *)room, exact + length(round, "invariant") - 1, count);
    }
    long sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum = sum % 100003 * 31 + room[i] + exact[i] + second[i];
    free(heap);
    free(exact);
    return printf("%ld\n", sum) < 0;
}
