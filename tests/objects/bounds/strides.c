/* Statics of one input section, with less padding between them than an element has bytes. */
#include <stdio.h>

#include "../programs/bugs.h"

struct record {
    long key, rest[4];
};
static struct record low[3] = {{1}}, middle[3] = {{2}}, high[3] = {{3}};
#ifdef WITH_END
/* clang puts this among the statics. The pointer lies in its padding, and must move with it. */
int shared[9] = {4};
int *end = shared + 9;
#endif

static void set(struct record *records, long count)
{
    for (long i = 0; i < count; i++)
        records[i].rest[2] = 7;
}
static void (*volatile setter)(struct record *, long) = set;

int main(int argc, char **argv)
{
    setter(low, 3);
    // bug stride: global variable 'middle'
    setter(middle, 3 + asked(argv, "stride"));
    setter(high, 3);
    printf("%ld\n", low[argc].rest[2] + middle[argc].key + high[argc].key);
}
