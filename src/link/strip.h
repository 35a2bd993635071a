/* Doing, after the rewrite, the stripping that the link was asked for. */
#ifndef LINK_STRIP_H
#define LINK_STRIP_H

#include "link/driver.h"

struct late_strip {
    const char *program; /* NULL if there is nothing for strip to do. */
    string_vec options;
    bool drops_section_headers;
};

/* `overrides` gets the options that the link needs for it. */
int strip_plan(const struct driver *driver, string_vec *overrides, struct late_strip *strip);

int strip_run(struct context *ctx, const struct late_strip *strip, const char *path);

#endif
