/* Comparing strings with no C library. */
#ifndef RUNTIME_COMPARE_H
#define RUNTIME_COMPARE_H

#include <stdbool.h>
#include <stddef.h>

/* What follows `prefix` in `text`, or NULL. */
static inline const char *text_after(const char *text, const char *prefix)
{
    while (*prefix)
        if (*text++ != *prefix++)
            return NULL;
    return text;
}

static inline bool text_equal(const char *left, const char *right)
{
    const char *rest = text_after(left, right);
    return rest && !*rest;
}

#endif
