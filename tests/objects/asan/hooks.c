/* Defines the hooks that ASan documents. One reads a table, as checked code could not so early. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *choices[] = {"exitcode=7", "exitcode=8"};
static volatile int choice;
int table[9];

const char *__asan_default_options(void)
{
    const char *volatile *volatile slot = &choices[choice];
    return *slot;
}

const char *__asan_default_suppressions(void)
{
    return "interceptor_name:strlen\n";
}

void __asan_on_error(void)
{
    fputs("own hook\n", stderr);
}

int main(int argc, char **argv)
{
    volatile size_t huge = (size_t)1 << 39, size = 4;
    char *volatile unended = memset(malloc(size), 'x', size);
    volatile int last = 7 + argc;
    (void)argv;
    size = strlen(unended); /* An error to suppress. */
    free(unended);
    unended = malloc(huge); /* This still may fail, as postsan's options say. */
    free(unended);
    table[last] = 1;
    return printf("%d\n", table[argc]) < 0;
}
