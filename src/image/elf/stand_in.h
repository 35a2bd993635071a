/* A symbol table for a stripped file, made of the names that it has left. */
#ifndef IMAGE_ELF_STAND_IN_H
#define IMAGE_ELF_STAND_IN_H

#include "image/elf/elf_file.h"

/* Gives a file with no symbols a .symtab, and sets `is_stripped`. Needs image_read_symbols(). */
void image_stand_in_symbols(struct image *image);

#endif
