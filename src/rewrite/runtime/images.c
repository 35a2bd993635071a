/* The runtime images that mk/runtime.mk builds. */
#include "rewrite/runtime/choose.h"
#include "support/text.h"

#define IMAGE(arch, backend, ...) {#arch, #backend, (const uint8_t[]){__VA_ARGS__}},

static const struct {
    const char *arch, *backend;
    const uint8_t *bytes;
} images[] = {
#include "runtime/images.inc"
};

const uint8_t *runtime_image(const char *arch, const char *backend)
{
    for (size_t i = 0; i < COUNT_OF(images); i++)
        if (text_equal(images[i].arch, arch) && text_equal(images[i].backend, backend))
            return images[i].bytes;
    return NULL;
}
