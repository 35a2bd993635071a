/* Command lines as text, in the quoting that GNU tools and clang share for response files. */
#ifndef LINK_WORDS_H
#define LINK_WORDS_H

#include "support/vec.h"

void words_split(struct context *ctx, const char *text, string_vec *words);
const char *words_join(struct context *ctx, const char *const *words, size_t count);

/* Appends a word or, for @FILE, the words in that file. Like the tools, it takes a word that names
 * no readable file as it stands. */
int words_expand(struct context *ctx, const char *word, string_vec *words);

void words_append(struct context *ctx, string_vec *to, const char *const *words, size_t count);

/* Whether any of the globs matches. */
bool word_matches(const char *word, const char *const *globs, size_t count);
#define MATCHES(word, ...)                                 \
    word_matches(word, (const char *const[]){__VA_ARGS__}, \
                 COUNT_OF(((const char *const[]){__VA_ARGS__})))

#endif
