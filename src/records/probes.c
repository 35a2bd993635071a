/* The format is that of SystemTap's <sys/sdt.h>. A descriptor holds the addresses of the probe, of
 * .stapsdt.base and of the semaphore, and then strings. */
#include "records/probes.h"

#define OWNER "stapsdt"

enum {
    NOTE_TYPE = 3,
    DESCRIPTOR_OFFSET = sizeof(Elf64_Nhdr) + sizeof OWNER,
};

static int by_address(const void *left, const void *right)
{
    const struct probe *a = left, *b = right;
    return a->address != b->address ? ORDER(a->address, b->address) : ORDER(a->note, b->note);
}

int probes_read(const struct image *image, probe_vec *probes)
{
    const struct section *section = image_section_named(image, PROBES_SECTION);
    if (!section || !section->bytes)
        return 0;
    for (struct cursor in = {section->bytes, .size = section->size}; in.at < in.size;) {
        uint64_t start = in.at, name_size = cursor_uint(&in, 4), size = cursor_uint(&in, 4);
        uint64_t type = cursor_uint(&in, 4);
        const uint8_t *name = cursor_take(&in, align_up(name_size, 4));
        const uint8_t *descriptor = cursor_take(&in, align_up(size, 4));
        if (in.overrun)
            return image_damaged(image, "a probe's note is truncated");
        if (type == NOTE_TYPE && name_size == sizeof OWNER && size >= 3 * sizeof(uint64_t) &&
            memcmp(name, OWNER, sizeof OWNER) == 0)
            PUSH(image->ctx, probes,
                 (struct probe){load_le(descriptor, 8), load_le(descriptor + 16, 8),
                                section->bytes + start, in.at - start});
    }
    SORT(probes, by_address);
    return 0;
}

void probe_write(struct buffer *out, const struct probe *probe, uint64_t address)
{
    uint8_t *note = buffer_grow(out, probe->note_size);
    memcpy(note, probe->note, probe->note_size);
    store_le(note + DESCRIPTOR_OFFSET, 8, address);
}
