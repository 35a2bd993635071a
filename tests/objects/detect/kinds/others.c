#include "others.h"

#include <string.h>

int table[4] = {1}, table_neighbour[100] = {1};
char verbose = 1;

long hide(long value)
{
    return value;
}

void *same(const void *pointer)
{
    return (void *)pointer;
}

long add_up(const int *numbers, long count)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum = 3 * sum + numbers[i];
    return sum;
}

int load_int(const void *at)
{
    int value;
    memcpy(&value, at, sizeof value);
    return value;
}
