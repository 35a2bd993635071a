/* Ranges that start in a string literal whose end is inferred. What seems to be the next literal
 * may be a later part of this one, past an embedded zero, and a range over such a literal ends with
 * one of its parts. So a range is reported only if it ends in the middle of a later text, or leaves
 * the unnamed data altogether. */
#include "runtime/runtime.h"

static const struct runtime_text *text_at(uint64_t at)
{
    const struct runtime_text *text = runtime_at(runtime_config.texts);
    uint64_t count = runtime_config.text_count;
    if (!count || at < text->start || at >= text[count - 1].end)
        return NULL;
    for (uint64_t half; (half = count / 2) != 0; count -= half)
        text += text[half].start <= at ? half : 0;
    return at < text->end ? text : NULL;
}

static bool ends_in_text(uint64_t end)
{
    const char *last = runtime_at(end - 1);
    return text_at(end - 1) && last[0] && last[1];
}

void runtime_check_text(const struct check_frame *frame, uint64_t address, uint64_t size)
{
    const uint64_t at = address - runtime_bias();
    const struct runtime_text *text = text_at(at);
    if (!text || size <= text->end - at || (size <= text->limit - at && !ends_in_text(at + size)))
        return;
    struct manifest_entry literal = runtime_unlisted_entry(text->start, text->end - text->start,
                                                           (uint32_t)runtime_config.text_name);
    literal.flags = ENTRY_LITERAL;
    backend_report(&(struct violation){frame, runtime_bias() + text->end, size, .global = &literal,
                                       .is_inferred = true});
}
