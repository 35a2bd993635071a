/* Requests that glibc serves or refuses quietly, and calls whose wrappers are not faithful. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

static void show(const char *what, void *block, size_t alignment)
{
    printf("%s: %s\n", what,
           !block                         ? (errno == ENOMEM ? "no memory" : "refused")
           : (uintptr_t)block % alignment ? "misaligned"
                                          : "fine");
    free(block);
    errno = 0;
}

static void allocate(void)
{
    show("aligned_alloc", aligned_alloc(4096, 512), 4096);
    volatile size_t odd = 48;
    show("memalign", memalign(odd, 10), 64);
    for (volatile size_t huge = (size_t)1 << 50; huge; huge <<= 4) {
        void *block = NULL;
        show("malloc", malloc(huge), 1);
        show("calloc", calloc(huge >> 4, 16), 1);
        show("realloc", realloc(block, huge), 1);
        show("reallocarray", reallocarray(block, huge, 2), 1);
        show("aligned_alloc", aligned_alloc(64, huge), 1);
        show("pvalloc", pvalloc(huge), 1);
        printf("posix_memalign: %d\n", posix_memalign(&block, 64, huge));
    }
    printf("mallopt: %d\n", mallopt(M_TRIM_THRESHOLD, 1 << 20));
}

static void *with_signal_stack(void *stack)
{
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = 1 << 16}, NULL);
    return NULL;
}

static int comparisons;

static int compare(const void *left, const void *right)
{
    comparisons++;
    return *(const int *)left - *(const int *)right;
}

static void coroutine(void)
{
    jmp_buf back;
    if (!setjmp(back))
        longjmp(back, 1);
    puts("jumped on a coroutine's stack");
}

static void switch_stacks(void)
{
    static char stack[1 << 16];
    ucontext_t here, there;
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    there.uc_link = &here;
    makecontext(&there, coroutine, 0);
    swapcontext(&here, &there);
}

/* CUDA's and ROCm's drivers map device memory into the gap between ASan's shadows. */
static void use_low_addresses(void)
{
    volatile int *page = mmap((void *)0x200000000, 4096, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    page[comparisons] = 5;
    printf("mapped %d\n", page[comparisons]);
}

int main(int argc, char **argv)
{
    (void)argv;
    allocate();
    pthread_t thread;
    void *stack = malloc(1 << 16);
    pthread_create(&thread, NULL, with_signal_stack, stack);
    pthread_join(thread, NULL);
    free(stack);
    int numbers[] = {3, 1, 2, 5, 4};
    qsort(numbers, 5, sizeof *numbers, compare);
    printf("%d comparisons\n", comparisons);
    switch_stacks();
#ifdef __x86_64__
    use_low_addresses();
#endif
    volatile char *block = aligned_alloc(4096, 512);
    block[510 + argc] = 1;
    free((void *)block);
    return 0;
}
