/* Two pointers into the middle of adjoining globals, and one byte index for both. */
#include <stddef.h>
#include <stdio.h>

char a[32] = "abcdefghijklmnop", b[32] = "ABCDEFGHIJKLMNOP";

__attribute__((noinline)) int differ(size_t i, const char *p, const char *q)
{
    return p[i] - q[i];
}
struct cursor {
    size_t at;
};

__attribute__((noinline)) void copy(char *to, const char *from, struct cursor *c)
{
    to[c->at] = from[c->at];
}

int main(int argc, char **argv)
{
    (void)argv;
    struct cursor c = {argc};
    printf("%d\n", differ(argc, a + argc, b + argc));
    printf("%d\n", differ(argc, b + argc, a + argc));
    copy(a + argc, b + argc, &c);
    copy(b + argc, a + argc, &c);
    puts(a);
    puts(b);
}
