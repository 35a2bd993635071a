/* One array is followed by padding, one by scalars whose addresses are never taken, and one by a
 * scalar whose address is. Build it with -fno-toplevel-reorder and -malign-data=abi. */
#include <stdio.h>

#include "../programs/bugs.h"

/* No scalar is lent just after __dso_handle, whose address could be a biased base. */
char distance[512] = "distance";
_Alignas(32) char padded[20] = "padded";
_Alignas(32) char tight[32] = "tight";
volatile int lent = 1, also_lent = 2;
volatile long margin = 5; /* The address of `closed` could be its end. */
char closed[8] = "closed";
volatile int taken = 3, spare = 4;
static volatile int *volatile held = &taken;

/* No bounds apply to a pointer that was mangled on its way, so only poison can catch this. */
static NOINLINE void poke(const char *array, int index)
{
    volatile unsigned long hidden = ~(unsigned long)(array + index);
    *(char *)~hidden = 0; // NOLINT(performance-no-int-to-ptr)
}

int main(int argc, char **argv)
{
    // bug padded: global variable 'padded'
    poke(padded, 19 + asked(argv, "padded"));
    // bug tight: global variable 'tight'
    poke(tight, 31 + asked(argv, "tight"));
    poke(closed, 7);
    lent += argc;
    also_lent += lent;
    taken += spare + (int)margin;
    printf("%s %s %s %d %d\n", padded, tight, closed, also_lent, *held);
}
