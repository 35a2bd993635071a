/* What tests/verify-code.sh damages in the output. */
#include <stdio.h>

#ifdef __clang__
#define OPAQUE __attribute__((noinline))
#else
#define OPAQUE __attribute__((noipa))
#endif

int first[4] = {1, 2, 3, 4}, second[40] = {5, 6, 7, 8};
int *pointer = &first[1], *end = first + 4;

OPAQUE unsigned twice(unsigned x)
{
    return 2 * x + (x >> 7) * (x ^ 77);
}

/* It gets no checks, so every byte of its copy counts. */
OPAQUE unsigned compute(unsigned x)
{
    while (x % 8 != 3)
        x = x * 5 + 1;
    return twice(x);
}

OPAQUE int *address(void)
{
    return first;
}

OPAQUE int load(int *from, int index)
{
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn): the index is argc, which is 1.
    return from[index];
}

OPAQUE unsigned choose(unsigned key, unsigned x)
{
    switch (key) {
    case 0:
        return x + 11;
    case 1:
        return x * x;
    case 2:
        return x ^ 99;
    case 3:
        return x >> 3;
    case 4:
        return x / 7;
    case 5:
        return ~x;
    default:
        return 0;
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    printf("%u %d %d %d\n", choose(argc, compute(argc)), load(address(), argc), load(second, argc),
           *pointer + end[-argc]);
    return 0;
}
