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

/* Whether write_dynamic_tables() or place_dynamic_section() gives a section a new place. */
static bool is_rewritten(const struct image *image, const struct section *section)
{
    const struct section *symbols = image_section_typed(image, SHT_DYNSYM);
    return image->dynamic.count && symbols &&
           (section == symbols || image_section_index(image, section) == symbols->link ||
            section->type == SHT_HASH || section->type == SHT_GNU_HASH ||
            section->type == SHT_GNU_versym || section->type == SHT_DYNAMIC);
}

/* A note segment spans several sections, which must stay together. */
static bool starts_before(const struct image *image, const struct section *section, uint64_t end)
{
    EACH(const GElf_Phdr, segment, &image->segments)
        if (segment->p_type == PT_NOTE && covers(segment, section) && segment->p_offset < end)
            return true;
    return section->offset < end;
}

/* Where the notes end if they follow the table: those that start before `least`, and those that
 * the table and the earlier notes then cover. */
static uint64_t end_of_notes(const struct image *image, uint64_t table_end, uint64_t least)
{
    uint64_t end = table_end;
    EACH(const uint32_t, id, &image->loaded) {
        const struct section *note = &image->sections.at[*id];
        if (note->type == SHT_NOTE && starts_before(image, note, MAX(end, least)))
            end = align_up(align_up(end, note->align) + note->size, sizeof(uint32_t));
    }
    return end;
}

/* A short first load, as a small library has, may grow into the rest of its page. */
static bool first_load_can_reach(const struct image *image, uint64_t page_size, uint64_t end)
{
    const GElf_Phdr *first = image_segment_typed(image, PT_LOAD);
    if (first->p_offset || end <= first->p_filesz)
        return !first->p_offset;
    EACH(const GElf_Phdr, load, &image->segments)
        if (load->p_type == PT_LOAD && load != first &&
            (load->p_offset < end || load->p_vaddr - first->p_vaddr < page_size))
            return false;
    return end <= FILE_BLOCK && first->p_filesz == first->p_memsz;
}

static bool can_grow_in_place(const struct image *image, uint64_t page_size, uint64_t end)
{
    EACH(const uint32_t, id, &image->loaded) {
        const struct section *section = &image->sections.at[*id];
        if (section->bytes && section->offset < end && !can_be_displaced(image, section) &&
            !is_rewritten(image, section))
            return false;
    }
    return first_load_can_reach(image, page_size, end);
}

static bool can_grow_in_front(const struct image *image, uint64_t lead, uint64_t size)
{
    const GElf_Phdr *first = image_segment_typed(image, PT_LOAD);
    uint64_t old_end = image->header.e_phoff + image->segments.count * sizeof(Elf64_Phdr);
    return image->header.e_type == ET_EXEC && !first->p_offset && first->p_filesz >= old_end &&
           first->p_vaddr - MIN(first->p_vaddr, lead) >= LOWEST_ADDRESS && size <= lead;
}

struct header_plan plan_headers(const struct image *image, uint64_t page_size, size_t new_segments,
                                bool keeps_notes)
{
    uint64_t size = (image->segments.count + new_segments) * sizeof(Elf64_Phdr);
    uint64_t table_end = sizeof(Elf64_Ehdr) + size;
    uint64_t lead = MAX(page_size, image_segment_typed(image, PT_LOAD)->p_align);
    struct header_plan plan = {.offset = sizeof(Elf64_Ehdr), .size = size};

    plan.end = end_of_notes(image, table_end, 0);
    if (!keeps_notes && can_grow_in_place(image, page_size, plan.end))
        return plan;
    /* The lead holds a second table, after the notes. */
    plan.end = align_up(end_of_notes(image, table_end, FILE_BLOCK), sizeof(uint64_t));
    plan.lead = lead;
    if (can_grow_in_front(image, lead, plan.end + size))
        return plan;
    plan.end = table_end;
    if (can_grow_in_front(image, lead, plan.end + size))
        return plan;
    plan.lead = 0;
    if (!keeps_notes && can_grow_in_place(image, page_size, plan.end))
        return plan;
    return (struct header_plan){.size = size + sizeof(Elf64_Phdr)}; /* With the anchor. */
}

