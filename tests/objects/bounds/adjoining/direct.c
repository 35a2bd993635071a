/* An index runs one past an array, with no gap before the next. All three addresses escape. */
#include <stdio.h>

#include "../../programs/bugs.h"

static char low[32] = "a", middle[32] = "b", high[32] = "c";

int main(int argc, char **argv)
{
    (void)argc;
    char *volatile kept[] = {low, middle, high};
    volatile int last = 31 + asked(argv, "over");
    // bug over: global variable 'middle'
    middle[last] = 'x';
    printf("%s %s %s\n", kept[0], kept[1], kept[2]);
}
