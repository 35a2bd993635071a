/* A plugin whose functions are correct for small arguments. */
#include <dlfcn.h>
#include <stdlib.h>

int scores[10];
int neighbours[10];
int calls;

int heap_at(int index);
int after_free(int frees);
int leak(int size);
int score_at(int index);
int count_call(void);
const char *own_name(void);
void *open_library(const char *name);

int heap_at(int index)
{
    volatile int *block = calloc(4, sizeof *block);
    int value = block[index]; /* heap line */
    free((void *)block);
    return value;
}

int after_free(int frees)
{
    int *volatile block = calloc(4, sizeof *block);
    if (frees)
        free(block);
    int value = block[1]; // NOLINT(clang-analyzer-unix.Malloc): the deliberate bug.
    if (!frees)
        free(block);
    return value;
}

int leak(int size)
{
    /* NOLINTBEGIN(clang-analyzer-unix.Malloc): the deliberate bug. */
    for (int i = 0; i < 3; i++)
        *(volatile char *)malloc((size_t)size) = 0;
    return 0;
    /* NOLINTEND(clang-analyzer-unix.Malloc) */
}

int score_at(int index)
{
    return ++scores[index];
}

int count_call(void)
{
    return ++calls;
}

const char *own_name(void)
{
    Dl_info info;
    return dladdr((void *)own_name, &info) ? info.dli_fname : "?";
}

void *open_library(const char *name)
{
    void *volatile handle = dlopen(name, RTLD_NOW); /* It must be no tail call. */
    return handle;
}
