#include "rewrite/elf/output_file.h"

#include <inttypes.h>
#include <xxhash.h>

struct draft *draft_new(struct context *ctx, const struct image *image, struct output *output,
                        uint64_t page_size, struct header_plan headers)
{
    struct draft *draft = NEW(ctx, struct draft, 1);
    *draft = (struct draft){.ctx = ctx,
                            .image = image,
                            .output = output,
                            .page_size = page_size,
                            .entry_point = image->header.e_entry};
    EACH(const struct section, section, &image->sections)
        PUSH(ctx, &draft->sections, (struct output_section){.header = *section});
    EACH(const GElf_Phdr, segment, &image->segments)
        PUSH(ctx, &draft->segments, *segment);
    draft->headers = headers;
    return draft;
}

uint8_t *draft_edit_section(struct draft *draft, uint32_t id)
{
    struct output_section *output = &draft->sections.at[id];
    if (!output->content)
        output->header.bytes = output->content =
            file_copy(draft->ctx, draft->image->file, output->header.bytes, output->header.size);
    return output->content;
}

/* The id of the section that holds a range of the input and is still in its place, or 0. */
static uint32_t holder_of(const struct draft *draft, uint64_t address, uint64_t size)
{
    const struct section *section = image_section_at(draft->image, address);
    if (!section || !section->bytes || !range_fits(address - section->address, size, section->size))
        return 0;
    uint32_t id = image_section_index(draft->image, section);
    return draft_section(draft, id)->address == section->address ? id : 0;
}

uint8_t *draft_edit(struct draft *draft, uint64_t address, uint64_t size)
{
    uint32_t id = holder_of(draft, address, size);
    return id ? draft_edit_section(draft, id) + (address - draft_section(draft, id)->address)
              : NULL;
}

const uint8_t *draft_bytes(const struct draft *draft, uint64_t address, uint64_t size)
{
    const struct section *section = draft_section(draft, holder_of(draft, address, size));
    return section->bytes ? section->bytes + (address - section->address) : NULL;
}

void draft_open_segment(struct draft *draft, uint32_t flags)
{
    uint64_t top = image_top(draft->image), offset = image_loaded_size(draft->image);
    if (draft->open_segment) {
        const GElf_Phdr *last = &draft->segments.at[draft->open_segment];
        top = last->p_vaddr + last->p_memsz;
        offset = last->p_offset + last->p_filesz;
    }
    offset = align_up(offset, FILE_BLOCK);
    uint64_t address = align_up(top, draft->page_size) + offset % draft->page_size;
    draft->open_segment = draft->segments.count;
    PUSH(draft->ctx, &draft->segments,
         (GElf_Phdr){PT_LOAD, flags, offset, address, address, 0, 0, draft->page_size});
}

uint64_t draft_next_address(const struct draft *draft, uint64_t align)
{
    const GElf_Phdr *load = &draft->segments.at[draft->open_segment];
    return align_up(load->p_vaddr + load->p_memsz, align);
}

uint64_t draft_start_page(struct draft *draft)
{
    GElf_Phdr *load = &draft->segments.at[draft->open_segment];
    uint64_t page = draft_next_address(draft, draft->page_size);
    if (load->p_memsz) {
        load->p_filesz = load->p_memsz = page - load->p_vaddr;
    } else {
        load->p_offset += page - load->p_vaddr;
        load->p_vaddr = load->p_paddr = page;
    }
    return page;
}

static void place(struct draft *draft, struct section *section)
{
    GElf_Phdr *load = &draft->segments.at[draft->open_segment];
    section->address = draft_next_address(draft, section->align);
    section->offset = load->p_offset + (section->address - load->p_vaddr);
    if (!load->p_memsz) { /* Tools expect a segment to start with its first section. */
        load->p_vaddr = load->p_paddr = section->address;
        load->p_offset = section->offset;
    }
    load->p_memsz = section->address + section->size - load->p_vaddr;
    if (section->type != SHT_NOBITS)
        load->p_filesz = load->p_memsz;
}

static uint32_t add_section(struct draft *draft, struct section section, uint8_t *content)
{
    section.bytes = content ? content : section.bytes;
    PUSH(draft->ctx, &draft->sections, (struct output_section){.header = section});
    LAST(&draft->sections)->content = content;
    return (uint32_t)draft->sections.count - 1;
}

static uint32_t add_loaded(struct draft *draft, struct section section, uint8_t *content)
{
    uint32_t flags = draft->segments.at[draft->open_segment].p_flags;
    section.flags = SHF_ALLOC | (flags & PF_W ? SHF_WRITE : 0);
    place(draft, &section);
    return add_section(draft, section, content);
}

