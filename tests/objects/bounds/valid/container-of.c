/* A callee reaches a local struct from the address of a later member. */
#include <stddef.h>
#include <stdio.h>

int a[8] = {1}, b[8] = {2}, c[8] = {3};
struct job {
    int *table;
    long link;
};

// NOLINTNEXTLINE(readability-non-const-parameter): it writes the struct around the member.
void retarget(long *link, int *to)
{
    ((struct job *)((char *)link - offsetof(struct job, link)))->table = to;
}

void (*volatile callback)(long *, int *) = retarget;

__attribute__((noinline)) int run(int i, int *to)
{
    struct job j = {b, 0};
    callback(&j.link, to);
    return j.table[i];
}

int main(int argc, char **argv)
{
    (void)argv;
    printf("%d %d\n", run(argc - 1, a), run(argc - 1, c));
}
