/* Mixes an allocator's own entry points with the standard ones. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *mallocx(size_t size, int flags) __attribute__((weak));
void dallocx(void *block, int flags) __attribute__((weak));
void *tc_malloc(size_t size) __attribute__((weak));
void tc_free(void *block) __attribute__((weak));

static void *mix(void *text)
{
    void *volatile own = mallocx ? mallocx(20, 0) : tc_malloc(20);
    free(own);
    void *blocks[] = {malloc(20), strdup(text), aligned_alloc(64, 64), realpath(".", NULL)};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        dallocx ? dallocx(blocks[i], 0) : tc_free(blocks[i]);
    return text;
}

int work(void)
{
    for (int i = 0; i < 3; i++) {
        pthread_t thread;
        void *text;
        pthread_create(&thread, NULL, mix, "mixed");
        pthread_join(thread, &text);
        puts(text);
    }
    return 0;
}
