/* String code that reads a word at a time, and so takes in bytes past a string's end. */
#include <stdint.h>
#include <stdio.h>

_Alignas(8) char text[11] = "ten bytes.";

__attribute__((noinline)) static size_t length_by_words(const char *string)
{
    typedef uint64_t __attribute__((may_alias)) word;
    const uint64_t ones = UINT64_MAX / 255;
    const word *at = (const word *)string;
    while (!((*at - ones) & ~*at & ones << 7))
        at++;
    const char *end = (const char *)at;
    while (*end)
        end++;
    return (size_t)(end - string);
}

int main(void)
{
    const char *volatile string = text;
    printf("%zu\n", length_by_words(string));
    return 0;
}
