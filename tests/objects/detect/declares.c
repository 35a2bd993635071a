/* Accesses at fixed addresses that leave the globals of defines.c. */
#include <stdio.h>

#include "../programs/bugs.h"

extern int table[1000];
extern volatile int verbose, quiet, level, written;

/* As a compiler widens the load of a byte that it knows to be aligned. */
static NOINLINE int widened(void)
{
    int word = 1;
#ifdef __x86_64__
    __asm__("movl aligned_flag(%%rip), %0" : "=r"(word));
#endif
    return word & 0xff;
}

int main(int argc, char **argv)
{
    int sum = argc + table[3] + widened();
    // bug compared: global variable 'verbose'
    if (asked(argv, "compared") && verbose)
        puts("verbose");
    // bug unaligned: global variable 'quiet'
    if (asked(argv, "unaligned"))
        sum += quiet;
    // bug added: global variable 'level'
    if (asked(argv, "added"))
        sum += level;
    // bug written: global variable 'written'
    if (asked(argv, "written"))
        written = 0;
    // bug next: 0 bytes (after|to the right of) global variable 'table'
    if (asked(argv, "next"))
        sum += table[4];
    // bug far: 384 bytes (after|to the right of) global variable 'table'
    if (asked(argv, "far"))
        table[100] = 1;
    // bug below: 400 bytes before global variable 'table'
    if (asked(argv, "below"))
        sum += table[-100]; // NOLINT(clang-diagnostic-array-bounds): the bug.
    printf("%d\n", sum);
    return 0;
}
