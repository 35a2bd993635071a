/* With gcc -Os the loop's head lies within the five bytes that a jump to the copy takes. */
#include <stdio.h>

#include "../programs/bugs.h"

char low[32], middle[32], high[32];

void count_up(volatile char *to, long count)
{
    for (long i = 0; i != count; i++)
        to[i] = (char)i;
}
void (*volatile counter)(volatile char *, long) = count_up;

int main(int argc, char **argv)
{
    counter(low, 32);
    counter(high, 32);
    // bug over: global variable 'middle'
    counter(middle, 32 + asked(argv, "over"));
    printf("%d\n", low[argc] + middle[argc] + high[argc]);
}
