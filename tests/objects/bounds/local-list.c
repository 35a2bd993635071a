/* A global's address is read by index from a table in the frame. */
#include <stdio.h>

#include "../programs/bugs.h"

int low[8] = {1}, middle[8] = {2}, high[8] = {3}, other[8] = {4};

__attribute__((noinline)) int sum(int row, int count)
{
    int *rows[] = {middle, low, high}, total = 0;
    // bug over: global variable 'middle'
    for (int i = 0; i < count; i++)
        total += rows[row][i];
    return total;
}

int main(int argc, char **argv)
{
    printf("%d %d\n", sum(argc > 5, 8 + asked(argv, "over")), other[argc]);
}
