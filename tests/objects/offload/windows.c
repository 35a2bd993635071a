/* Plays the C runtime, ASan and the GPU runtime in a DLL that is linked with no SDK. walk() reads
 * the wrappers as a packaging tool would, and returns their number or a fault. */
#include <stddef.h>
#include <stdint.h>

enum {
    NOT_PACKED = 201,
    NOT_REGISTERED,
    NO_IMAGE,
    BAD_DESCRIPTOR,
    NOT_RELOCATED,
};

struct wrapper {
    uint32_t magic, version;
    const char *image, *extra;
};

struct descriptor {
    const void *start;
    uint64_t size, padded_size, rest[5];
};

struct section {
    char name[8];
    uint32_t size, address, rest[6];
};

typedef void constructor(void);
extern const char __ImageBase[];

static const struct wrapper *registered[200];
static size_t registered_count;

void *__hipRegisterFatBinary(const struct wrapper *wrapper)
{
    registered[registered_count++] = wrapper;
    return registered;
}

#define NOTHING(name) \
    int name(void)    \
    {                 \
        return 0;     \
    }
NOTHING(atexit)
NOTHING(__hipRegisterFunction)
NOTHING(__asan_init)
NOTHING(__asan_version_mismatch_check_v8)

static struct section section_named(const char name[8])
{
    const char *header = __ImageBase + *(const uint32_t *)(__ImageBase + 0x3c);
    const struct section *section = (const void *)(header + 24 + *(const uint16_t *)(header + 20));
    while (*(const uint64_t *)section->name != *(const uint64_t *)name)
        section++;
    return *section;
}

int attach(void *module, uint32_t reason, void *reserved)
{
    (void)module;
    (void)reserved;
    struct section table = section_named(".CRT\0\0\0");
    constructor *const *slots = (const void *)(__ImageBase + table.address);
    for (size_t i = 0; reason == 1 && i < table.size / sizeof *slots; i++)
        if (slots[i])
            slots[i]();
    return 1;
}

static int judge(const struct wrapper *wrapper)
{
    struct section table = section_named(".ASAN\0\0");
    const struct descriptor *descriptors = (const void *)(__ImageBase + table.address);
    size_t registrations = 0, descriptions = 0;
    for (size_t i = 0; i < registered_count; i++)
        registrations += registered[i] == wrapper;
    for (size_t i = 0; i < table.size / sizeof *descriptors; i++)
        descriptions += descriptors[i].start == wrapper && descriptors[i].padded_size == 24;
    if (wrapper->magic != 0x48495046)
        return NOT_PACKED;
    if (registrations != 1)
        return NOT_REGISTERED;
    if (*(const uint64_t *)wrapper->image != *(const uint64_t *)"__CLANG_")
        return NO_IMAGE;
    return descriptions == 1 ? 0 : BAD_DESCRIPTOR;
}

int walk(void)
{
    struct section table = section_named(".hipFatB");
    const struct wrapper *wrappers = (const void *)(__ImageBase + table.address);
    if ((uintptr_t)__ImageBase == 0x140000000)
        return NOT_RELOCATED;
    if (table.size != registered_count * sizeof *wrappers)
        return NOT_PACKED;
    for (size_t i = 0; i < registered_count; i++)
        if (judge(&wrappers[i]))
            return judge(&wrappers[i]);
    return (int)registered_count;
}
