/* A library's exported globals, with unnamed ones between them. */
#include <stdio.h>

#include "../programs/bugs.h"

_Alignas(32) int table[9] = {1};
_Alignas(32) char name[13] = "name";
static volatile char digits[3] = {0, 0, 1};
_Alignas(32) int last[8] = {2};

int run(char **argv);
int run(char **argv)
{
    int sum = 0;
    // bug table: global variable 'table'
    for (int i = 0; i < 9 + asked(argv, "table"); i++)
        sum += ((volatile int *)table)[i];
    // bug last: global variable 'last'
    ((volatile int *)last)[7 + asked(argv, "last")] = sum;
    for (volatile int digit = '0'; digit < '3'; digit++)
        sum += digits[digit - '0'];
    printf("%d %s\n", sum, name);
    return 0;
}
