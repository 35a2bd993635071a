/* A store to a local array of pointers, at a constant minus an index. */
#include <stdio.h>

int a[8] = {1}, b[8] = {2}, c[8] = {3};

__attribute__((noinline)) void push(int ***sp, int *v)
{
    *--*sp = v;
}

__attribute__((noinline)) int run(int i, int *to)
{
    int *stack[1] = {b}, **sp = stack + 1;
    push(&sp, to);
    return stack[0][i];
}

int main(int argc, char **argv)
{
    (void)argv;
    printf("%d %d\n", run(argc - 1, a), run(argc - 1, c));
}
