/* Strings from a binary or a command line, made fit to show. */
#ifndef SUPPORT_TEXT_H
#define SUPPORT_TEXT_H

#include <string.h>

#include "support/context.h"

/* Valid UTF-8 that cannot steer a terminal: control characters, direction overrides and invalid
 * bytes become \xNN. Returns `text` itself when it needs no change. */
const char *text_printable(struct context *ctx, const char *text);

/* A copy that lasts as the context does; NULL for NULL. */
const char *text_copy(struct context *ctx, const char *text);

/* One shell word that means `text`, for a command that a message suggests. */
const char *text_shell_word(struct context *ctx, const char *text);

/* A C++ or Rust name as its source spells it; any other name as it is. */
const char *text_demangled(struct context *ctx, const char *name);
/* The same without a return type or parameters. */
const char *text_demangled_briefly(struct context *ctx, const char *name);

/* A byte count for people: "912 B", "14.2 KiB". */
const char *text_size(struct context *ctx, uint64_t bytes);

/* "" for one, else "s". */
static inline const char *text_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static inline bool text_equal(const char *left, const char *right)
{
    return strcmp(left, right) == 0;
}

static inline bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && text_equal(text + length - tail, suffix);
}

bool text_among(const char *text, const char *const *list, size_t count);
#define TEXT_AMONG(text, array) text_among(text, array, COUNT_OF(array))

#endif
