#include "inspect/describe.h"

#include <xxhash.h>

#include "inspect/describe_exports.h"
#include "inspect/describe_globals.h"
#include "offload/devices.h"
#include "records/note.h"
#include "support/text.h"

enum {
    /* Segments and sections cover a sound file two or three times. Each is hashed, so one that
     * names the same bytes again and again would take for ever. */
    MOST_COVERS = 32,
};

struct describer {
    struct context *ctx;
    struct layout *layout;
    const struct binary *binary;
    uint64_t hashed;
};

static const char *slice_of(const struct binary *binary)
{
    return binary->is_slice ? binary->machine : NULL;
}

static int describe_range(struct describer *describer, const struct region *region, bool in_memory,
                          struct layout_range *range)
{
    struct context *ctx = describer->ctx;
    const struct file *file = describer->binary->file;
    uint64_t offset = region->file_size ? region->offset : 0;
    describer->hashed += region->file_size;
    if (describer->hashed / MOST_COVERS > file->size)
        return fail(ctx, ERR_LIMIT, "%s: its sections and segments cover it more than %d times",
                    file->path, MOST_COVERS);
    if (MAX(region->size, region->align) > LAYOUT_MAX_SIZE)
        return fail(ctx, ERR_LIMIT, "%s: %s has a size or an alignment of 8 PiB or more",
                    file->path, region->name);
    *range = (struct layout_range){
        .name = layout_name(ctx, region->name),
        .slice = slice_of(describer->binary),
        .permissions =
            context_format(ctx, "%c%c%c", region->access & PF_R ? 'r' : '-',
                           region->access & PF_W ? 'w' : '-', region->access & PF_X ? 'x' : '-'),
        .address = region->address,
        .offset = offset,
        .file_size = region->file_size,
        .memory_size = in_memory ? region->size : 0,
        .align = region->align,
        .hash = file_hash(file, offset, region->file_size),
    };
    return 0;
}

static void add_memory(struct layout *layout, uint64_t size)
{
    layout->memory_size = MIN(layout->memory_size + size, LAYOUT_MAX_SIZE);
}

static int describe_ranges(struct describer *describer)
{
    const struct binary *binary = describer->binary;
    struct layout *layout = describer->layout;
    bool mapped_by_segments = binary->linked && binary->segments.count;
    EACH(const struct region, segment, &binary->segments) {
        PUSH(describer->ctx, &layout->segments, (struct layout_range){0});
        TRY(describe_range(describer, segment, true, LAST(&layout->segments)));
        /* Mach-O's __PAGEZERO reserves 4 GiB that nothing may touch. */
        if (mapped_by_segments && segment->loaded && segment->access)
            add_memory(layout, segment->size);
    }
    EACH(const struct region, section, &binary->sections) {
        /* .tbss lies in no load segment, but each thread has a copy. */
        bool per_thread = binary->elf && !section->loaded && section->access & PF_R;
        PUSH(describer->ctx, &layout->sections, (struct layout_section){0});
        struct layout_range *range = &LAST(&layout->sections)->range;
        TRY(describe_range(describer, section, section->loaded || per_thread, range));
        if (!mapped_by_segments || per_thread)
            add_memory(layout, range->memory_size);
    }
    return 0;
}

static int describe_records(const struct describer *describer, const record_spec_vec *specs,
                            struct layout_section *sections)
{
    records_vec all = {0};
    TRY(records_walk(describer->binary, specs, &all));
    EACH(const struct records, found, &all) {
        struct layout_records *records =
            &sections[found->section - describer->binary->sections.at].records;
        *records = (struct layout_records){.kind = record_kind_name(found->kind),
                                           .size = found->size,
                                           .count = found->offsets.count,
                                           .stride = found->stride};
        if (!layout_records_packed(records))
            EACH(const uint64_t, offset, &found->offsets)
                PUSH(describer->ctx, &records->offsets, *offset);
    }
    return 0;
}

/* `slots` are the addresses that dynamic relocations fill. A program at a fixed address has none
 * for its own pointers, so there a word that holds one of its addresses is taken for a pointer. */
