/* Packages, told apart by their first bytes: archives, and the compression around them. */
#ifndef PACKAGE_KIND_H
#define PACKAGE_KIND_H

#include "support/file.h"

enum package_kind {
    PACKAGE_NONE,
    /* These hold members. A wheel and a .conda file are zip files; a .deb is an ar file. */
    PACKAGE_ZIP,
    PACKAGE_AR,
    PACKAGE_TAR,
    PACKAGE_CPIO,
    PACKAGE_UNIVERSAL, /* A static archive for each of Apple's architectures. */
    /* These wrap one stream. */
    PACKAGE_RPM,
    PACKAGE_GZIP,
    PACKAGE_BZIP2,
    PACKAGE_XZ,
    PACKAGE_ZSTD,
    PACKAGE_LZ4,
};

enum {
    TAR_BLOCK_SIZE = 512,
};

enum package_kind package_kind_of(const struct file *file);

/* Any compressed file counts, a manual page too, since only its content can tell. */
static inline bool file_is_package(const struct file *file)
{
    return package_kind_of(file) != PACKAGE_NONE;
}

/* Where a slice of a PACKAGE_UNIVERSAL file claims to lie. Returns false past the last one. */
bool package_slice(const struct file *file, uint64_t index, uint64_t *offset, uint64_t *size);

#endif
