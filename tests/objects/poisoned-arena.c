/* It poisons the unused part of its own global, as arena allocators do where ASan is present. */
#include <stddef.h>
#include <stdio.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): ASan's name.
void __asan_poison_memory_region(const volatile void *start, size_t size) __attribute__((weak));

enum {
    COUNT = 256,
    USED = 64
};
int arena[COUNT], source[COUNT];
static volatile long used = USED;

__attribute__((noinline)) static void copy(int *to, const int *from, long count)
{
    for (long i = 0; i < count; i++)
        to[i] += from[i] + 1;
}
static void (*volatile copier)(int *, const int *, long) = copy;

int main(int argc, char **argv)
{
    (void)argv;
    copier(arena, source, used);
    if (__asan_poison_memory_region)
        __asan_poison_memory_region(arena + USED, (COUNT - USED) * sizeof *arena);
    // bug poisoned: ERROR: AddressSanitizer
    copier(arena, source, used + argc - 1);
    return printf("%d\n", arena[1]) < 0;
}
