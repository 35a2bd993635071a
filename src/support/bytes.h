/* Reading and writing little-endian bytes: a checked cursor and a growing buffer. */
#ifndef SUPPORT_BYTES_H
#define SUPPORT_BYTES_H

#include <string.h>

#include "support/context.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "postsan needs a little-endian host");

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* `alignment` is a power of two. */
static inline uint64_t align_down(uint64_t value, uint64_t alignment)
{
    return value & ~(alignment - 1);
}

static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
    return align_down(value + alignment - 1, alignment);
}

/* Whether [offset, offset + size) lies within [0, limit), without overflow. */
static inline bool range_fits(uint64_t offset, uint64_t size, uint64_t limit)
{
    return offset <= limit && size <= limit - offset;
}

/* x86-64's baseline has no instruction for this, and the compiler's builtin makes a call. */
static inline unsigned count_bits(uint64_t bits)
{
    bits -= bits >> 1 & UINT64_MAX / 3;
    bits = (bits & UINT64_MAX / 5) + (bits >> 2 & UINT64_MAX / 5);
    return (unsigned)(((bits + (bits >> 4)) & UINT64_MAX / 17) * (UINT64_MAX / 255) >> 56);
}

static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

/* `width` is 1 to 8 bytes. */
static inline uint64_t load_le(const uint8_t *bytes, size_t width)
{
    uint64_t value = 0;
    memcpy(&value, bytes, width);
    return value;
}

static inline void store_le(uint8_t *bytes, size_t width, uint64_t value)
{
    memcpy(bytes, &value, width);
}

/* A ULEB128 number in exactly `size` bytes. */
void store_padded_leb(uint8_t *bytes, uint64_t size, uint64_t value);

/* A read past the end yields zeros and sets `overrun`, so a parser tests once, when it is done. */
struct cursor {
    const uint8_t *bytes;
    uint64_t size, at;
    bool overrun;
};

/* Returns NULL on overrun. */
static inline const uint8_t *cursor_take(struct cursor *cursor, uint64_t size)
{
    if (!cursor->bytes || !range_fits(cursor->at, size, cursor->size)) {
        cursor->overrun = true;
        cursor->at = cursor->size;
        return NULL;
    }
    cursor->at += size;
    return cursor->bytes + cursor->at - size;
}

static inline uint64_t cursor_uint(struct cursor *cursor, size_t width)
{
    const uint8_t *bytes = cursor_take(cursor, width);
    return bytes ? load_le(bytes, width) : 0;
}

uint64_t cursor_long_uleb(struct cursor *cursor);
static inline uint64_t cursor_uleb(struct cursor *cursor)
{
    bool is_short = cursor->bytes && cursor->at < cursor->size && cursor->bytes[cursor->at] < 0x80;
    return is_short ? cursor->bytes[cursor->at++] : cursor_long_uleb(cursor);
}

int64_t cursor_sleb(struct cursor *cursor);
/* Returns "" on overrun. */
const char *cursor_string(struct cursor *cursor);

/* Start one as `struct buffer out = {.ctx = ctx}`. */
struct buffer {
    struct context *ctx;
    uint8_t *bytes;
    size_t size, capacity;
};

/* Makes room for `size` more bytes, and one to spare. */
void buffer_reserve(struct buffer *out, size_t size);

/* Appends bytes for the caller to fill; the pointer holds until the next append. */
static inline uint8_t *buffer_grow(struct buffer *out, size_t size)
{
    if (out->capacity - out->size <= size)
        buffer_reserve(out, size);
    out->size += size;
    return out->bytes + out->size - size;
}

static inline void buffer_append(struct buffer *out, const void *bytes, size_t size)
{
    if (size)
        memcpy(buffer_grow(out, size), bytes, size);
}

static inline void buffer_uint(struct buffer *out, size_t width, uint64_t value)
{
    store_le(buffer_grow(out, width), width, value);
}

static inline void buffer_uleb(struct buffer *out, uint64_t value)
{
    for (; value > 0x7f; value >>= 7)
        buffer_uint(out, 1, value | 0x80);
    buffer_uint(out, 1, value);
}

/* As buffer_grow(), but the bytes are zeros. */
uint8_t *buffer_extend(struct buffer *out, size_t size);
void buffer_sleb(struct buffer *out, int64_t value);
void buffer_align(struct buffer *out, uint64_t alignment);
/* Appends a string with its terminator, and returns its offset. */
uint32_t buffer_string(struct buffer *out, const char *text);
/* Appends text with no terminator. */
void buffer_printf(struct buffer *out, const char *format, ...) PRINTF_LIKE(2);
/* The contents as a terminated string. */
const char *buffer_text(struct buffer *out);

#endif
