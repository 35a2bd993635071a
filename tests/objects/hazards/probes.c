/* One probe lies under the entry jump. The other's argument is in a register that nothing reads. */
#include <stdio.h>
#include <sys/sdt.h>

int table[10];

__attribute__((noinline)) int first(int *p, int i)
{
    __asm__ volatile("nop");
    DTRACE_PROBE1(test, first, i);
    return p[i];
}

__attribute__((noinline)) int later(int *p, long a, long b, long c)
{
    long sum = a + b + c;
    __asm__ volatile("" : "+a"(sum) : : "memory");
    p[a] = 1;
    __asm__ volatile("" ::: "memory");
    DTRACE_PROBE3(test, later, sum, b, c);
    return 0;
}

int main(int argc, char **argv)
{
    (void)argv;
    int (*volatile call)(int *, int) = first;
    printf("%d\n", call(table, argc + 2) + later(table, argc, argc + 10, argc + 20));
}
