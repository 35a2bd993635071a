/* A plugin that frees the host's blocks, hands out its own, and shares a name with it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *whose(void)
{
    return "the plugin's";
}

char *trade(char *given)
{
    char *longer = realloc(given, 100), *own = calloc(100, 1);
    memcpy(own, longer, strlen(longer) + 1);
    free(longer);
    return own;
}

int work(void)
{
    char *copy = strdup(whose());
    int status = puts(copy) < 0;
    free(copy);
    return status;
}
