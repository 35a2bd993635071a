/* Overflows its own global or the library's, as its argument says. */
#include <stdio.h>
#include <string.h>

int library_read(int index);
extern int exported[4];

static int own[4] = {10, 20, 30, 40};
static volatile int last = 3;
static int constructed;

static void construct(void)
{
    constructed++;
}
/* musl never calls the first of these. */
__attribute__((used, section(".preinit_array"))) static void (*const first)(void) = construct;
__attribute__((used, section(".init_array"))) static void (*const second)(void) = construct;

int host_sum(void)
{
    return own[last]++;
}

int main(int argc, char **argv)
{
    const char *bug = argc > 1 ? argv[1] : "";
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the overflow is the test.
    int value = own[last + !strcmp(bug, "own")];
    printf("%d %d %d %d\n", value, library_read(last + !strcmp(bug, "library")), exported[last],
           constructed);
    return 0;
}
