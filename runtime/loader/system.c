#include "runtime/loader/system.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <signal.h>
#include <sys/mman.h>

enum {
    CHUNK_SIZE = 64 * 1024,
    ALIGNMENT = 16,
    EXIT_TROUBLE = 2,
};

long open_file(const char *path, struct stat *status)
{
    long file = SYSTEM(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0 || (!SYSTEM(fstat, file, status) && S_ISREG(status->st_mode)))
        return file;
    SYSTEM(close, file);
    return -EINVAL;
}

long pin_file(long file)
{
    return SYSTEM(mmap, NULL, 1, PROT_READ, MAP_PRIVATE, file);
}

void unpin(long pin)
{
    if (pin > 0)
        SYSTEM(munmap, pin, 1);
}

/* The kernel reads the new mask before it finds that the action is none that it knows. */
bool is_readable(uintptr_t address)
{
    return SYSTEM(rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) == -EINVAL;
}

bool is_writable(uintptr_t address)
{
    return !SYSTEM(rt_sigprocmask, SIG_BLOCK, NULL, address, sizeof(uint64_t));
}

void *allocate(size_t size)
{
    static uintptr_t next, end;
    size += -size % ALIGNMENT;
    if (size > end - next) {
        size_t chunk = size > CHUNK_SIZE ? size : CHUNK_SIZE;
        long start =
            SYSTEM(mmap, NULL, chunk, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
        if (start < 0)
            give_up("run", "out of memory");
        next = (uintptr_t)start;
        end = next + chunk;
    }
    next += size;
    return pointer_to(next - size);
}

static void print(const char *start, const char *name, const char *what)
{
    char bytes[PATH_MAX];
    struct text line = TEXT_IN(bytes);
    text_add(&line, start);
    for (; *name && line.length < sizeof bytes / 2; name++)
        text_add_part(&line, *name >= ' ' && *name <= '~' ? name : "?", 1);
    text_add(&line, ": ");
    text_add(&line, what);
    text_add(&line, "\n");
    SYSTEM(write, 2, bytes, line.length);
}

void warn_about(const char *name, const char *what)
{
    print("postsan: warning: ", name, what);
}

_Noreturn void give_up(const char *name, const char *what)
{
    print("postsan: ", name, what);
    for (;;)
        SYSTEM(exit_group, EXIT_TROUBLE);
}

void *memset(void *block, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile char *)block)[i] = (char)byte;
    return block;
}

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile char *)to)[i] = ((const char *)from)[i];
    return to;
}

size_t text_span(const char *text, char end)
{
    size_t length = 0;
    while (text[length] && text[length] != end)
        length++;
    return length;
}

char *text_copy(const char *text, size_t length)
{
    return memcpy(allocate(length + 1), text, length);
}

uint64_t text_number(const char **text, unsigned base)
{
    for (uint64_t number = 0;; ++*text) {
        unsigned letter = (unsigned char)**text;
        unsigned digit = letter - '0' < 10 ? letter - '0' : (letter | ' ') - 'a' + 10;
        if (digit >= base || (digit < 10 && letter > '9'))
            return number;
        number = number * base + digit;
    }
}

void text_add_part(struct text *text, const char *part, size_t length)
{
    if (text->length + length < text->room) {
        memcpy(text->at + text->length, part, length);
        text->at[text->length + length] = 0;
    }
    text->length += length;
}

void text_add(struct text *text, const char *part)
{
    text_add_part(text, part, text_span(part, 0));
}

void text_add_hexadecimal(struct text *text, uint64_t number)
{
    if (number >> 4)
        text_add_hexadecimal(text, number >> 4);
    text_add_part(text, &"0123456789abcdef"[number & 15], 1);
}
