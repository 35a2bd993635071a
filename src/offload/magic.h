/* The containers that device images are shipped in, told apart by their first bytes. */
#ifndef OFFLOAD_MAGIC_H
#define OFFLOAD_MAGIC_H

#include <stdbool.h>
#include <stdint.h>

enum container {
    CONTAINER_NONE,
    CONTAINER_BUNDLE,     /* clang's offload bundle */
    CONTAINER_COMPRESSED, /* The same, compressed as a whole. */
    CONTAINER_FATBIN,     /* NVIDIA's */
    CONTAINER_OFFLOAD_BINARY,
    CONTAINER_OPENMP, /* A bare image that OpenMP's table of images names; it has no magic. */
};

enum {
    CONTAINER_MAGIC_SIZE = 24, /* The longest, a bundle's. */
};

enum container container_of(const uint8_t *bytes, uint64_t size);
const char *container_name(enum container container);

/* A kpack wrapper points to a MessagePack map, which names the archives that hold its images. */
static inline bool starts_kpack_reference(const uint8_t *bytes)
{
    return (bytes[0] & 0xf0) == 0x80 || bytes[0] == 0xde || bytes[0] == 0xdf;
}

#endif
