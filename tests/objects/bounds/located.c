/* Prints what ASan knows of the last byte of each kind of global. */
#include <stddef.h>
#include <stdio.h>

__attribute__((weak)) const char *__asan_locate_address(const void *address, char *name,
                                                        size_t name_size, void **start,
                                                        size_t *size);

char low[32], middle[32], high[32];
static char odd[5] = "odd";
static const short constant[3] = {1, 2, 3};
const char *const relocated[2] = {low, odd};
int scalar = 1;

static void locate(const void *global, size_t size)
{
    char name[32] = "";
    void *start = NULL;
    const char *kind =
        __asan_locate_address((const char *)global + size - 1, name, sizeof name, &start, &size);
    printf("%s %s %zu%s\n", kind, name, size, start == global ? "" : " elsewhere");
}

int main(void)
{
    if (!__asan_locate_address)
        return 1;
    locate(low, sizeof low);
    locate(middle, sizeof middle);
    locate(high, sizeof high);
    locate(odd, sizeof odd);
    locate(constant, sizeof constant);
    locate(relocated, sizeof relocated);
    locate(&scalar, sizeof scalar);
}
