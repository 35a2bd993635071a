/* The source files that globals and functions come from. */
#ifndef ANALYZE_SOURCES_H
#define ANALYZE_SOURCES_H

#include "analyze/program.h"

/* A member is NULL when unknown. Without DWARF only statics have a source: a bare file name. */
struct source {
    const char *file;   /* Holds the definition. */
    const char *unit;   /* Was given to the compiler. */
    const char *folder; /* Where the compiler ran. */
};

struct sources {
    struct source *of_object, *of_function;
    bool has_dwarf;
};

struct sources sources_find(struct context *ctx, const struct program *program);

#endif
