/* Stops after every instruction of some work, as a profiler might at any of them, and unwinds. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unwind.h>

#define APART __attribute__((noinline))
enum {
    COUNT = 40,
    TRAP_FLAG = 0x100
};

int work(int *heap);

#ifndef MAIN
int first[COUNT] = {1, 2, 3}, second[COUNT] = {4, 5, 6};
char odd[13] = "twelve bytes";
static volatile long count = COUNT;

APART static void add(int *to, const int *from, long n)
{
    for (long i = 0; i < n; i++)
        to[i] += from[i];
}

APART static int pick(const char *text, long i)
{
    return text[i] + text[i / 2];
}

/* The second round finds the zones that the first has left. */
int work(int *heap)
{
    int sum = 0;
    for (int round = 0; round < 2; round++) {
        add(first, second, count);
        add(heap, first, count);
        sum += pick(odd, count % 28) + pick((const char *)heap, count);
    }
    return sum + heap[2];
}
#endif

#ifndef LIBRARY
static void *goal;
static volatile long steps, lost;

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *found)
{
    *(int *)found |= _Unwind_GetIP(context) == (_Unwind_Ptr)goal;
    return _URC_NO_REASON;
}

static void on_step(int number)
{
    int found = 0;
    (void)number;
    _Unwind_Backtrace(visit,
                      &found); // NOLINT(bugprone-signal-handler,cert-sig30-c): as profilers do.
    steps++;
    lost += !found;
}

APART static void toggle_stepping(void)
{
    __asm__ volatile("pushfq; .cfi_adjust_cfa_offset 8; xorq %0, (%%rsp); popfq; "
                     ".cfi_adjust_cfa_offset -8" ::"i"(TRAP_FLAG)
                     : "memory");
}

APART static int step_through(int *heap)
{
    goal = __builtin_return_address(0);
    toggle_stepping();
    const int sum = work(heap);
    toggle_stepping();
    return sum;
}

int main(void)
{
    int *heap = calloc(COUNT, sizeof *heap);
    const struct sigaction action = {.sa_handler = on_step};
    sigaction(SIGTRAP, &action, NULL);
    const int sum = step_through(heap);
    free(heap);
    return printf("%d, %s steps, %ld lost\n", sum, steps > 500 ? "many" : "few", lost) < 0;
}
#endif
