#include "support/text.h"

#include <inttypes.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>
#include <unistr.h>

#include "support/bytes.h"

enum {
    LONGEST_DEMANGLED = 64 * 1024,
};

static bool steers_terminal(ucs4_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* The length of the printable character at `at`, or 0. */
static size_t printable_length(const char *at)
{
    ucs4_t code;
    int length = u8_strmbtouc(&code, (const uint8_t *)at);
    return length > 0 && !steers_terminal(code) ? (size_t)length : 0;
}

const char *text_printable(struct context *ctx, const char *text)
{
    const char *at = text;
    for (size_t length; (length = printable_length(at)) != 0;)
        at += length;
    if (!*at)
        return text;
    struct buffer out = {.ctx = ctx};
    for (at = text; *at;) {
        size_t length = printable_length(at);
        buffer_append(&out, at, length);
        at += length;
        if (!length)
            buffer_printf(&out, "\\x%02x", (unsigned char)*at++);
    }
    return buffer_text(&out);
}

const char *text_copy(struct context *ctx, const char *text)
{
    return text ? context_copy(ctx, text, strlen(text) + 1) : NULL;
}

const char *text_shell_word(struct context *ctx, const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_@%+=:,./-";
    if (*text && !text[strspn(text, plain)])
        return text;
    /* $'...' is the only quoting that can spell a control character in printable text. */
    bool escaped = text_printable(ctx, text) != text;
    struct buffer out = {.ctx = ctx};
    buffer_printf(&out, "%s'", escaped ? "$" : "");
    for (const char *at = text; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if (escaped && (byte < 0x20 || byte > 0x7e || byte == '\'' || byte == '\\'))
            buffer_printf(&out, "\\%03o", byte);
        else if (byte == '\'')
            buffer_printf(&out, "'\\''");
        else
            buffer_uint(&out, 1, byte);
    }
    buffer_uint(&out, 1, '\'');
    return buffer_text(&out);
}

struct demangling {
    struct buffer out;
    jmp_buf too_long;
};

/* Substitutions let a short name expand exponentially, and libiberty has no way to be told to stop.
 * Its callback forms keep their state on the stack, and unlike cplus_demangle() never exit. */
static void add_demangled(const char *piece, size_t size, void *argument)
{
    struct demangling *demangling = argument;
    if (demangling->out.size + size > LONGEST_DEMANGLED)
        longjmp(demangling->too_long, 1);
    buffer_append(&demangling->out, piece, size);
}

static bool demangle(const char *name, int style, struct demangling *demangling)
{
    if (setjmp(demangling->too_long))
        return false;
    if (rust_demangle_callback(name, style, add_demangled, demangling))
        return true;
    demangling->out.size = 0;
    return cplus_demangle_v3_callback(name, style, add_demangled, demangling);
}

static const char *demangled(struct context *ctx, const char *name, int style)
{
    if (!text_starts(name, "_Z") && !text_starts(name, "_R"))
        return name;
    struct demangling demangling = {.out = {.ctx = ctx}};
    if (demangle(name, style, &demangling))
        name = context_format(ctx, "%s", buffer_text(&demangling.out));
    context_resize(ctx, demangling.out.bytes, 0, 1);
    return name;
}

const char *text_demangled(struct context *ctx, const char *name)
{
    return demangled(ctx, name, DMGL_PARAMS | DMGL_ANSI);
}

const char *text_demangled_briefly(struct context *ctx, const char *name)
{
    return demangled(ctx, name, DMGL_ANSI);
}

const char *text_size(struct context *ctx, uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    if (bytes < 1024)
        return context_format(ctx, "%" PRIu64 " B", bytes);
    double scaled = (double)bytes / 1024;
    size_t unit = 0;
    for (; scaled >= 1024; unit++)
        scaled /= 1024;
    return context_format(ctx, "%.1f %s", scaled, units[unit]);
}

bool text_among(const char *text, const char *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(text, list[i]))
            return true;
    return false;
}
