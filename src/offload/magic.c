#include "offload/magic.h"

#include "support/bytes.h"

static const struct {
    const char *name, *magic;
} containers[] = {
    [CONTAINER_NONE] = {"none", ""},
    [CONTAINER_BUNDLE] = {"bundle", "__CLANG_OFFLOAD_BUNDLE__"},
    [CONTAINER_COMPRESSED] = {"compressed-bundle", "CCOB"},
    [CONTAINER_FATBIN] = {"fatbin", "\x50\xed\x55\xba"},
    [CONTAINER_OFFLOAD_BINARY] = {"offload-binary", "\x10\xff\x10\xad"},
    [CONTAINER_OPENMP] = {"openmp-image", ""},
};

enum container container_of(const uint8_t *bytes, uint64_t size)
{
    for (unsigned i = 0; i < COUNT_OF(containers); i++) {
        size_t length = strlen(containers[i].magic);
        if (length && size >= length && memcmp(bytes, containers[i].magic, length) == 0)
            return i;
    }
    return CONTAINER_NONE;
}

const char *container_name(enum container container)
{
    return containers[container].name;
}
