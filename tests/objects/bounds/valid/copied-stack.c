/* Coroutines that share one stack and copy it out, as greenlet and libco do. */
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

int a[8] = {1}, b[8] = {2}, c[8] = {3};
static char stack[65536], saved[3][65536];
static ucontext_t sched, co[3];
static int now;
int *arg;
volatile int n = 8;

__attribute__((noinline)) void yield(void)
{
    swapcontext(&co[now], &sched);
}

__attribute__((noinline)) int sum(const int *p, int n)
{
    int s = 0;
    for (int i = 0; i < n; i++) {
        yield();
        s += p[i];
    }
    return s;
}

void body(void)
{
    printf("%d\n", sum(arg, n));
}

int main(void)
{
    int *args[] = {b, a, c};
    for (int round = 0; round < 9; round++)
        for (now = 0; now < 3; now++) {
            if (!round) {
                getcontext(&co[now]);
                co[now].uc_stack = (stack_t){stack, 0, sizeof stack};
                co[now].uc_link = &sched;
                makecontext(&co[now], body, 0);
                arg = args[now];
            } else
                memcpy(stack, saved[now], sizeof stack);
            swapcontext(&sched, &co[now]);
            memcpy(saved[now], stack, sizeof stack);
        }
}
