/* One pointer is the end of an array on one path, and the start of the next on another. */
#include <stdio.h>

int a[8] = {1}, b[8] = {2}, c[8] = {3};

__attribute__((noinline)) int by_branch(int end, int i)
{
    int *p;
    if (end == 1) {
        p = a + 8;
        puts("a");
    } else if (end == 2) {
        p = c + 8;
        puts("c");
    } else {
        p = b;
        puts("b");
    }
    return p[i];
}

__attribute__((noinline)) int end_of_a(int end, int i)
{
    return (end ? a + 8 : b)[i];
}

__attribute__((noinline)) int end_of_c(int end, int i)
{
    return (end ? c + 8 : b)[i];
}

int main(int argc, char **argv)
{
    (void)argv;
    for (volatile int end = 0; end < 3; end++) {
        int i = end ? -argc : argc;
        printf("%d %d %d\n", by_branch(end, i), end_of_a(end, i), end_of_c(end, i));
    }
}
