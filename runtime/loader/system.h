/* What the audit library has in place of a C library. It loads none, so that it suits every version
 * of glibc, and leaves the program's own state alone. */
#ifndef RUNTIME_LOADER_SYSTEM_H
#define RUNTIME_LOADER_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "runtime/compare.h"

/* From ARCH.S. A failure is a negated errno value. */
long system_call(long number, long a, long b, long c, long d, long e, long f);
/* Starts a process that runs `work` on the stack that ends at `top`, and exits with its result. */
long system_clone(long flags, void *top, int (*work)(void *), void *argument);
/* Enters a program as the kernel does. */
_Noreturn void system_enter(void *stack, uintptr_t entry);

#define SYSTEM(...) SYSTEM_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSTEM_PADDED(name, a, b, c, d, e, f, ...) \
    system_call(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

static inline void *pointer_to(uintptr_t address)
{
    return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

/* Opens a regular file to read. The result is negative if that fails. */
long open_file(const char *path, struct stat *status);
/* A pin is a mapping that keeps a file, and its lock, with no descriptor. Others are not positive.
 */
long pin_file(long file);
void unpin(long pin);
/* Whether eight bytes can be read, or written. The second test overwrites them. */
bool is_readable(uintptr_t address);
bool is_writable(uintptr_t address);
/* Zeroed memory that is never freed. The process ends if there is none. */
void *allocate(size_t size);

/* Prints "postsan: warning: NAME: WHAT" on standard error. */
void warn_about(const char *name, const char *what);
/* The same as an error, which ends the process. */
_Noreturn void give_up(const char *name, const char *what);

void *memset(void *block, int byte, size_t size);
void *memcpy(void *restrict to, const void *restrict from, size_t size);

/* The length up to the first `end`, or up to the terminator. */
size_t text_span(const char *text, char end);
/* A terminated copy, from allocate(). */
char *text_copy(const char *text, size_t length);
/* Reads digits for as long as there are any, and moves past them. */
uint64_t text_number(const char **text, unsigned base);

/* Builds a terminated string in a fixed array. */
struct text {
    char *at;
    size_t room, length; /* A length of `room` or more means that it was cut short. */
};
#define TEXT_IN(array) ((struct text){array, sizeof(array), 0})

void text_add_part(struct text *text, const char *part, size_t length);
void text_add(struct text *text, const char *part);
void text_add_hexadecimal(struct text *text, uint64_t number);

#endif
