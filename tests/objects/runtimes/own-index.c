/* ISO C leaves the name `index` to programs. With -DLIBRARY this defines it, and with -DMAIN calls
 * it. */
#include <stdio.h>

int index(const int *values, int position);

#ifdef LIBRARY
int index(const int *values, int position)
{
    return values[position];
}
#endif

#ifdef MAIN
int unterminated[4] = {-1, -1, -1, -1};

int main(int argc, char **argv)
{
    (void)argv;
    printf("%d\n", index(unterminated, argc));
}
#endif
