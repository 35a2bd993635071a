/* An array's end, where the next one starts, is indexed by a number that turns out negative. */
#include <stdio.h>

int a[8] = {1, 2, 3, 4, 5, 6, 7, 8}, b[8] = {9, 9, 9, 9, 9, 9, 9, 5};

__attribute__((noinline)) int from_end_of_a(long i)
{
    int *end = a + 8;
    return end[i];
}

__attribute__((noinline)) int from_end_of_b(long i)
{
    int *end = b + 8;
    return end[i];
}

int main(int argc, char **argv)
{
    (void)argv;
    printf("%d %d\n", from_end_of_a(-argc), from_end_of_b(-argc));
}
