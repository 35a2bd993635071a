/* The limits on an ELF file's tables, which docs/limits.md states. They are checked before anything
 * is allocated for a table, so that a sparse or damaged file cannot ask for gigabytes. */
#ifndef IMAGE_ELF_LIMITS_H
#define IMAGE_ELF_LIMITS_H

#include "image/elf/elf_file.h"

/* Needs only the file, since libelf allocates for every section when it opens one. */
int check_header_counts(const struct image *image);
/* Needs the sections. */
int check_table_sizes(const struct image *image);

#endif
