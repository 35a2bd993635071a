/* One bug of each kind, chosen by the argument. scripts/detection-table reads the `kind` comments.
 * The arrays adjoin and their addresses escape, which is the hard case for protection in place. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../../programs/bugs.h"
#include "others.h"

enum {
    COUNT = 8,
    LETTERS = 32
};
static int first[COUNT], numbers[COUNT], last[COUNT];
static char before[LETTERS], letters[LETTERS], after[LETTERS];
static _Alignas(4) char tag[13] = "tag";
static _Thread_local int own_first[COUNT], own[COUNT], own_last[COUNT];
static char **arguments;

/* Both are smaller where they are defined. */
extern volatile int table[100], verbose;

static long more(long value, const char *bug)
{
    return hide(value + asked(arguments, bug));
}

static NOINLINE int own_at(long index)
{
    return own[index];
}

// NOLINTBEGIN(clang-analyzer-*): the bugs.
static NOINLINE long use_globals(void)
{
    // kind index: An index past an array
    long sum = numbers[more(COUNT - 1, "index")];
    // kind underflow: An index before an array
    sum += numbers[-more(0, "underflow")];
    // kind callee: A loop in a function that is given the array
    sum += add_up(numbers, more(COUNT, "callee"));
    // kind end: A pointer that arrives at the end
    sum += load_int(numbers + more(COUNT - 1, "end"));
    // kind constant: A constant index just past an array
    if (asked(arguments, "constant"))
        sum += table[4];
    // kind far: A constant index far past an array
    if (asked(arguments, "far"))
        sum += table[60];
    // kind straddle: An unaligned access across the end
    sum += load_int(letters + more(LETTERS - 4, "straddle"));
    // kind scalar: A `char` that is declared as `extern int`
    if (asked(arguments, "scalar") && verbose)
        puts("verbose");
    // kind partial: An aligned load that is valid in part
    sum += load_int(tag + 4 * more(2, "partial"));
    // kind thread: An index past a thread-local array
    return sum + own_at(more(COUNT - 1, "thread"));
}

static NOINLINE long call_library(void)
{
    static const char text[] = "0123456789012345678901234567890123456789";
    char *to = same(letters);
    int ends[2];
    // kind memcpy: `memcpy` past an array
    memcpy(to, text, (size_t)more(LETTERS, "memcpy"));
    // kind stpcpy: `stpcpy` past an array
    long sum = stpcpy(to, text + sizeof text - more(LETTERS, "stpcpy")) - to;
    // kind sprintf: `sprintf` past an array
    sum += sprintf(to, "%d%s", 1, text + sizeof text - more(LETTERS - 1, "sprintf"));
    // kind read: `read` past an array
    if (!pipe(ends) && write(ends[1], text, sizeof text) > 0)
        sum += read(ends[0], to, (size_t)more(LETTERS, "read"));
    return sum;
}

static NOINLINE long use_literals(void)
{
    char copy[LETTERS];
    // kind literal: An index past a string literal
    long sum = ((unsigned char *)same("northwest"))[more(9, "literal")];
    // kind literal-range: `memcpy` past a string literal
    memcpy(copy, same("southeast"), (size_t)(2 * more(5, "literal-range")));
    return sum + *(char *)same(copy) + *(char *)same("the end");
}

static NOINLINE long use_other_memory(void)
{
    int local[COUNT] = {0};
    unsigned char *block = same(calloc(1, LETTERS));
    // kind heap: An index past a heap block
    long sum = block[more(LETTERS - 1, "heap")];
    // kind heap-straddle: An unaligned access across its end
    sum += load_int(block + more(LETTERS - 4, "heap-straddle"));
    // kind freed: A use after `free`
    free(same(block));
    if (asked(arguments, "freed"))
        sum += load_int(block);
    // kind stack: An index past a local array
    return sum + add_up(local, more(COUNT, "stack"));
}
// NOLINTEND(clang-analyzer-*)

int main(int argc, char **argv)
{
    void *const escaping[] = {first, numbers,   last, before,  letters,
                              after, own_first, own,  own_last};
    for (size_t i = 0; i < sizeof escaping / sizeof *escaping; i++)
        same(escaping[i]);
    arguments = argv;
    hide(argc + use_globals() + call_library() + use_literals() + use_other_memory());
    return 0;
}
