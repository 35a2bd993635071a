/* Statics that share an input section, unless each is given its own. */
#include <stdio.h>

#include "../programs/bugs.h"

static int low[8] = {1}, middle[8] = {2}, high[8] = {3};
/* Each is followed by padding, unless it comes last. */
static int odd[9] = {4}, other[9] = {5};

static void fill(volatile int *to, int count)
{
    while (count--)
        *to++ = count;
}
static void (*volatile filler)(volatile int *, int) = fill;

// NOLINTBEGIN(clang-analyzer-core.*): the overflows are deliberate.
int main(int argc, char **argv)
{
    // bug low: global variable 'low'
    filler(low, 8 + asked(argv, "low"));
    // bug middle: global variable 'middle'
    filler(middle, 8 + asked(argv, "middle"));
    // bug high: global variable 'high'
    filler(high, 8 + asked(argv, "high"));
    /* A pointer that arrives at the end has no bounds. */
    volatile int end = 8;
    // bug odd: global variable 'odd'
    filler(odd + end + asked(argv, "odd"), 1);
    // bug other: global variable 'other'
    filler(other + end + asked(argv, "other"), 1);
    volatile int last = 7 + asked(argv, "index");
    // bug index: global variable 'middle'
    printf("%d\n", low[argc] + middle[last] + high[argc]);
}
// NOLINTEND(clang-analyzer-core.*)
