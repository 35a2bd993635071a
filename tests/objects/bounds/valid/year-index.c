/* With gcc -Os the base, rain - 1970, lies inside another array. */
#include <stdio.h>

int rain[100], cost[1000], sales[2000];

__attribute__((noinline)) long total(long from, long to)
{
    long sum = 0;
    for (long year = from; year <= to; year++)
        sum += rain[year - 1970];
    return sum;
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int i = 0; i < 100; i++)
        rain[i] = i * argc;
    for (int i = 0; i < 1000; i++)
        cost[i] = 9000 * argc;
    for (int i = 0; i < 2000; i++)
        sales[i] = 7000 * argc;
    printf("%ld %d\n", total(1980 + argc, 2000 + argc), sales[argc] + cost[argc]);
}
