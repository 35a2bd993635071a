/* PE and Mach-O files, read by LIEF in a sandbox. Private to src/image; see binary.h. */
#ifndef IMAGE_PE_MACHO_H
#define IMAGE_PE_MACHO_H

#include "image/binary.h"

enum binary_format pe_macho_format_of(const struct file *file);
int pe_macho_read(struct context *ctx, const struct file *file, binary_vec *binaries);

#endif
