/* The table of globals and poisoned ranges in a rewritten file. The embedded runtime reads
 * it at start-up, and so does every later postsan: this layout is a stored format, described in
 * docs/format.md. Entries come first, by address but with the lent ones last, and their strings
 * follow. */
#ifndef RUNTIME_MANIFEST_H
#define RUNTIME_MANIFEST_H

#include <stdbool.h>
#include <stdint.h>

enum entry_kind {
    ENTRY_GLOBAL = 0,   /* A moved global. Inside a group, its redzone is at most its padding. */
    ENTRY_FRONT = 1,    /* A redzone before a global that no other redzone precedes. */
    ENTRY_VACATED = 2,  /* Bytes that moved globals left behind. */
    ENTRY_IN_PLACE = 3, /* A global that did not move. */
    ENTRY_LENT = 4,     /* The same, but it lies in another's redzone. */
};

enum entry_flag {
    ENTRY_INFERRED = 1 << 0,
    ENTRY_GROUPED = 1 << 1,
    ENTRY_READ_ONLY = 1 << 2,
    ENTRY_BOUNDED = 1 << 3,         /* Against addresses that derive from a reference... */
    ENTRY_POINTER_BOUNDED = 1 << 4, /* ...or from a pointer. */
    ENTRY_PROTECTED = 1 << 5,
    ENTRY_IGNORED = 1 << 6,
    ENTRY_LITERAL = 1 << 7, /* A string literal or another constant with no name. */
    ENTRY_JOINED = 1 << 8,  /* The next global is of its group, and the bytes between moved too. */
};

struct manifest_entry {
    uint64_t address;
    uint64_t size;         /* The valid bytes; 0 unless it is a global. */
    uint64_t redzone;      /* The poisoned bytes that follow them. */
    uint64_t origin;       /* A global's address in the input. */
    uint32_t name, source; /* Offsets from the first entry. The source file may be "". */
    uint32_t line;         /* 0 when unknown. */
    uint16_t kind, flags;
};

static inline bool entry_is_global(const struct manifest_entry *entry)
{
    return entry->kind != ENTRY_FRONT && entry->kind != ENTRY_VACATED;
}

#endif
