/* A volatile local changes between setjmp and longjmp. */
#include <setjmp.h>
#include <stdio.h>

int a[8] = {1}, b[8] = {2}, c[8] = {3};
jmp_buf env;

__attribute__((noinline)) void fail(void)
{
    longjmp(env, 1);
}

__attribute__((noinline)) int one(int i)
{
    int *volatile p = b;
    if (setjmp(env))
        return p[i];
    p = a;
    fail();
    return 0;
}

__attribute__((noinline)) int two(int i)
{
    int *volatile p = b;
    if (setjmp(env))
        return p[i];
    p = c;
    fail();
    return 0;
}

int main(int argc, char **argv)
{
    (void)argv;
    printf("%d %d\n", one(argc - 1), two(argc - 1));
}
