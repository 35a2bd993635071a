/* A global's address leaves in a struct that is passed by value. */
#include <stdio.h>

#include "../programs/bugs.h"

int low[8] = {1}, middle[8] = {2}, high[8] = {3};

struct slice {
    int count;
    int *data;
    long stride;
};

__attribute__((noinline)) void fill(struct slice slice)
{
    // bug over: global variable 'middle'
    for (long i = 0; i < slice.count; i += slice.stride)
        slice.data[i] = 5;
}

int main(int argc, char **argv)
{
    fill((struct slice){8 + asked(argv, "over"), middle, 1});
    printf("%d %d %d\n", low[argc], middle[argc], high[argc]);
}
