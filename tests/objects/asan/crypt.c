/* A plugin that brings a library whose functions ASan wraps. */
#include <crypt.h>
#include <stdio.h>

int work(void)
{
    return puts(crypt("word", "$5$salt$")) < 0;
}
