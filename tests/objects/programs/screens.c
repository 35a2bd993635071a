/* Accesses whose base register lies far from the global that they reach, and several off one base.
 * Each is made on the heap too, which a screen lets pass. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))
enum {
    FAR = 1 << 28,
    COUNT = 25
};

int table[COUNT] = {1, 2, 3};
static const char *bug = "";

/* Hides from the compiler where an address comes from. */
static char *shifted(void *address, long distance)
{
    __asm__("add %1, %0" : "+r"(address) : "r"(distance));
    return address;
}

APART int from_above(const char *base)
{
    return *(const int *)(base - FAR);
}

APART int from_below(const char *base)
{
    return *(const int *)(base + FAR);
}

/* Compilers walk one array by its distance from another. */
APART int by_distance(const char *other, long distance)
{
    return *(const int *)(other + distance);
}

APART int by_large_index(const int *base, long index)
{
    return base[index];
}

APART int three_fields(const int *first)
{
    return first[0] + first[20] + first[2];
}

static int *element(int *array, int index, const char *name)
{
    return array + index + (array == table && !strcmp(bug, name));
}

static int read_all(int *array, char *heap)
{
    const long large = 1L << 50;
    const int last = COUNT - 1;
    // bug above: global variable 'table'
    int sum = from_above(shifted(element(array, last, "above"), FAR));
    // bug below: global variable 'table'
    sum += from_below(shifted(element(array, last, "below"), -FAR));
    // bug distance: global variable 'table'
    sum += by_distance(heap, (long)element(array, last, "distance") - (long)heap);
    // bug index: global variable 'table'
    sum += by_large_index((int *)shifted(element(array, last, "index"), -4 * large), large);
    // bug backward: global variable 'table'
    sum += by_large_index((int *)shifted(element(array, last, "backward"), 4L * FAR), -FAR);
    // bug fields: global variable 'table'
    return sum + three_fields(element(array, last - 20, "fields"));
}

int main(int argc, char **argv)
{
    int *small = calloc(COUNT, sizeof *small), *mapped = calloc(1 << 20, sizeof *mapped);
    bug = argc > 1 ? argv[1] : "";
    table[COUNT - 1] = small[COUNT - 1] = mapped[COUNT - 1] = 7;
    const int sum = read_all(small, (char *)mapped) + read_all(mapped, (char *)small) +
                    read_all(table, (char *)small);
    free(small);
    free(mapped);
    return printf("%d\n", sum) < 0;
}
