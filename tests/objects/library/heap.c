/* A library whose errors lie on the heap, and inside the C library. */
#include <stdlib.h>
#include <string.h>

char name[12];

int touch_block(long index)
{
    volatile int *block = calloc(3, sizeof *block);
    int value = block ? block[index] : 0;
    free((void *)block);
    return value;
}

int fill_name(long size)
{
    memset(name, 'x', (size_t)size);
    return name[0];
}
