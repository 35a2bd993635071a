/* The one door to LIEF. Its headers define a `bool` of their own, so this file and lief.c include
 * none of ours. lief_absent.c stands in when the project is built without it. */
#ifndef IMAGE_LIEF_LIEF_H
#define IMAGE_LIEF_LIEF_H

#include <stdint.h>

enum {
    LIEF_MOST_REGIONS = 4096,
};

/* Offsets count from the start of the slice. `flags` are the format's own. */
struct lief_region {
    char name[17];
    uint64_t address, size, offset, file_size, align;
    uint32_t flags;
    uint32_t section_count; /* For a segment: how many of the sections, in order, are its own. */
};

/* LIEF's word, unchecked. A count may exceed what the array holds. */
struct lief_answer {
    uint32_t complete;
    uint32_t machine, is_64_bit, is_object;
    uint64_t base;
    uint64_t fixups_command; /* The offset of LC_DYLD_CHAINED_FIXUPS, or 0. */
    uint32_t section_count, segment_count;
    struct lief_region sections[LIEF_MOST_REGIONS], segments[LIEF_MOST_REGIONS];
};

extern const int lief_is_built_in;

/* These may abort, crash, hang or leak: call them only in a child process. */
void lief_read_pe(const char *path, struct lief_answer *answer);
void lief_read_macho(const char *path, struct lief_answer *answer);

#endif
