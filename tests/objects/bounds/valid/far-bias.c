/* Old code holds array - lo. With a far bias the root is skipped, and the last call's bounds stay.
 */
#include <stdio.h>

double a[4] = {1}, b[4] = {2}, c[4] = {3};

__attribute__((noinline)) double sum(const double *p, long lo, long hi)
{
    double s = 0;
    for (long i = lo; i <= hi; i++)
        s += p[i];
    return s;
}
volatile long far = 20240101;

int main(void)
{
    long lo = far;
    printf("%g\n", sum(b, 0, 3));
    printf("%g\n", sum(a - lo, lo, lo + 3));
    printf("%g\n", sum(b, 0, 3));
    printf("%g\n", sum(c - lo, lo, lo + 3));
}
