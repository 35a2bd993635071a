/* Prints whether its dynamic section can be written. */
#include <link.h>
#include <stdio.h>
#include <unistd.h>

int table[4];

int inspect(void)
{
    int ends[2];
    if (pipe(ends) || write(ends[1], _DYNAMIC, 1) != 1)
        return 1;
    puts(read(ends[0], _DYNAMIC, 1) == 1 ? "writable" : "read-only");
    return table[ends[0] % 4]++;
}
