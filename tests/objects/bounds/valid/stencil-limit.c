/* With gcc -O2, the downward loop ends at a limit two rows before v, which lies inside f. */
#include <stdio.h>

double u[100][100], v[100][100], f[100][100];

__attribute__((noinline)) void sweep(int low, int high)
{
    for (int i = high - 1; i >= low; i--)
        for (int j = high - 1; j >= low; j--)
            u[i][j] = v[i][j] + v[i - 1][j];
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int i = 0; i < 100; i++)
        for (int j = 0; j < 100; j++)
            f[i][j] = -1, v[i][j] = i + j;
    sweep(80 + argc, 100 - argc);
    double sum = f[argc][argc];
    for (int i = 0; i < 100; i++)
        for (int j = 0; j < 100; j++)
            sum += u[i][j];
    printf("%g\n", sum);
}
