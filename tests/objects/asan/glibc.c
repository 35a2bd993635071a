/* Uses parts of glibc that ASan's library does not know, or only pretends to serve. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc exports these names. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);
/* NOLINTEND(bugprone-reserved-identifier) */

int main(void)
{
    static const char *volatile format = "%Id %s\n";
    void *volatile block = __libc_realloc(malloc(1), 100);
    free(block);
    free(__libc_malloc(1));
    free(__libc_calloc(1, 1));
    __libc_free(malloc(1));
    printf(format, 5, "local digits");
    printf("locking unmapped memory gives %d\n", mlock(NULL, 1));
    return 0;
}
