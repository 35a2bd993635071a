/* The GPU images that a binary embeds. */
#ifndef OFFLOAD_DEVICES_H
#define OFFLOAD_DEVICES_H

#include "image/binary.h"
#include "offload/magic.h"
#include "support/tree.h"

enum xnack {
    XNACK_UNKNOWN, /* Also for what is not AMDGPU code. */
    XNACK_UNSUPPORTED,
    XNACK_ANY,
    XNACK_OFF,
    XNACK_ON,
};

/* What an AMDGPU image shows. Handlers can be inlined or stripped and trap mode calls none, so
 * false means unknown. */
struct device_audit {
    enum xnack xnack;
    bool asan, ubsan;
    const char *undefined_handler; /* The first that a linked image calls and lacks, or NULL. */
    size_t undefined_count;
};

struct device_image {
    const char *member;  /* PACKAGE!MEMBER for an image in a package, else NULL. */
    const char *section; /* NULL when the file is itself a container or an image. */
    const char *host;    /* The machine of the slice that holds it; NULL but in a universal file. */
    enum container container;
    uint64_t container_offset; /* In the file. */
    const char *triple;        /* "amdgcn-amd-amdhsa", "nvptx64-nvidia-cuda", or "". */
    const char *target;        /* "gfx90a:xnack+", "sm_90a", "compute_80", or "". */
    const char *kind;          /* "code-object", "bitcode", "cubin", "ptx", "lto-ir", ... */
    const char *compression;   /* "zstd", "zlib", "lz4", or NULL. */
    uint64_t size;             /* Once decompressed. */
    uint64_t hash; /* XXH3-64 of the image; of a compressed fatbin entry, as it is stored. */
    bool is_amdgpu;
    struct device_audit audit;
};
typedef VEC(struct device_image) device_image_vec;

struct devices {
    const char *path;
    device_image_vec images;   /* By section, in the order stored. */
    size_t in_archives;        /* Wrappers whose images kpack moved out of the file. */
    tree_failure_vec failures; /* Members of a package that could not be read. */
};

/* Appends the images of one binary. Their strings live as long as its context. */
int devices_of_binary(const struct binary *binary, struct devices *devices);
/* The same for any file: a binary, a bare container, an AMDGPU code object, or a package. */
int devices_of_file(struct context *ctx, const struct file *file, struct devices *devices);

/* "on", "off", "any", "unsupported" or "unknown". */
const char *xnack_name(enum xnack xnack);

/* Why an image will not work, as a sentence with a remedy, or NULL. */
const char *device_xnack_warning(struct context *ctx, const struct device_image *image);
const char *device_handler_warning(struct context *ctx, const struct device_image *image);

#endif
