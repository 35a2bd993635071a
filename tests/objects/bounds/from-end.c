/* An array is walked from a pointer to its end, which is also where the next one starts. */
#include <stdio.h>

#include "../programs/bugs.h"

int low[8] = {1}, middle[8] = {2}, high[8] = {3};
int *volatile limit = middle + 8;

int main(int argc, char **argv)
{
    int *start = limit - 8;
    // bug over: global variable 'middle'
    for (volatile int i = 0, count = 8 + asked(argv, "over"); i < count; i++)
        start[i] = 5;
    printf("%d %d %d\n", low[argc], middle[argc], high[argc]);
}
