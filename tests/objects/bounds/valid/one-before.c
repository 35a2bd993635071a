/* A pointer starts at modes - 1, as old code does, and is never used there. */
#include <stdio.h>

int modes[256], starts[16];

int main(int argc, char **argv)
{
    (void)argv;
    int j = -1;
    // NOLINTNEXTLINE(cert-err34-c): what matters is that the pointer goes to the C library.
    while (sscanf(j < 0 || j > 8 * argc ? "x" : "7", "%d", modes + j) == 1 || j < 0) {
        if (j > 5 * argc || (argc & 2))
            modes[j] += 1;
        j++;
    }
    starts[argc] = j;
    printf("%d %d\n", modes[argc], starts[1]);
}
