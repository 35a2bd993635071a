/* Binds functions that glibc keeps only in an old version, or in two that differ. */
#include <stdio.h>

void xdrmem_create(void *stream, char *bytes, unsigned size, int direction);
int xdr_int(void *stream, int *value);
char *realpath(const char *path, char *resolved);
__asm__(".symver xdrmem_create,xdrmem_create@GLIBC_2.2.5\n"
        ".symver xdr_int,xdr_int@GLIBC_2.2.5\n"
        ".symver realpath,realpath@GLIBC_2.2.5");

int work(void)
{
    char bytes[4];
    long stream[8];
    int value = 7;
    xdrmem_create(stream, bytes, sizeof bytes, 0);
    xdr_int(stream, &value);
    return printf("%d %s\n", bytes[3], realpath("/", NULL) ? "allocates" : "needs a buffer") < 0;
}
