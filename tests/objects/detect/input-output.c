/* Formats and input that fill a global, and with a bug go one byte past it. Limits and counts are
 * larger than the buffer, which does no harm by itself. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>

#include "../programs/bugs.h"

enum {
    SIZE = 32
};
char before[SIZE], line[SIZE], after[SIZE];
char *volatile buffers[] = {before, line, after};
static volatile size_t plenty = 200, unknown_size = (size_t)-1;
static char **arguments;

/* Letters, of this length or with the bug one more. */
static const char *text(size_t length, const char *bug)
{
    static char *letters;
    letters = memset(letters ? letters : calloc(1, 2 * SIZE + 1), 'x', (size_t)2 * SIZE);
    return letters + (size_t)2 * SIZE - length - (size_t)asked(arguments, bug);
}

static int input_of(size_t length, const char *bug)
{
    int ends[2];
    const char *letters = text(length, bug);
    if (pipe(ends) || write(ends[1], letters, strlen(letters)) < 0 || close(ends[1]))
        abort();
    return ends[0];
}

// NOLINTBEGIN(clang-analyzer-security.insecureAPI.*,cert-err33-c): these calls are what is tested.
static NOINLINE void format_last(char *to, const char *letters)
{
    sprintf(to, "%d%d%d%d%d%d%d%s", 1, 2, 3, 4, 5, 6, 7, letters);
}

static void format(char *to)
{
    // bug sprintf: 0 bytes (after|to the right of) global variable 'line'
    // NOLINTNEXTLINE(clang-diagnostic-format): printf narrows the value.
    sprintf(to, "%+d|%5x|%hhd|%lu|%.0d%%%s", 12, 255, 0x1ff, 1UL << 33, 0, text(6, "sprintf"));
    puts(to);
    // bug snprintf: 0 bytes (after|to the right of) global variable 'line'
    snprintf(to, plenty, "%*d%.3s%c%.0f%-4o%s", -6, -1, "abcdef", 'c', 2.0, 8,
             text(16, "snprintf"));
    puts(to);
    // bug limit: 0 bytes (after|to the right of) global variable 'line'
    snprintf(to, SIZE + (size_t)asked(arguments, "limit"), "%d%s", 1, text(50, ""));
    // bug stack: 0 bytes (after|to the right of) global variable 'line'
    format_last(to, text(24, "stack"));
    puts(to);
    // bug sprintf_chk: 0 bytes (after|to the right of) global variable 'line'
    __builtin___sprintf_chk(to, 1, unknown_size, "%d%s", 1, text(30, "sprintf_chk"));
    // bug snprintf_chk: 0 bytes (after|to the right of) global variable 'line'
    __builtin___snprintf_chk(to, plenty, 1, unknown_size, "%d%s", 1, text(30, "snprintf_chk"));
    const char *volatile by_position = "%2$.2s%1$d";
    sprintf(to, by_position, 1, text(50, ""));
    puts(to);
}

static size_t take_input(char *to)
{
    // bug read: 0 bytes (after|to the right of) global variable 'line'
    size_t total = (size_t)read(input_of(SIZE, "read"), to, plenty);
    total += (size_t)read(-1, to, plenty);
    // bug fread: 0 bytes (after|to the right of) global variable 'line'
    total += fread(to, 1, plenty, fdopen(input_of(SIZE, "fread"), "r"));
    // bug fgets: 0 bytes (after|to the right of) global variable 'line'
    total += fgets(to, (int)plenty, fdopen(input_of(SIZE - 1, "fgets"), "r")) != NULL;
    return total + (fgets(to, (int)plenty, fdopen(input_of(0, ""), "r")) != NULL);
}

/* ASan's library wraps none of these. */
static size_t copy(char *to)
{
    char *volatile block = malloc(SIZE);
    // bug stpcpy: 0 bytes (after|to the right of) global variable 'line'
    size_t total = (size_t)(stpcpy(to, text(SIZE - 1, "stpcpy")) - to);
    // bug memcpy_chk: 0 bytes (after|to the right of) global variable 'line'
    __builtin___memcpy_chk(to, text(50, ""), SIZE + (size_t)asked(arguments, "memcpy_chk"),
                           unknown_size);
    // bug heap: heap-buffer-overflow
    total += (size_t)(stpcpy(block, text(SIZE - 1, "heap")) - block);
    free(block);
    return total;
}
// NOLINTEND(clang-analyzer-security.insecureAPI.*,cert-err33-c)

int main(int argc, char **argv)
{
    arguments = argv;
    format(buffers[1]);
    const size_t taken = take_input(buffers[1]);
    printf("%d %zu %zu\n", argc, taken, copy(buffers[1]));
    return 0;
}
