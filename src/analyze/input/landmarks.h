/* The symbols with which linkers and start-up files mark places. They name no global. */
#ifndef ANALYZE_INPUT_LANDMARKS_H
#define ANALYZE_INPUT_LANDMARKS_H

#include "image/elf/elf_file.h"

/* Those that analysis asks for one by one. */
enum landmark {
    LANDMARK_GOT,
    LANDMARK_DSO_HANDLE,
    LANDMARK_DATA_START,
    LANDMARK_DATA_START_ALIAS,
    LANDMARK_BSS_START,
    LANDMARK_END,
    LANDMARK_COUNT,
};

struct landmarks {
    const struct symbol *symbols[LANDMARK_COUNT]; /* NULL for one that the file lacks. */
    uint64_t clone_table; /* The end of crtstuff's empty clone table, or 0. */
    address_vec labels;   /* The file's own symbols of no size, such as __stop_*; sorted. */
};

struct landmarks find_landmarks(struct context *ctx, const struct image *image);
const char *landmark_name(enum landmark landmark);

/* Whether a name is one of the edges of the data that every link defines, such as _end. */
bool is_standard_marker(const char *name);
/* Whether it is any marker that says nothing of the bytes after it: a standard one, an edge of the
 * clone table, or a mapping symbol. */
bool is_toolchain_marker(const char *name);
/* Whether the linker files it under the section before it, though it marks what follows. */
bool is_trailing_marker(const char *name);
/* Whether a function is one of crtstuff's two that take the clone table's address. */
bool uses_clone_table(const char *function_name);

#endif
