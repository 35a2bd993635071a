/* Uses the first blocks of the heap, which under musl lie right after the last global. */
#include <stdio.h>
#include <stdlib.h>

#ifndef SIZE
#define SIZE 8
#endif
static char last[SIZE];
char *volatile escaped = last;

int main(void)
{
    int sum = 0;
    for (int i = 0; i < 400; i++) {
        volatile char *block = malloc(12);
        for (int at = 0; block && at < 12; at++)
            block[at] = escaped[0];
        sum += block != NULL;
        escaped[1] = 0;
    } // NOLINT(clang-analyzer-unix.Malloc): freed blocks would be used again.
    printf("%d\n", sum);
    return 0;
}
