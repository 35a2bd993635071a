/* memcpy gets a pointer of unknown origin, and a length that ends in the next global. */
#include <stdio.h>

#include "../../programs/bugs.h"

static char low[32], middle[32], high[32];
char *volatile targets[] = {low, middle, high};

int main(int argc, char **argv)
{
    (void)argc;
    char text[64] = "text";
    volatile size_t size = 32 + asked(argv, "over");
    // bug over: global variable 'middle'
    memcpy(targets[1], text, size);
    printf("%s%s%s\n", targets[0], targets[1], targets[2]);
}
