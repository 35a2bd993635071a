/* A function that serves several arrays walks off the end of one. */
#include <stdio.h>

#include "../../programs/bugs.h"

static int low[8], middle[8], high[8];

static void fill(volatile int *to, int count)
{
    while (count--)
        *to++ = count;
}
void (*volatile filler)(volatile int *, int) = fill;

int main(int argc, char **argv)
{
    filler(low, 8);
    filler(high, 8);
    // bug over: global variable 'middle'
    filler(middle, 8 + asked(argv, "over"));
    printf("%d\n", low[argc] + middle[argc] + high[argc]);
}
