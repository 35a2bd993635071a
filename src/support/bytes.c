#include "support/bytes.h"

#include <stdarg.h>
#include <stdio.h>

#include "support/vec.h"

static uint64_t read_leb(struct cursor *cursor, unsigned *bits)
{
    uint64_t value = 0, byte;
    *bits = 0;
    do {
        byte = cursor_uint(cursor, 1);
        if (*bits < 64) {
            value |= (byte & 0x7f) << *bits;
            *bits += 7;
        }
    } while (byte & 0x80);
    return value;
}

uint64_t cursor_long_uleb(struct cursor *cursor)
{
    unsigned bits;
    return read_leb(cursor, &bits);
}

int64_t cursor_sleb(struct cursor *cursor)
{
    unsigned bits;
    uint64_t value = read_leb(cursor, &bits);
    return sign_extend(value, MIN(bits, 64));
}

const char *cursor_string(struct cursor *cursor)
{
    size_t length = 0;
    if (cursor->bytes && cursor->at < cursor->size)
        length = strnlen((const char *)cursor->bytes + cursor->at, cursor->size - cursor->at);
    const uint8_t *text = cursor_take(cursor, length + 1);
    return text ? (const char *)text : "";
}

void buffer_reserve(struct buffer *out, size_t size)
{
    if (size > SIZE_MAX / 4)
        context_out_of_memory(out->ctx);
    if (out->capacity - out->size <= size)
        out->bytes = vec_grow(out->ctx, out->bytes, &out->capacity, out->size + size + 1, 1);
}

uint8_t *buffer_extend(struct buffer *out, size_t size)
{
    return memset(buffer_grow(out, size), 0, size);
}

void buffer_sleb(struct buffer *out, int64_t value)
{
    for (; value > 63 || value < -64; value >>= 7)
        buffer_uint(out, 1, (uint64_t)value | 0x80);
    buffer_uint(out, 1, (uint64_t)value & 0x7f);
}

void buffer_align(struct buffer *out, uint64_t alignment)
{
    buffer_extend(out, align_up(out->size, alignment) - out->size);
}

uint32_t buffer_string(struct buffer *out, const char *text)
{
    size_t offset = out->size;
    buffer_append(out, text, strlen(text) + 1);
    return (uint32_t)offset;
}

void buffer_printf(struct buffer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = (char *)buffer_grow(out, length);
    va_start(arguments, format);
    vsnprintf(text, length + 1, format, arguments);
    va_end(arguments);
}

const char *buffer_text(struct buffer *out)
{
    *buffer_grow(out, 0) = 0; /* buffer_grow() always leaves one spare byte. */
    return (const char *)out->bytes;
}

void store_padded_leb(uint8_t *bytes, uint64_t size, uint64_t value)
{
    for (uint64_t i = 0; i < size; i++, value >>= 7)
        bytes[i] = (uint8_t)((value & 0x7f) | (i + 1 < size ? 0x80 : 0));
}
