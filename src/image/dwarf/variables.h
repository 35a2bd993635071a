/* Where DWARF says that variables and functions are defined. */
#ifndef IMAGE_DWARF_VARIABLES_H
#define IMAGE_DWARF_VARIABLES_H

#include "image/dwarf/info.h"

/* A string is NULL when it is unknown. */
struct definition {
    const char *file;   /* Holds the definition. */
    const char *unit;   /* Was given to the compiler. */
    const char *folder; /* Where the compiler ran. */
    uint32_t line;
    bool has_line;
};

/* What one entry says. The strings belong to libdw. */
struct definition definition_of(Dwarf_Die *die);

/* A function that is NULL is not called. */
struct definition_visitor {
    /* For each variable at a fixed address. */
    void (*variable)(void *argument, uint64_t address, const struct definition *definition);
    /* For each range of a function's code. */
    void (*function)(void *argument, uint64_t start, const struct definition *definition);
    void *argument;
    /* For each range of an inlined copy. `name` is the linkage name, if DWARF has one. */
    void (*inlined)(void *argument, uint64_t start, uint64_t end, const char *name);
};

/* Returns whether the file has DWARF with any entries. The strings last as long as `ctx`. */
bool visit_definitions(struct context *ctx, const struct image *image,
                       const struct definition_visitor *visitor);

#endif
