/* Parsers for the containers of device images. Private to src/offload; see devices.h. */
#ifndef OFFLOAD_CONTAINERS_H
#define OFFLOAD_CONTAINERS_H

#include "offload/devices.h"

enum {
    MOST_IMAGES = 1 << 20,
};

struct span {
    const uint8_t *bytes;
    uint64_t size;
};

struct unpacker {
    struct context *ctx;
    const struct file *file;
    struct devices *devices;
    struct device_image place; /* What the images of the current container have in common. */
    uint64_t decompressed;     /* So far. */
};

/* Lists the container that starts `span`, and yields how many bytes it takes. */
int container_unpack(struct unpacker *unpacker, struct span span, uint64_t *extent);

/* Lists one image. `id` is an offload bundle's, such as "hipv4-amdgcn-amd-amdhsa--gfx900". */
int container_add_bundled(struct unpacker *unpacker, const char *id, struct span image);

/* Lists an image that has no container, and so only its own header to tell its target. */
int container_add_bare(struct unpacker *unpacker, struct span image);

#endif