static uint64_t file_start(const struct image *image)
{
    const GElf_Phdr *first = image_segment_typed(image, PT_LOAD);
    return first->p_vaddr - first->p_offset;
}

/* qemu, Linux before 5.18 and code that reads __ehdr_start add e_phoff to the address of the file's
 * start. So the table lies as far into the file as into memory. strip closes up the file, and that
 * of binutils 2.40 does not even align a load that starts with the table. So a small load, the
 * anchor, ends where the table starts, and an alignment that exceeds its offset holds it there. */
void reserve_late_table(struct draft *draft)
{
    if (draft->headers.offset)
        return;
    uint64_t start = file_start(draft->image), size = sizeof(uint64_t);
    GElf_Phdr *load = &draft->segments.at[draft->open_segment];
    uint32_t flags = load->p_flags;
    uint64_t offset = align_up(MAX(load->p_offset, load->p_vaddr - start) + size, draft->page_size);
    load->p_flags = PF_R;
    load->p_offset = offset - size;
    load->p_vaddr = load->p_paddr = start + load->p_offset;
    while (load->p_align <= load->p_offset && start % (2 * load->p_align) == 0)
        load->p_align *= 2;
    draft_add(draft, FILLER_SECTION, SHT_PROGBITS, 1, size);

    draft_open_segment(draft, flags);
    /* eu-strip clears what no section covers, and GNU strip cannot lay a section over the table.
     * It ignores one of this type. */
    uint32_t id = draft_add(draft, OWN_SECTION_PREFIX "headers", SHT_SHLIB, sizeof(uint64_t),
                            draft->headers.size);
    draft->headers.offset = draft_section(draft, id)->offset;
}

static void follow_section(struct draft *draft, uint32_t id)
{
    const struct image *image = draft->image;
    const struct section *old = &image->sections.at[id], *moved = draft_section(draft, id);
    for (size_t i = 0; i < image->segments.count; i++) {
        GElf_Phdr *segment = &draft->segments.at[i];
        if (!covers(&image->segments.at[i], old) || segment->p_type == PT_GNU_RELRO ||
            segment->p_type == PT_PHDR)
            continue;
        if (image->segments.at[i].p_vaddr == old->address) {
            segment->p_vaddr = segment->p_paddr = moved->address;
            segment->p_offset = moved->offset;
        }
        segment->p_filesz = segment->p_memsz = moved->address + moved->size - segment->p_vaddr;
    }
}

/* A core file holds only the first page of a mapped file, and finds the build ID there. */
static void put_notes_after_table(struct draft *draft)
{
    const struct image *image = draft->image;
    const struct header_plan *plan = &draft->headers;
    uint64_t end = plan->offset + plan->size;
    if (end >= plan->end)
        return;
    EACH(const uint32_t, id, &image->loaded) {
        const struct section *note = &image->sections.at[*id];
        if (note->type != SHT_NOTE ||
            !starts_before(image, note, MAX(end, plan->lead ? FILE_BLOCK : 0)))
            continue;
        end = align_up(end, note->align);
        /* Offsets count from the input's start until the lead is put before it. */
        draft_move_to(draft, *id, file_start(image) + end - plan->lead, end - plan->lead);
        follow_section(draft, *id);
        end = align_up(end + note->size, sizeof(uint32_t));
    }
}

void displace_sections(struct draft *draft)
{
    const struct image *image = draft->image;
    put_notes_after_table(draft);
    EACH(const uint32_t, id, &image->loaded) {
        const struct section *old = &image->sections.at[*id];
        if (draft->headers.lead || !can_be_displaced(image, old) || is_rebuilt_table(image, old) ||
            draft_section(draft, *id)->address != old->address ||
            !starts_before(image, old, draft->headers.end))
            continue;
        draft_move(draft, *id, NULL);
        follow_section(draft, *id);
    }
}

