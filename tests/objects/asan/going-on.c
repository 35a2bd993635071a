/* Reads past a table while errno and every kind of floating-point register hold something. */
#include <errno.h>
#include <stdio.h>

#ifndef WIDTH
#define WIDTH 16
#endif
typedef double lanes __attribute__((vector_size(WIDTH)));

int table[5] = {1, 2, 3, 4, 5};
static volatile double seed = 1.5;

__attribute__((noinline)) static double compute(int count)
{
    lanes sum = {0}, step = {0};
    double scalar = seed;
    long double precise = seed;
    for (unsigned i = 0; i < WIDTH / sizeof(double); i++)
        step[i] = seed + i;
    for (int i = 0; i < count; i++) {
        (void)((volatile int *)table)[i];
        sum += step;
        scalar *= 1.25;
#ifdef __x86_64__ /* Elsewhere it takes a call. */
        precise += scalar;
#endif
    }
    for (unsigned i = 0; i < WIDTH / sizeof(double); i++)
        scalar += sum[i] * (i + 1);
    return scalar + (double)precise;
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int round = 0; round < 2; round++) {
        errno = EXDEV;
        double result = compute(5 + argc);
        printf("%g %d\n", result, *(volatile int *)&errno);
    }
    return 0;
}
