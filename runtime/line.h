/* One line of a report. It is built on the stack and written at once, so that threads do not mix
 * theirs. Text that does not fit is cut. */
#ifndef RUNTIME_LINE_H
#define RUNTIME_LINE_H

#include "runtime/runtime.h"

#pragma GCC visibility push(hidden)

struct line {
    uint32_t length;
    char text[1020]; /* Always terminated. */
};

void line_start(struct line *line, const char *text);
void line_text(struct line *line, const char *text);
void line_name(struct line *line, const char *name); /* A long one is cut. */
void line_number(struct line *line, uint64_t number);
/* "global variable 'NAME' (N bytes, FILE:LINE)" */
void line_global(struct line *line, const struct manifest_entry *global);
/* A bad address, and how it lies to the global that it concerns. */
void line_place(struct line *line, const struct violation *violation);
/* The instruction to blame, also as addr2line wants it if it is in this file. */
void line_code(struct line *line, uint64_t pc);
/* Ends the line, and writes it to standard error, or where ASan's log_path leads. */
void line_print(struct line *line);

#pragma GCC visibility pop

#endif