static void grow_in_place(struct draft *draft)
{
    const struct image *image = draft->image;
    GElf_Phdr *first =
        &draft->segments.at[image_segment_typed(image, PT_LOAD) - image->segments.at];
    first->p_filesz = MAX(first->p_filesz, draft->headers.end);
    first->p_memsz = MAX(first->p_memsz, first->p_filesz);
    for (uint32_t id = 1; id < draft->sections.count; id++) {
        struct output_section *output = &draft->sections.at[id];
        if (!draft_is_in_the_way(draft, id) || !section_is_filler(&output->header))
            continue;
        uint64_t covered = MIN(draft->headers.end - output->header.offset, output->header.size);
        output->header.offset += covered;
        output->header.address += covered;
        output->header.size -= covered;
        output->is_dropped = !output->header.size;
        output->content = NULL;
    }
}

/* The old headers keep their address, where __ehdr_start finds them. */
static void grow_in_front(struct draft *draft)
{
    const struct image *image = draft->image;
    const GElf_Phdr *old = image_segment_typed(image, PT_LOAD);
    uint64_t lead = draft->headers.lead;
    uint64_t old_end = image->header.e_phoff + image->segments.count * sizeof(Elf64_Phdr);
    EACH(struct output_section, output, &draft->sections)
        if (output->header.flags & SHF_ALLOC && output->header.offset)
            output->header.offset += lead;
    EACH(GElf_Phdr, segment, &draft->segments) {
        bool is_first = segment == &draft->segments.at[old - image->segments.at];
        if (is_first) {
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
                                   .address = old->p_vaddr - lead + draft->headers.end,
                                   .offset = draft->headers.end,
                                   .size = lead - draft->headers.end + old_end,
                                   .align = 1};
    PUSH(draft->ctx, &draft->sections, (struct output_section){.header = filler});
}

/* kpack and patchelf move the table to a load of its own. Without the table it would be empty to
 * strip. */
static void cover_old_table(struct draft *draft)
{
    const struct image *image = draft->image;
    EACH(const GElf_Phdr, load, &image->segments) {
        if (load->p_type != PT_LOAD || !load->p_offset || load->p_offset != image->header.e_phoff)
            continue;
        uint64_t size = load->p_filesz;
        EACH(const uint32_t, id, &image->loaded)
            size = MIN(size, image->sections.at[*id].address - load->p_vaddr);
        const struct section filler = {FILLER_SECTION,
                                       SHT_PROGBITS,
                                       .flags = SHF_ALLOC | (load->p_flags & PF_W ? SHF_WRITE : 0),
                                       .address = load->p_vaddr,
                                       .offset = load->p_offset,
                                       .size = size,
                                       .align = 1};
        if (size)
            PUSH(draft->ctx, &draft->sections, (struct output_section){.header = filler});
    }
}

static void describe_table(struct draft *draft)
{
    const struct header_plan *plan = &draft->headers;
    EACH(GElf_Phdr, segment, &draft->segments) {
        if (segment->p_type != PT_PHDR)
            continue;
        segment->p_offset = plan->offset;
        segment->p_vaddr = segment->p_paddr = file_start(draft->image) - plan->lead + plan->offset;
        segment->p_filesz = segment->p_memsz = draft->segments.count * sizeof *segment;
    }
}

void draft_make_room_for_headers(struct draft *draft)
{
    cover_old_table(draft);
    if (draft->headers.lead)
        grow_in_front(draft);
    else
        grow_in_place(draft);
    describe_table(draft);
}

/* Loads must ascend, so the new ones follow the input's last. */
struct buffer draft_program_headers(const struct draft *draft)
{
    struct buffer out = {.ctx = draft->ctx};
    size_t old_count = draft->image->segments.count, split = 0;
    for (size_t i = 0; i < old_count; i++)
        split = draft->segments.at[i].p_type == PT_LOAD ? i + 1 : split;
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
    header.e_phoff = draft->headers.end - draft->headers.lead;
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
    TRY(output_write(output, draft->headers.end, table->bytes, table->size));
    return output_write(output, draft->headers.lead, &header, sizeof header);
}
