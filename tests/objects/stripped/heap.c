/* Heap errors in each kind of code that a stripped file must find without names. */
#include <stdio.h>
#include <stdlib.h>

#include "../programs/bugs.h"

static char **arguments;

static NOINLINE void fill(volatile int *block, int count)
{
    for (int i = 0; i < count; i++)
        block[i] = i;
}

static int callback(volatile int *block)
{
    // bug callback: heap-buffer-overflow
    return block[3 + asked(arguments, "callback")] + puts("callback");
}
static int (*volatile pointer)(volatile int *) = callback;

static NOINLINE int choose(volatile int *block, int which, int over)
{
    switch (which) {
    case 0:
        return block[0] * 3;
    case 1:
        return block[1] + 77;
    case 2:
        return block[3 + over] ^ 1234;
    case 3:
        return block[2] - block[1];
    case 4:
        return block[1] << block[0];
    case 5:
        return block[2] * block[3];
    default:
        return -1;
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    arguments = argv;
    volatile int *volatile block = malloc(4 * sizeof *block);
    // bug called: heap-buffer-overflow
    fill(block, 4 + asked(argv, "called"));
    int sum = pointer(block);
    // bug case: heap-buffer-overflow
    for (volatile int which = 0; which < 7; which++)
        sum += choose(block, which, asked(argv, "case"));
    free((void *)block);
    // bug freed: heap-use-after-free
    if (asked(argv, "freed"))
        sum += block[0]; // NOLINT(clang-analyzer-unix.Malloc): the bug to find.
    printf("%d\n", sum);
}
