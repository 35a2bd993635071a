/* Once its object file is stripped of statics, `seen` looks like the padding between two arrays,
 * and the only address of it lies in one of those. */
#ifdef MAIN
#include <stdio.h>

int visit(long i);

int main(void)
{
    int total = 0;
    for (long i = 1; i <= 12; i++)
        total += visit(i / 2 + i % 2);
    return printf("%d\n", total) < 0;
}
#else
int before[9] = {1, 2};
static char seen[6] __attribute__((section(".data")));
int after[9] = {3, 4};

int visit(long i)
{
    return seen[i - 1]++ + before[i] + after[i];
}
#endif
