#include "link/words.h"

#include <fnmatch.h>

#include "support/bytes.h"
#include "support/text.h"
#include "support/text_file.h"

enum {
    MOST_RESPONSE_FILES = 2000, /* For one word; gcc's limit too. */
};

/* The quoting of gcc's response files. libiberty's buildargv() reads it too, but may exit. */
void words_split(struct context *ctx, const char *text, string_vec *words)
{
    static const char spaces[] = " \t\n\v\f\r";
    char *out = NEW(ctx, char, strlen(text) + 1);
    while (*(text += strspn(text, spaces))) {
        PUSH(ctx, words, out);
        for (char quote = 0; *text && (quote || !strchr(spaces, *text)); text++) {
            if (*text == '\\') {
                if (text[1])
                    *out++ = *++text;
            } else if (quote ? *text == quote : *text == '"' || *text == '\'') {
                quote = (char)(quote ? 0 : *text);
            } else {
                *out++ = *text;
            }
        }
        out++;
    }
}

const char *words_join(struct context *ctx, const char *const *words, size_t count)
{
    struct buffer out = {.ctx = ctx};
    for (size_t i = 0; i < count; i++) {
        buffer_append(&out, "\"", 1);
        for (const char *at = words[i]; *at; at++) {
            if (*at == '"' || *at == '\\')
                buffer_append(&out, "\\", 1);
            buffer_append(&out, at, 1);
        }
        buffer_append(&out, "\"\n", 2);
    }
    return buffer_text(&out);
}

int words_expand(struct context *ctx, const char *word, string_vec *words)
{
    string_vec pending = {0}; /* The next word is last. */
    for (size_t files = 0;; word = pending.at[--pending.count]) {
        char *text;
        if (*word != '@' || text_file_read(ctx, word + 1, &text)) {
            PUSH(ctx, words, word);
        } else if (++files > MOST_RESPONSE_FILES) {
            return fail(ctx, ERR_LIMIT,
                        "%s: more than %d nested response files; see if one names itself", word + 1,
                        MOST_RESPONSE_FILES);
        } else {
            string_vec inner = {0};
            words_split(ctx, text, &inner);
            while (inner.count)
                PUSH(ctx, &pending, inner.at[--inner.count]);
        }
        if (!pending.count)
            return 0;
    }
}

void words_append(struct context *ctx, string_vec *to, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        PUSH(ctx, to, words[i]);
}

bool word_matches(const char *word, const char *const *globs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(globs[i], word, 0) == 0)
            return true;
    return false;
}
