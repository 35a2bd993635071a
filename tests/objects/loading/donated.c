/* Fills blocks of every size, one of which under musl lies right after the last global. */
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
    for (size_t turn = 2040; turn > 0; turn--) {
        size_t size = turn / 8 * 16 + 12;
        volatile char *block = malloc(size);
        for (size_t at = 0; block && at < size; at++)
            block[at] = escaped[0];
        sum += block != NULL;
    } // NOLINT(clang-analyzer-unix.Malloc): freed blocks would be used again.
    printf("%d\n", sum);
    return 0;
}
