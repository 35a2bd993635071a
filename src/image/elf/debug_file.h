/* Separate debug files, found as gdb finds them: over a network only with DEBUGINFOD_URLS. */
#ifndef IMAGE_ELF_DEBUG_FILE_H
#define IMAGE_ELF_DEBUG_FILE_H

#include "image/elf/elf_file.h"

/* Gives an image what was stripped from it: symbols, static relocations and debug sections, which
 * follow its own sections. `given` is the debug file, or a directory to search in place of
 * /usr/lib/debug, or NULL. To find none is an error only if `given` is set. Needs the symbols. */
int image_attach_debug_file(struct image *image, const char *given);

#endif