uint32_t draft_add(struct draft *draft, const char *name, uint32_t type, uint64_t align,
                   uint64_t size)
{
    return add_loaded(draft, (struct section){name, type, .size = size, .align = align},
                      type == SHT_NOBITS ? NULL : NEW(draft->ctx, uint8_t, size));
}

uint32_t draft_add_streamed(struct draft *draft, const char *name, uint64_t align, uint64_t size,
                            uint64_t held)
{
    uint32_t id =
        add_loaded(draft, (struct section){name, SHT_PROGBITS, .size = size, .align = align},
                   NEW(draft->ctx, uint8_t, held));
    draft->sections.at[id].streamed = size - held;
    return id;
}

int draft_stream(struct draft *draft, uint32_t id, uint64_t address, const void *bytes,
                 uint64_t size)
{
    const struct section *section = draft_section(draft, id);
    draft->streamed_hash = XXH3_64bits_withSeed(bytes, size, draft->streamed_hash);
    return output_write(draft->output,
                        draft->headers.lead + section->offset + (address - section->address), bytes,
                        size);
}

uint32_t draft_add_buffer(struct draft *draft, const char *name, uint32_t type, uint64_t align,
                          const struct buffer *content)
{
    return add_loaded(draft, (struct section){name, type, .size = content->size, .align = align},
                      content->bytes);
}

void draft_retire(struct draft *draft, uint32_t id)
{
    struct section *section = draft_section(draft, id);
    section->name = FILLER_SECTION;
    section->type = SHT_PROGBITS;
    section->flags &= SHF_ALLOC | SHF_WRITE;
    section->link = section->info = 0;
    section->entry_size = 0;
    section->align = 1;
}

void draft_move(struct draft *draft, uint32_t id, const struct buffer *content)
{
    draft_retire(draft, add_section(draft, *draft_section(draft, id), NULL));
    if (content)
        draft_replace(draft, id, content);
    else
        draft_edit_section(draft, id);
    struct section *section = draft_section(draft, id);
    if (!(draft->segments.at[draft->open_segment].p_flags & PF_W))
        section->flags &= ~(uint64_t)SHF_WRITE;
    place(draft, section);
}

void draft_move_to(struct draft *draft, uint32_t id, uint64_t address, uint64_t offset)
{
    draft_retire(draft, add_section(draft, *draft_section(draft, id), NULL));
    draft_edit_section(draft, id);
    draft_section(draft, id)->address = address;
    draft_section(draft, id)->offset = offset;
}

void draft_describe(struct draft *draft, uint32_t type, uint32_t id, bool always_new)
{
    const struct section *section = draft_section(draft, id);
    GElf_Phdr header = {type,
                        PF_R | (section->flags & SHF_WRITE ? PF_W : 0),
                        section->offset,
                        section->address,
                        section->address,
                        section->size,
                        section->size,
                        section->align};
    const GElf_Phdr *old = always_new ? NULL : image_segment_typed(draft->image, type);
    if (old)
        draft->segments.at[old - draft->image->segments.at] = header;
    else
        PUSH(draft->ctx, &draft->segments, header);
}

uint32_t draft_add_unloaded(struct draft *draft, const char *name, uint32_t type)
{
    return add_section(draft, (struct section){name, type, .align = 1}, NULL);
}

void draft_replace(struct draft *draft, uint32_t id, const struct buffer *content)
{
    struct output_section *output = &draft->sections.at[id];
    output->header.bytes = output->content = content->bytes;
    output->header.size = content->size;
    output->header.flags &= ~(uint64_t)SHF_COMPRESSED;
}

struct buffer draft_copy_section(const struct draft *draft, uint32_t id)
{
    const struct section *section = draft_section(draft, id);
    struct buffer copy = {.ctx = draft->ctx};
    if (section->bytes)
        buffer_append(&copy, section->bytes, section->size);
    return copy;
}

bool draft_is_in_the_way(const struct draft *draft, uint32_t id)
{
    const struct section *section = draft_section(draft, id);
    return section->flags & SHF_ALLOC && section->type != SHT_NOBITS && section->size &&
           !draft->headers.lead && section->offset < draft->headers.end;
}

int out_of_reach(const struct draft *draft, uint64_t site)
{
    return fail(draft->ctx, ERR_LIMIT,
                "%s: the reference at %#" PRIx64 " cannot reach its new target; keep the largest "
                "data in place with --keep-section",
                draft->image->path, site);
}
