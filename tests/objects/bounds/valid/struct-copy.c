/* rep movs overwrites a local struct that held a pointer. */
#include <stdio.h>

int a[8] = {1}, b[8] = {2}, c[8] = {3};
struct config {
    long id;
    int *table;
    long rest[40];
} x = {1, a}, y = {2, c};

__attribute__((noinline)) void show(struct config *s)
{
    printf("%ld\n", s->id);
}

__attribute__((noinline)) int run(int i, struct config *o)
{
    struct config s;
    s.id = 0;
    s.table = b;
    if (o)
        s = *o;
    int r = s.table[i];
    show(&s);
    return r;
}

int main(int argc, char **argv)
{
    (void)argv;
    printf("%d %d %d\n", run(argc - 1, 0), run(argc - 1, &x), run(argc - 1, &y));
}
