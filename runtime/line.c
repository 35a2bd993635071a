#include "runtime/line.h"

#include <asm/unistd.h>

/* Template names can be longer than a line, and what follows them matters more. */
#define LONGEST_NAME 400
#define LONGEST_QUOTE 32

static void append(struct line *line, const char *text, uint64_t limit)
{
    for (; *text && limit && line->length < sizeof line->text - sizeof "\n"; limit--)
        line->text[line->length++] = *text++;
    line->text[line->length] = 0;
}

void line_start(struct line *line, const char *text)
{
    line->length = 0;
    line_text(line, text);
}

void line_text(struct line *line, const char *text)
{
    append(line, text, UINT64_MAX);
}

void line_name(struct line *line, const char *name)
{
    append(line, name, LONGEST_NAME);
}

static void append_digits(struct line *line, uint64_t number, unsigned base)
{
    char digits[sizeof "18446744073709551615"], *first = digits + sizeof digits;
    *--first = 0;
    do {
        *--first = "0123456789abcdef"[number % base];
        number /= base;
    } while (number);
    line_text(line, first);
}

void line_number(struct line *line, uint64_t number)
{
    append_digits(line, number, 10);
}

static void append_address(struct line *line, uint64_t address)
{
    line_text(line, "0x");
    append_digits(line, address, 16);
}

static void append_bytes(struct line *line, uint64_t count)
{
    line_number(line, count);
    line_text(line, count == 1 ? " byte" : " bytes");
}

/* The start of a literal, as C would write it. */
static void append_quote(struct line *line, const struct manifest_entry *literal)
{
    const uint8_t *bytes = runtime_at(literal->address);
    const uint64_t size = literal->size - !bytes[literal->size - 1];
    line_text(line, ", \"");
    for (uint64_t i = 0; i < size && i < LONGEST_QUOTE; i++) {
        const bool is_plain = bytes[i] >= ' ' && bytes[i] <= '~';
        if (!is_plain || bytes[i] == '"' || bytes[i] == '\\')
            line_text(line, "\\");
        if (is_plain || bytes[i] == '\n')
            append(line, is_plain ? (const char *)bytes + i : "n", 1);
        else
            append_digits(line, bytes[i], 8);
    }
    line_text(line, size > LONGEST_QUOTE ? "\"..." : "\"");
}

void line_global(struct line *line, const struct manifest_entry *global)
{
    line_text(line, "global variable '");
    line_name(line, runtime_string(global->name));
    line_text(line, "' (");
    append_bytes(line, global->size);
    if (global->flags & ENTRY_LITERAL)
        append_quote(line, global);
    if (*runtime_string(global->source)) {
        line_text(line, ", ");
        line_name(line, runtime_string(global->source));
    }
    if (global->line) {
        line_text(line, ":");
        line_number(line, global->line);
    }
    line_text(line, ")");
}

static void append_relation(struct line *line, const struct manifest_entry *global, uint64_t at)
{
    if (at - global->origin < global->size && global->origin != global->address) {
        append_bytes(line, at - global->origin);
        line_text(line, " into the old place of ");
    } else if (at < global->address) {
        append_bytes(line, global->address - at);
        line_text(line, " before ");
    } else {
        append_bytes(line, at - global->address - global->size);
        line_text(line, " after ");
    }
    line_global(line, global);
}

void line_place(struct line *line, const struct violation *violation)
{
    const struct manifest_entry *global =
        violation->global ? violation->global : runtime_nearest_global(violation->address);
    uint64_t at = violation->address - runtime_bias();
    append_address(line, violation->address);
    if (!global)
        return;
    line_text(line, ", ");
    /* An index may jump most of the way across a redzone. */
    const struct manifest_entry *before = global - 1;
    if (!violation->global && global != runtime_entries() && entry_is_global(before) &&
        at < global->address && at - before->address - before->size < BOUNDS_FIRST_REACH) {
        append_relation(line, before, at);
        line_text(line, " and ");
    }
    append_relation(line, global, at);
}

void line_code(struct line *line, uint64_t pc)
{
    line_text(line, ", by the code at ");
    append_address(line, pc);
    /* The manifest follows all of the file's code. */
    if (runtime_bias() && pc - runtime_bias() < runtime_config.manifest) {
        line_text(line, " (");
        append_address(line, pc - runtime_bias());
        line_text(line, " in its file)");
    }
}

void line_print(struct line *line)
{
    /* ASan's printer for a report's last line is the only one that it exports. */
    void (*print)(const char *text) = IMPORTED(void (*)(const char *), IMPORT_ASAN_PRINT);
    if (print) {
        print(line->text);
        return;
    }
    line->text[line->length++] = '\n';
    runtime_syscall(__NR_write, 2, (uint64_t)line->text, line->length, 0);
}
