/* A pointer is stored as its distance from the struct that holds it. */
#include <stdint.h>
#include <stdio.h>

struct node {
    intptr_t next;
    long v[3];
} a = {0, {1}}, b = {0, {2}}, c = {0, {3}};

__attribute__((noinline)) void point(struct node *p, struct node *q)
{
    p->next = (intptr_t)q - (intptr_t)p;
}

__attribute__((noinline)) long follow(struct node *p)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how such a pointer is followed.
    return ((struct node *)((intptr_t)p + p->next))->v[0];
}

int main(void)
{
    point(&b, &a);
    printf("%ld\n", follow(&b));
    point(&b, &c);
    printf("%ld\n", follow(&b));
}
