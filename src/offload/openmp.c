/* Up to clang 14 an OpenMP image lies bare among the constants, and only libomptarget's table of
 * __tgt_device_image names it. An entry of that table is four pointers: to the image's start and
 * end, and to the start and end of the offload entries. The last two mark it in a stripped file. */
#include "offload/openmp.h"

#include "image/fixups.h"
#include "records/sections.h"
#include "support/bytes.h"
#include "support/text.h"

struct bare_image {
    uint64_t start, end;
};
typedef VEC(struct bare_image) bare_image_vec;

static const char *const homes[] = {".data.rel.ro", ".data.rel.ro.local", ".rodata", ".data"};

/* Zero unless it points into the file. */
static uint64_t address_at(const struct pointers *pointers, uint64_t offset)
{
    struct pointer pointer = pointers_at(pointers, offset);
    return pointer.kind == POINTER_LOCAL ? pointer.target : 0;
}

static int find_images(const struct binary *binary, const struct region *section,
                       const struct region *entries, bare_image_vec *images)
{
    struct pointers pointers;
    uint64_t word = binary->pointer_size;
    TRY(pointers_read(binary, section, &pointers));
    if (!pointers.relocated.count && binary->elf->header.e_type != ET_EXEC)
        return 0;
    for (uint64_t at = -section->address % word; at + 4 * word <= section->file_size; at += word)
        if (address_at(&pointers, at + 2 * word) == entries->address &&
            address_at(&pointers, at + 3 * word) == entries->address + entries->size)
            PUSH(binary->ctx, images,
                 (struct bare_image){address_at(&pointers, at), address_at(&pointers, at + word)});
    return 0;
}

static int by_start(const void *left, const void *right)
{
    const struct bare_image *a = left, *b = right;
    return a->start == b->start ? ORDER(a->end, b->end) : ORDER(a->start, b->start);
}

/* Later compilers point into .llvm.offloading, whose images are listed already. */
static int add_images(struct unpacker *unpacker, const struct binary *binary,
                      const bare_image_vec *images)
{
    uint64_t done = 1;
    EACH(const struct bare_image, image, images) {
        const struct region *home = binary_section_at(binary, image->start);
        if (!home || image->start < done || image->end <= image->start ||
            image->end - home->address > home->file_size || section_holds_images(binary, home))
            continue;
        uint64_t offset = image->start - home->address, extent;
        struct span span = {region_bytes(binary, home) + offset, image->end - image->start};
        unpacker->place.section = home->name;
        unpacker->place.container = CONTAINER_OPENMP;
        unpacker->place.container_offset = home->offset + offset;
        unpacker->place.compression = NULL;
        TRY(container_of(span.bytes, span.size) == CONTAINER_NONE
                ? container_add_bare(unpacker, span)
                : container_unpack(unpacker, span, &extent));
        done = image->end;
    }
    return 0;
}

int openmp_unpack(struct unpacker *unpacker, const struct binary *binary)
{
    const struct region *entries = NULL;
    EACH(const struct region, section, &binary->sections)
        if (text_equal(section->name, "omp_offloading_entries"))
            entries = section;
    if (!entries || !binary->elf || !binary->linked)
        return 0;
    bare_image_vec images = {0};
    EACH(const struct region, section, &binary->sections)
        if (section->loaded && TEXT_AMONG(section->name, homes))
            TRY(find_images(binary, section, entries, &images));
    SORT(&images, by_start);
    return add_images(unpacker, binary, &images);
}
