/* An input that starts with G overflows a global; with -DHEAP, a block from malloc instead. */
#include "parse.h"

#include <stdlib.h>

static uint8_t tally[16];

int parse(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    const unsigned mask = data[0] == 'G' ? 31 : 15;
#ifdef HEAP
    volatile uint8_t *block = calloc(sizeof tally, 1);
    tally[0] = block[data[1] & mask];
    free((void *)block);
    return tally[0];
#else
    return ++tally[data[1] & mask];
#endif
}