static uint64_t hash_without_pointers(const struct binary *binary, const struct region *section,
                                      const address_vec *slots)
{
    uint64_t word = binary->pointer_size, size = section->file_size;
    bool fixed = binary->elf->header.e_type == ET_EXEC;
    uint64_t slot = addresses_next(slots, section->address);
    if (!size || section_holds_images(binary, section) || !(fixed || region_holds(section, slot)))
        return 0;
    struct context *scratch = context_child(binary->ctx);
    uint8_t *bytes = context_copy(scratch, region_bytes(binary, section), size);
    for (; slot != UINT64_MAX && slot - section->address < size;
         slot = addresses_next(slots, slot + 1))
        memset(bytes + (slot - section->address), 0, MIN(word, size - (slot - section->address)));
    const struct pointers words = {.binary = binary, .section = section};
    for (uint64_t at = -section->address % word; fixed && at + word <= size; at += word)
        if (binary_section_at(binary, pointers_field(&words, at, word)))
            memset(bytes + at, 0, word);
    uint64_t hash = XXH3_64bits(bytes, size);
    context_free(scratch);
    return hash;
}

static int describe_kept(const struct binary *binary, struct layout_section *sections)
{
    address_vec slots = {0};
    TRY(image_read_relocs(binary->elf));
    EACH(const struct reloc, reloc, &binary->elf->relocs)
        PUSH(binary->ctx, &slots, reloc->address);
    addresses_sort(&slots);
    for (size_t i = 0; i < binary->sections.count; i++) {
        const struct region *region = &binary->sections.at[i];
        const struct section *section = &binary->elf->sections.at[region->index];
        if (!section_holds_data(section) || text_starts(section->name, OWN_SECTION_PREFIX))
            continue;
        sections[i].keep_reason = section_keep_reason(section);
        if (sections[i].keep_reason)
            sections[i].masked_hash = hash_without_pointers(binary, region, &slots);
    }
    return 0;
}

static int describe_devices(const struct describer *describer)
{
    struct context *ctx = describer->ctx;
    struct devices devices = {0};
    TRY(devices_of_binary(describer->binary, &devices));
    EACH(const struct device_image, image, &devices.images) {
        struct layout_device device = {
            .slice = slice_of(describer->binary),
            .section = layout_name(ctx, image->section),
            .target = layout_name(ctx, *image->target ? image->target : image->triple),
            .kind = layout_name(ctx, image->kind),
            .size = image->size,
            .hash = image->hash,
        };
        PUSH(ctx, &describer->layout->devices, device);
    }
    return 0;
}

static int describe_binary(struct describer *describer, const struct layout_request *request)
{
    const struct binary *binary = describer->binary;
    size_t first = describer->layout->sections.count;
    TRY(describe_ranges(describer));
    TRY(describe_devices(describer));
    if (!binary->sections.count)
        return 0;
    struct layout_section *sections = &describer->layout->sections.at[first];
    TRY(describe_records(describer, &request->records, sections));
    if (binary->elf && binary->linked) {
        TRY(describe_kept(binary, sections));
        TRY(describe_exports(describer->ctx, binary, describer->layout));
    }
    if (binary->elf && request->globals)
        TRY(describe_globals(describer->ctx, binary, describer->layout));
    return 0;
}

int layout_describe(struct context *ctx, struct context *scratch, const struct file *file,
                    const struct layout_request *request, struct layout *layout)
{
    binary_vec binaries = {0};
    struct describer describer = {.ctx = ctx, .layout = layout};
    struct buffer machines = {.ctx = ctx};
    TRY(binaries_read(scratch, file, &binaries));
    for (size_t i = 0; i < binaries.count; i++) {
        struct binary *binary = binaries.at[i];
        binary->machine = layout_name(ctx, binary->machine);
        buffer_printf(&machines, "%s%s", i ? "+" : "", binary->machine);
        describer.binary = binary;
        TRY(describe_binary(&describer, request));
    }
    layout->path = layout_name(ctx, file->path);
    layout->format = binary_format_name(binary_format_of(file));
    layout->architecture = buffer_text(&machines);
    layout->file_size = file->size;
    layout->hash = file_hash(file, 0, file->size);
    return 0;
}

const char *layout_name(struct context *ctx, const char *name)
{
    if (!name)
        return NULL;
    const char *printable = text_printable(ctx, name);
    return printable == name ? context_copy(ctx, name, strlen(name) + 1) : printable;
}
