/* What the user asks of a run. It travels through the program's environment as text, since files
 * that the program opens later are rewritten by another process. */
#ifndef RUN_SETTINGS_H
#define RUN_SETTINGS_H

#include "rewrite/base/options.h"

struct run_settings {
    struct rewrite_options rewrite;
    const char *const *only, *const *skip; /* NULL-terminated globs, or NULL. */
    const char *cache, *audit, *helper;    /* Absolute paths. */
    uint64_t cache_limit;                  /* In bytes; 0 for the default. */
    uint32_t format;                       /* Of the helper's reports. */
    bool traces_children, is_verbose;
};

/* Also records the context's thread count, and the variables that the helper needs. */
int run_settings_write(struct context *ctx, const struct run_settings *settings, const char **text);
/* Also reads the ignore lists, and sets the context's thread count. */
int run_settings_read(struct context *ctx, const char *text, struct run_settings *settings);

/* The path as seen from any working directory, with no link resolved. */
const char *absolute_path(struct context *ctx, const char *path);

#endif
