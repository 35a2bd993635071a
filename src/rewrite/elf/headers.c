#include "rewrite/elf/headers.h"

#include "rewrite/elf/dynamic.h"
#include "rewrite/elf/output_file.h"
#include "support/text.h"

/* The usual vm.mmap_min_addr. */
enum {
    LOWEST_ADDRESS = 0x10000
};

bool section_is_filler(const struct section *section)
{
    return text_equal(section->name, FILLER_SECTION);
}

static bool can_be_displaced(const struct image *image, const struct section *section)
{
    /* With no dynamic section, start-up code finds the relocations by __rela_iplt_start. */
    if (section->type == SHT_RELA && !image->dynamic.count)
        return false;
    return section->type == SHT_NOTE || section->type == SHT_RELA || section->type == SHT_RELR ||
           section->type == SHT_GNU_verdef || section->type == SHT_GNU_verneed ||
           strcmp(section->name, ".interp") == 0;
}

static bool covers(const GElf_Phdr *segment, const struct section *section)
{
    return segment->p_type != PT_LOAD && section->address - segment->p_vaddr < segment->p_memsz;
}

/* A note segment spans several sections, which must stay together. */
static bool is_displaced(const struct draft *draft, const struct section *section)
{
    EACH(const GElf_Phdr, segment, &draft->image->segments)
        if (segment->p_type == PT_NOTE && covers(segment, section) &&
            segment->p_offset < draft->headers_end)
            return true;
    return draft_is_in_the_way(draft, image_section_index(draft->image, section));
}

void displace_sections(struct draft *draft)
{
    const struct image *image = draft->image;
    EACH(const uint32_t, id, &image->loaded) {
        const struct section *old = &image->sections.at[*id];
        if (!can_be_displaced(image, old) || is_rebuilt_table(image, old) ||
            !is_displaced(draft, old))
            continue;
        draft_move(draft, *id, NULL);
        const struct section *moved = draft_section(draft, *id);
        for (size_t i = 0; i < image->segments.count; i++) {
            GElf_Phdr *segment = &draft->segments.at[i];
            if (!covers(&image->segments.at[i], old) || segment->p_type == PT_GNU_RELRO)
                continue;
            if (image->segments.at[i].p_vaddr == old->address) {
                segment->p_vaddr = segment->p_paddr = moved->address;
                segment->p_offset = moved->offset;
            }
            segment->p_filesz = segment->p_memsz = moved->address + moved->size - segment->p_vaddr;
        }
    }
}

static bool can_grow_in_place(const struct draft *draft)
{
    for (uint32_t id = 1; id < draft->sections.count; id++)
        if (draft_is_in_the_way(draft, id) && !section_is_filler(draft_section(draft, id)))
            return false;
    EACH(const GElf_Phdr, load, &draft->image->segments)
        if (load->p_type == PT_LOAD && load->p_offset <= draft->image->header.e_phoff &&
            draft->headers_end <= load->p_offset + load->p_filesz)
            return true;
    return false;
}

static void grow_in_place(struct draft *draft)
{
    for (uint32_t id = 1; id < draft->sections.count; id++) {
        struct output_section *output = &draft->sections.at[id];
        if (!draft_is_in_the_way(draft, id))
            continue;
        uint64_t covered = MIN(draft->headers_end - output->header.offset, output->header.size);
        output->header.offset += covered;
        output->header.address += covered;
        output->header.size -= covered;
        output->is_dropped = !output->header.size;
        output->content = NULL;
    }
}

