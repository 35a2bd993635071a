/* Debug files from the servers that DEBUGINFOD_URLS names. */
#ifndef IMAGE_ELF_DEBUGINFOD_H
#define IMAGE_ELF_DEBUGINFOD_H

#include "image/elf/elf_file.h"

/* The path of the file's debug file in libdebuginfod's cache, or NULL. It asks no server unless the
 * variable is set, and warns of any failure but the servers' having no such file. */
const char *debuginfod_fetch(const struct image *image);

#endif
