/* The bug is a mask that is too wide for its array. */
#include <stdio.h>

#include "../../programs/bugs.h"

static char low[32], middle[32], high[32];

int main(int argc, char **argv)
{
    volatile int i = 31 + asked(argv, "over");
    low[i & 31] = high[i & 31] = 1;
    // bug over: global variable 'middle'
    middle[i & 63] = 7;
    printf("%d\n", low[argc] + middle[argc] + high[argc]);
}
