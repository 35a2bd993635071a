/* The program's own function has the name of one in the C library, and takes an end pointer. */
#include <stdio.h>

#ifdef __clang__
#define OPAQUE __attribute__((noinline, used))
#else
#define OPAQUE __attribute__((noipa))
#endif

int a[8] = {1, 2, 3, 4, 5, 6, 7, 8}, b[8] = {10, 20, 30}, z[8] = {1};

static OPAQUE long link(const int *last)
{
    return last - a;
}

int main(int argc, char **argv)
{
    (void)argv;
    printf("%ld %d\n", link(a + 8), b[argc] + z[argc]);
}
