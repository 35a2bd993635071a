/* Checks go on wherever control goes, and pointers to functions keep their values. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "bugs.h"

/* Its size leaves padding, so that it has a redzone even where it cannot move. */
int cells[7];

static NOINLINE int by_switch(int code, int index)
{
    switch (code) {
    case 0:
        return puts("zero");
    case 1:
        return cells[1] * 3;
    case 2:
        return cells[index] = 11;
    case 3:
        return printf("three\n");
    case 4:
        return cells[2] - index;
    case 5:
        return cells[3] ^= index;
    default:
        return -1;
    }
}

static NOINLINE int by_label(const char *script, int index)
{
    static const void *const steps[] = {&&stop, &&add, &&store};
    int value = 0;
    goto *steps[*script++ - '0'];
add:
    value += 5;
    goto *steps[*script++ - '0'];
store:
    cells[index] = value;
    goto *steps[*script++ - '0'];
stop:
    return value;
}

/* Threaded code: its labels come from code, and one tail call goes to a sum, as a case would. */
static const void *thread[3];
char *volatile native_code;

static NOINLINE int by_thread(int index)
{
    const void *const *step = thread;
    if (index < 0) {
        thread[0] = &&store, thread[1] = &&stop, thread[2] = &&native;
        return 0;
    }
    goto **step++;
store:
    cells[index] = 1;
    goto **step++;
native:
    return ((int (*)(void))(native_code + index))();
stop:
    return cells[6];
}

static __attribute__((cold, noinline)) void complain(int value)
{
    printf("rare %d\n", value);
}

static NOINLINE int by_cold_part(int value, int index)
{
    if (value > 100) {
        complain(value);
        cells[index] = value;
        complain(cells[6]);
    }
    return value + 1;
}

static NOINLINE int poke(int index)
{
    return cells[index]++;
}
int (*volatile hook)(int) = poke;

static long callback_index;

static int compare(const void *left, const void *right)
{
    cells[callback_index]++;
    return *(const int *)left - *(const int *)right;
}

static NOINLINE double by_arguments(int index, int count, ...)
{
    va_list list;
    va_start(list, count);
    double total = cells[index];
    while (count--)
        total += va_arg(list, double); // NOLINT(clang-analyzer-valist.Uninitialized): it is.
    va_end(list);
    return total;
}

/* gcc knows which registers poke() leaves alone, and keeps these values in them. */
static NOINLINE long across_call(long a, long b, long c, long d, long e, long f)
{
    long first = poke((int)(a & 3));
    return first + a * b + c * d + e * f + poke((int)(f & 3)) * (a + b + c + d + e);
}

int main(int argc, char **argv)
{
    // bug switch: global variable 'cells'
    for (int code = 0; code < 6 + argc; code++)
        printf("%d\n", by_switch(code, 6 + asked(argv, "switch")));
    // bug label: global variable 'cells'
    printf("%d\n", by_label(argc > 5 ? "0" : "11210", 6 + asked(argv, "label")));
    // bug thread: global variable 'cells'
    by_thread(-argc);
    printf("%d\n", by_thread(6 + asked(argv, "thread")));
    // bug cold: global variable 'cells'
    printf("%d\n", by_cold_part(200 * argc, 6 + asked(argv, "cold")));
    // bug pointer: global variable 'cells'
    printf("%d %d\n", hook(6 + asked(argv, "pointer")), hook == poke);
    int numbers[] = {3, 1, 2};
    // bug callback: global variable 'cells'
    callback_index = 5 + 2 * asked(argv, "callback");
    qsort(numbers, 3, sizeof *numbers, compare);
    // bug variadic: global variable 'cells'
    printf("%d %g\n", numbers[0], by_arguments(6 + asked(argv, "variadic"), 2, 1.5, 2.25));
    printf("%ld\n", across_call(argc, argc + 1, argc + 2, argc + 3, argc + 4, argc + 5));
    return 0;
}
