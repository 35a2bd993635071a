/* A correct program that is easy to misread: each array's end is indexed backwards, and the code
 * is the same as for indexing its neighbour forwards. */
#include <stdio.h>

static long one[4] = {1, 2, 3, 4}, two[4] = {5, 6, 7, 8};

int main(int argc, char **argv)
{
    volatile long back = -argc;
    one[argc]++;
    two[argc]++;
    printf("%s %ld\n", argv[argc] ? "?" : "last", (one + 4)[back]);
    printf("%ld\n", (two + 4)[back]);
    return 0;
}
