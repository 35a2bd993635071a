/* Finds the containers in a binary: in the sections made for them, and wherever else a wrapper
 * points. There are often more containers than wrappers, and sometimes fewer. */
#include "offload/devices.h"

#include <inttypes.h>

#include "offload/containers.h"
#include "offload/openmp.h"
#include "package/walk.h"
#include "records/walk.h"
#include "support/bytes.h"
#include "support/text.h"

/* An object file compiled with -fgpu-rdc keeps each image in a section named for its ID. */
static const char bundled_section[] = "__CLANG_OFFLOAD_BUNDLE__";

/* Alignment and ASan's redzones leave zeros between containers. */
static int unpack_all(struct unpacker *unpacker, struct span span)
{
    uint64_t stray = 0;
    for (uint64_t at = 0, extent; at < span.size; at += extent) {
        struct span rest = {span.bytes + at, span.size - at};
        extent = 1;
        if (*rest.bytes && container_of(rest.bytes, rest.size) != CONTAINER_NONE)
            TRY(container_unpack(unpacker, rest, &extent));
        else
            stray += *rest.bytes != 0;
    }
    if (stray)
        context_warn(unpacker->ctx,
                     "%s: %" PRIu64 " byte%s of %s belong to no known container, so the list of "
                     "device images may be incomplete",
                     unpacker->file->path, stray, text_plural(stray),
                     unpacker->place.section ? unpacker->place.section : "the file");
    return 0;
}

static int unpack_section(struct unpacker *unpacker, const struct binary *binary,
                          const struct region *section)
{
    struct span span = {region_bytes(binary, section), section->file_size};
    unpacker->place.section = section->name;
    if (section_holds_images(binary, section))
        return unpack_all(unpacker, span);
    if (!text_starts(section->name, bundled_section) || span.size <= 1)
        return 0;
    unpacker->place.container = CONTAINER_BUNDLE;
    unpacker->place.container_offset = section->offset;
    unpacker->place.compression = NULL;
    return container_add_bundled(unpacker, section->name + strlen(bundled_section), span);
}

static void follow_wrappers(const struct records *records, struct devices *devices,
                            address_vec *targets)
{
    EACH(const uint64_t, at, &records->offsets) {
        struct pointer image = pointers_at(&records->pointers, *at + WRAPPER_IMAGE_AT);
        if (pointers_field(&records->pointers, *at, 4) == WRAPPER_MAGIC_KPACK)
            devices->in_archives++;
        else if (image.kind == POINTER_LOCAL)
            PUSH(records->pointers.binary->ctx, targets, image.target);
    }
}

static int unpack_outliers(struct unpacker *unpacker, const struct binary *binary)
{
    records_vec all = {0};
    address_vec targets = {0};
    TRY(records_walk(binary, NULL, &all));
    EACH(const struct records, records, &all)
        if (records_are_wrappers(records))
            follow_wrappers(records, unpacker->devices, &targets);
    addresses_sort(&targets);
    uint64_t done = 0, extent = 0;
    EACH(const uint64_t, target, &targets) {
        const struct region *home = binary_section_at(binary, *target);
        if (!home || *target < done || section_holds_images(binary, home))
            continue;
        uint64_t offset = MIN(*target - home->address, home->file_size);
        struct span span = {region_bytes(binary, home) + offset, home->file_size - offset};
        if (container_of(span.bytes, span.size) == CONTAINER_NONE)
            continue; /* `verify` reports it. */
        unpacker->place.section = home->name;
        TRY(container_unpack(unpacker, span, &extent));
        done = *target + extent;
    }
    return 0;
}

int devices_of_binary(const struct binary *binary, struct devices *devices)
{
    struct unpacker unpacker = {.ctx = binary->ctx, .file = binary->file, .devices = devices};
    unpacker.place.host = binary->is_slice ? binary->machine : NULL;
    if (binary->elf && binary->elf->header.e_machine == EM_AMDGPU)
        return container_add_bare(&unpacker,
                                  (struct span){binary->file->bytes, binary->file->size});
    EACH(const struct region, section, &binary->sections)
        TRY(unpack_section(&unpacker, binary, section));
    TRY(unpack_outliers(&unpacker, binary));
    return openmp_unpack(&unpacker, binary);
}

static int list_file(struct context *ctx, const struct file *file, struct devices *devices)
{
    if (container_of(file->bytes, file->size) != CONTAINER_NONE)
        return unpack_all(&(struct unpacker){.ctx = ctx, .file = file, .devices = devices},
                          (struct span){file->bytes, file->size});
    binary_vec binaries = {0};
    TRY(binaries_read(ctx, file, &binaries));
    for (size_t i = 0; i < binaries.count; i++)
        TRY(devices_of_binary(binaries.at[i], devices));
    return 0;
}

static bool may_hold_images(const struct file *file)
{
    return container_of(file->bytes, file->size) != CONTAINER_NONE ||
           binary_format_of(file) != BINARY_NONE;
}

struct package_listing {
    struct context *ctx;
    struct devices *devices;
    size_t members;
};

/* A member is closed before the next is read, so the list holds copies. */
static int list_member(void *data, struct context *scratch, const struct file *member)
{
    struct package_listing *listing = data;
    struct context *ctx = listing->ctx;
    struct devices found = {0};
    listing->members++;
    TRY(list_file(scratch, member, &found));
    if (found.images.count > MOST_IMAGES - listing->devices->images.count)
        return fail(ctx, ERR_LIMIT, "%s: takes the package past %d device images; split it",
                    member->path, MOST_IMAGES);
    const char *path = found.images.count ? text_copy(ctx, member->path) : NULL;
    EACH(struct device_image, image, &found.images) {
        image->member = path;
        image->section = text_copy(ctx, image->section);
        image->host = text_copy(ctx, image->host);
        image->triple = text_copy(ctx, image->triple);
        image->target = text_copy(ctx, image->target);
        image->audit.undefined_handler = text_copy(ctx, image->audit.undefined_handler);
        PUSH(ctx, &listing->devices->images, *image);
    }
    listing->devices->in_archives += found.in_archives;
    return 0;
}

int devices_of_file(struct context *ctx, const struct file *file, struct devices *devices)
{
    devices->path = file->path;
    if (may_hold_images(file) || !file_is_package(file))
        return list_file(ctx, file, devices);
    struct package_listing listing = {.ctx = ctx, .devices = devices};
    size_t skipped = 0;
    struct package_visitor visitor = {may_hold_images, list_member, &listing, &devices->failures,
                                      &skipped};
    TRY(package_walk(ctx, file, &visitor));
    if (!listing.members && !devices->failures.count)
        return fail(ctx, ERR_UNSUPPORTED,
                    "%s: no binary and no container of device images found; name a package that "
                    "holds one",
                    file->path);
    return 0;
}
