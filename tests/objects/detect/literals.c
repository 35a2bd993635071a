/* String literals and unnamed constants, used to their last byte and with a bug one further. */
#include <stdio.h>
#include <wchar.h>

#include "../programs/bugs.h"

#define DAYS "Sun\0Mon\0Tue"

static NOINLINE const char *same(const void *pointer)
{
    const void *volatile copy = pointer;
    return copy;
}

static NOINLINE int at(const char *text, long index)
{
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn): the bug.
    return same(text)[index];
}

/* clang reads these through a table of offsets, in which the empty one looks like padding. */
static NOINLINE const char *name_of(int number)
{
    static const char *const names[] = {"zero", "", "two", "three"};
    return names[number];
}

static NOINLINE size_t copy(const char *from, size_t size)
{
    char buffer[64];
    volatile size_t hidden = size;
    return strnlen(memcpy(buffer, from, hidden), size);
}

int main(int argc, char **argv)
{
    // bug plain: 0 bytes (after|to the right of) global variable '<string literal>'
    int sum = at("northwest", 9 + asked(argv, "plain"));
    // bug front: 1 bytes? (before|to the left of) global variable '<string literal>'
    sum += at("south", -asked(argv, "front"));
    // bug tail: 0 bytes (after|to the right of) global variable '<string literal>'
    sum += at("west", 4 + asked(argv, "tail"));
    // bug embedded: 0 bytes (after|to the right of) global variable '<string literal>'
    sum += at(DAYS, 11 + asked(argv, "embedded"));
    // bug wide: 0 bytes (after|to the right of) global variable '<string literal>'
    sum += at((const char *)L"wide", (long)sizeof L"wide" - 1 + asked(argv, "wide"));
    // bug range: global variable '<string literal>'
    sum += (int)copy("east", 5 + 2 * (size_t)asked(argv, "range"));

    /* A later part of a literal has an address of its own, and ranges still cross to it. */
    puts(same(DAYS + 4)); // NOLINT(clang-diagnostic-string-plus-int)
    sum += (int)(copy(DAYS, sizeof DAYS) + copy(DAYS, sizeof DAYS - 1) + copy(DAYS, 8));
    for (const char *day = same(DAYS), *end = day + sizeof DAYS; day < end; day += strlen(day) + 1)
        sum += at(day, 0);
    for (int i = argc - 1; i < 4; i++)
        sum += at(name_of(i), 0);
    printf("%d %d\n", sum, same("northwest") + 5 == same("west"));
    return 0;
}
