#include "records/asan.h"

#include "image/fixups.h"
#include "support/bytes.h"
#include "support/text.h"

enum {
    REDZONE_GRAIN = 32,
    LONGEST_STRING = 64 * 1024,
};

/* gcc, and clang without dead stripping, keep an array for each source file in .data. */
static const char *const homes[] = {
    "asan_globals", ".data", ".ldata", ".ASAN", "__DATA,__asan_globals", "__DATA,__data",
};

static const char *string_at(const struct binary *binary, struct pointer pointer)
{
    const struct region *section =
        pointer.kind == POINTER_LOCAL ? binary_section_at(binary, pointer.target) : NULL;
    if (!section || pointer.target - section->address >= section->file_size)
        return NULL;
    uint64_t offset = pointer.target - section->address;
    const char *text = (const char *)region_bytes(binary, section) + offset;
    return memchr(text, 0, MIN(section->file_size - offset, LONGEST_STRING)) ? text : NULL;
}

static bool read_descriptor(const struct pointers *pointers, uint64_t at,
                            struct asan_global *global)
{
    const struct binary *binary = pointers->binary;
    uint64_t word = binary->pointer_size;
    global->size = pointers_field(pointers, at + ASAN_WORD_SIZE * word, word);
    global->padded_size = pointers_field(pointers, at + ASAN_WORD_PADDED_SIZE * word, word);
    /* A repair leaves descriptors with no redzone. */
    bool sized = global->padded_size == global->size ? global->size % 8 == 0
                                                     : global->padded_size > global->size &&
                                                           global->padded_size % REDZONE_GRAIN == 0;
    if (!global->size || !sized ||
        pointers_field(pointers, at + ASAN_WORD_DYNAMIC_INIT * word, word) > 1)
        return false;

    /* gcc's redzone is under two grains, and clang's grows to a quarter of the object. */
    if (global->padded_size - global->size >= global->size / 4 + UINT64_C(2) * REDZONE_GRAIN)
        return false;
    /* A table of pointers can pass for sizes; but sizes are not relocated. */
    if (binary->elf && binary->elf->header.e_type == ET_DYN &&
        pointers_at(pointers, at + ASAN_WORD_SIZE * word).kind == POINTER_LOCAL)
        return false;

    struct pointer start = pointers_at(pointers, at + ASAN_WORD_START * word);
    const struct region *home =
        start.kind == POINTER_LOCAL ? binary_section_at(binary, start.target) : NULL;
    if (!home || start.target % 8 || (binary->elf && home->access & PF_X) ||
        !range_fits(start.target - home->address, global->padded_size, home->size))
        return false;
    global->start = start.target;
    global->descriptor = pointers->section->address + at;
    global->name = string_at(binary, pointers_at(pointers, at + ASAN_WORD_NAME * word));
    global->module = string_at(binary, pointers_at(pointers, at + ASAN_WORD_MODULE * word));
    return global->name && global->module;
}

static int by_start(const void *left, const void *right)
{
    const struct asan_global *a = left, *b = right;
    return a->start == b->start ? ORDER(a->descriptor, b->descriptor) : ORDER(a->start, b->start);
}

int asan_read_globals(const struct binary *binary, asan_global_vec *globals)
{
    uint64_t word = binary->pointer_size, size = ASAN_WORDS * word;
    EACH(const struct region, section, &binary->sections) {
        if (!binary->linked || !section->loaded || !TEXT_AMONG(section->name, homes))
            continue;
        struct pointers pointers;
        TRY(pointers_read(binary, section, &pointers));
        for (uint64_t at = -section->address % word; at + size <= section->file_size; at += word) {
            struct asan_global global;
            if (!read_descriptor(&pointers, at, &global))
                continue;
            PUSH(binary->ctx, globals, global);
            at += size - word;
        }
    }
    SORT(globals, by_start);
    return 0;
}