/* The old headers keep their address, where __ehdr_start finds them. */
static bool grow_in_front(struct draft *draft)
{
    const struct image *image = draft->image;
    const GElf_Phdr *old = image_segment_typed(image, PT_LOAD);
    uint64_t lead = MAX(draft->page_size, old->p_align);
    uint64_t old_end = image->header.e_phoff + image->segments.count * sizeof(Elf64_Phdr);
    if (image->header.e_type != ET_EXEC || old->p_offset || old->p_filesz < old_end ||
        old->p_vaddr - MIN(old->p_vaddr, lead) < LOWEST_ADDRESS || 2 * draft->headers_end > lead)
        return false;
    EACH(struct output_section, output, &draft->sections)
        if (output->header.flags & SHF_ALLOC && output->header.offset)
            output->header.offset += lead;
    EACH(GElf_Phdr, segment, &draft->segments) {
        bool is_first = segment == &draft->segments.at[old - image->segments.at];
        if (is_first || segment->p_type == PT_PHDR) {
            segment->p_vaddr = segment->p_paddr = segment->p_vaddr - lead;
            segment->p_filesz += lead;
            segment->p_memsz += lead;
        } else if (segment->p_offset) {
            segment->p_offset += lead;
        }
    }
    const struct section filler = {FILLER_SECTION,
                                   SHT_PROGBITS,
                                   .flags = SHF_ALLOC,
                                   .address = old->p_vaddr - lead + draft->headers_end,
                                   .offset = draft->headers_end,
                                   .size = lead - draft->headers_end + old_end,
                                   .align = 1};
    PUSH(draft->ctx, &draft->sections, (struct output_section){.header = filler});
    draft->lead = lead;
    return true;
}

int draft_make_room_for_headers(struct draft *draft)
{
    if (can_grow_in_place(draft))
        grow_in_place(draft);
    else if (!grow_in_front(draft))
        return fail(draft->ctx, ERR_UNSUPPORTED,
                    "%s: no room for more program headers; link with the default linker script",
                    draft->image->path);
    return 0;
}

/* Loads must ascend, so the new ones follow the input's last. */
struct buffer draft_program_headers(const struct draft *draft)
{
    struct buffer out = {.ctx = draft->ctx};
    size_t old_count = draft->image->segments.count, split = 0;
    for (size_t i = 0; i < old_count; i++) {
        GElf_Phdr *segment = &draft->segments.at[i];
        split = segment->p_type == PT_LOAD ? i + 1 : split;
        if (segment->p_type == PT_PHDR)
            segment->p_filesz = segment->p_memsz = draft->segments.count * sizeof *segment;
    }
    buffer_append(&out, draft->segments.at, split * sizeof(GElf_Phdr));
    for (size_t i = old_count; i < draft->segments.count; i++)
        if (draft->segments.at[i].p_type == PT_LOAD)
            buffer_append(&out, &draft->segments.at[i], sizeof(GElf_Phdr));
    for (size_t i = split; i < draft->segments.count; i++)
        if (draft->segments.at[i].p_type != PT_LOAD)
            buffer_append(&out, &draft->segments.at[i], sizeof(GElf_Phdr));
    return out;
}

/* A static C library may find its program headers through __ehdr_start, and must see the new code
 * and unwind table there. So the old ELF header is led to a second table, after the first, in which
 * the file starts where it did. */
int draft_lead_old_header(const struct draft *draft, struct buffer *table, struct output *output)
{
    const struct image *image = draft->image;
    uint64_t start = image_segment_typed(image, PT_LOAD)->p_vaddr;
    GElf_Ehdr header = image->header;
    header.e_phoff = draft->headers_end - draft->lead;
    header.e_phnum = (uint16_t)draft->segments.count;
    for (size_t at = 0; at < table->size; at += sizeof(GElf_Phdr)) {
        GElf_Phdr segment;
        memcpy(&segment, table->bytes + at, sizeof segment);
        if (segment.p_type == PT_LOAD && !segment.p_offset)
            segment = *image_segment_typed(image, PT_LOAD);
        else if (segment.p_type == PT_PHDR)
            segment.p_vaddr = segment.p_paddr = start + header.e_phoff;
        memcpy(table->bytes + at, &segment, sizeof segment);
    }
    TRY(output_write(output, draft->headers_end, table->bytes, table->size));
    return output_write(output, draft->lead, &header, sizeof header);
}
