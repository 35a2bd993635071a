/* Where the dynamic loader would find the libraries that a file needs. */
#ifndef IMAGE_ELF_NEEDED_H
#define IMAGE_ELF_NEEDED_H

#include "image/elf/elf_file.h"

struct needed_library {
    const char *name;
    const struct image *image;  /* NULL if it is not found. */
    const struct image *parent; /* The first file that needs it. */
};
typedef VEC(struct needed_library) needed_vec;

/* Those that it needs directly or through others, in the loader's order. It runs no loader, and so
 * knows nothing of glibc-hwcaps or of what dlopen() loads. */
needed_vec image_needed_libraries(struct context *ctx, const struct image *image);

/* Whether a library's name is that of the dynamic loader, the C library or a sanitizer's runtime,
 * on which checked code itself stands. */
bool is_foundation_library(const char *name);

#endif
