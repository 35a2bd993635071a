/* From a draft to an ELF file. strip and objcopy keep only bytes that a section covers, and want
 * sections in the order of their addresses. */
#include <xxhash.h>

#include "rewrite/elf/headers.h"
#include "support/text.h"

struct writer {
    struct draft *draft;
    index_vec order;    /* The ids, by index in the output. */
    uint32_t *index_of; /* By id; 0 for a dropped section. */
};

/* Loaded sections by address, then the others as they were. */
static int by_place(const void *left, const void *right, void *argument)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const struct section *first = draft_section(argument, a), *second = draft_section(argument, b);
    int order = ORDER(b == 0, a == 0);
    order = order ? order : ORDER(second->flags & SHF_ALLOC, first->flags & SHF_ALLOC);
    if (!order && first->flags & SHF_ALLOC)
        order = ORDER(first->address, second->address);
    if (!order && first->flags & SHF_ALLOC)
        order = ORDER(section_occupies_memory(first) && first->size,
                      section_occupies_memory(second) && second->size);
    return order ? order : ORDER(a, b);
}

static void number_sections(struct writer *writer)
{
    struct draft *draft = writer->draft;
    PUSH(draft->ctx, &writer->order, 0); /* The null section. */
    for (uint32_t id = 1; id < draft->sections.count; id++)
        if (!draft->sections.at[id].is_dropped)
            PUSH(draft->ctx, &writer->order, id);
    qsort_r(writer->order.at, writer->order.count, sizeof *writer->order.at, by_place, draft);
    writer->index_of = NEW(draft->ctx, uint32_t, draft->sections.count);
    uint32_t count = 0;
    EACH(const uint32_t, id, &writer->order) {
        struct section *section = draft_section(draft, *id);
        struct section *last = count ? draft_section(draft, writer->order.at[count - 1]) : NULL;
        bool joins = last && section_is_filler(last) && section_is_filler(section) &&
                     last->flags == section->flags &&
                     last->address - last->offset == section->address - section->offset &&
                     !draft_content(draft, *id) &&
                     !draft_content(draft, writer->order.at[count - 1]) &&
                     section->address - (last->address + last->size) < sizeof(uint64_t);
        if (joins)
            last->size = section->address + section->size - last->address;
        else
            writer->order.at[count++] = *id;
        writer->index_of[*id] = count - 1;
    }
    writer->order.count = count;
}

/* The gABI's table for section indices that do not fit a symbol; 0 when none is needed. */
static uint32_t renew_extended_indices(struct draft *draft, uint32_t table, const char *name)
{
    EACH(struct output_section, output, &draft->sections)
        output->is_dropped |=
            output->header.type == SHT_SYMTAB_SHNDX && output->header.link == table;
    if (!table || draft->sections.count + 2 < SHN_LORESERVE)
        return 0;
    uint32_t id = draft_add_unloaded(draft, name, SHT_SYMTAB_SHNDX);
    struct section *section = draft_section(draft, id);
    section->link = table;
    section->align = section->entry_size = sizeof(Elf32_Word);
    return id;
}

static void encode_symbols(const struct writer *writer, const symbol_vec *symbols, uint32_t table,
                           uint32_t extended)
{
    struct draft *draft = writer->draft;
    struct buffer out = {.ctx = draft->ctx}, indices = {.ctx = draft->ctx};
    uint32_t locals = 0;
    if (!table)
        return;
    EACH(const struct symbol, symbol, symbols) {
        uint32_t index = symbol_in_section(symbol) ? writer->index_of[symbol->section] : 0;
        Elf64_Sym raw = {symbol->name_offset, (uint8_t)GELF_ST_INFO(symbol->bind, symbol->type),
                         symbol->other,       (uint16_t)symbol->section,
                         symbol->value,       symbol->size};
        if (symbol_in_section(symbol))
            raw.st_shndx = !index ? SHN_ABS : index < SHN_LORESERVE ? (uint16_t)index : SHN_XINDEX;
        if (symbol->type == STT_SECTION && index)
            raw.st_value = draft_section(draft, writer->order.at[index])->address;
        buffer_append(&out, &raw, sizeof raw);
        if (extended)
            buffer_uint(&indices, sizeof(Elf32_Word), raw.st_shndx == SHN_XINDEX ? index : 0);
        locals += symbol->bind == STB_LOCAL;
    }
    draft_replace(draft, table, &out);
    draft_section(draft, table)->info = locals;
    if (extended)
        draft_replace(draft, extended, &indices);
}

/* Debuggers must not pair the output with the input's debug file. */
static void renew_build_id(struct draft *draft)
{
    const struct section *note = image_section_named(draft->image, ".note.gnu.build-id");
    const size_t header_size = sizeof(Elf64_Nhdr) + sizeof "GNU";
    if (!note || note->type != SHT_NOTE || note->size <= header_size)
        return;
    uint8_t *bytes = draft_edit_section(draft, image_section_index(draft->image, note));
    uint64_t hash = draft->streamed_hash,
             size = MIN(load_le(bytes + 4, 4), note->size - header_size);
    EACH(const struct output_section, output,
         &draft->sections) /* Our own note has the input's hash. */
        if (output->content && output->header.flags & SHF_ALLOC)
            hash =
                XXH3_64bits_withSeed(output->content, output->header.size - output->streamed, hash);
    for (uint64_t at = 0; at < size; at += sizeof hash)
        store_le(bytes + header_size + at, MIN(size - at, sizeof hash),
                 XXH3_64bits_withSeed(&hash, sizeof hash, at));
}

/* Returns the offset of each name, by index. */
static uint32_t *name_sections(const struct writer *writer)
{
    struct draft *draft = writer->draft;
    uint32_t id = draft->image->section_names;
    uint32_t *offsets = NEW(draft->ctx, uint32_t, writer->order.count);
    struct buffer names = draft_copy_section(draft, id); /* Symbols may share the table. */
    for (size_t i = 1; i < writer->order.count; i++)
        offsets[i] = buffer_string(&names, draft_section(draft, writer->order.at[i])->name);
    draft_replace(draft, id, &names);
    return offsets;
}

static int write_contents(const struct writer *writer, uint64_t *end)
{
    struct draft *draft = writer->draft;
    const struct file *file = draft->image->file;
    const GElf_Phdr *last = &draft->segments.at[draft->open_segment];
    *end = last->p_offset + last->p_filesz;
    TRY(output_copy(draft->output, draft->headers.lead, file, 0, image_loaded_size(draft->image)));
    for (size_t i = 1; i < writer->order.count; i++) {
        struct output_section *output = &draft->sections.at[writer->order.at[i]];
        struct section *section = &output->header;
        if (!(section->flags & SHF_ALLOC)) {
            section->offset = align_up(*end, MIN(section->align, draft->page_size));
            *end = section->offset + (section->bytes ? section->size : 0);
        }
        if (!section->bytes || (section->flags & SHF_ALLOC && !output->content))
            continue;
        uint64_t origin = (uintptr_t)section->bytes - (uintptr_t)file->bytes;
        TRY(origin < file->size
                ? output_copy(draft->output, section->offset, file, origin, section->size)
                : output_write(draft->output, section->offset, section->bytes,
                               section->size - output->streamed));
    }
    return 0;
}

/* mold leaves these at 0, which makes strip put the section outside its segment. */
static uint64_t offset_of_zeros(const struct draft *draft, const struct section *section)
{
    EACH(const GElf_Phdr, load, &draft->segments)
        if (!section->offset && load->p_type == PT_LOAD &&
            section->address - load->p_vaddr < load->p_memsz)
            return load->p_offset + (section->address - load->p_vaddr);
    return section->offset;
}

static struct buffer section_headers(const struct writer *writer, const uint32_t *names)
{
    const struct draft *draft = writer->draft;
    struct buffer out = {.ctx = draft->ctx};
    uint32_t names_index = writer->index_of[draft->image->section_names];
    Elf64_Shdr first = {.sh_size = writer->order.count < SHN_LORESERVE ? 0 : writer->order.count,
                        .sh_link = names_index < SHN_LORESERVE ? 0 : names_index};
    buffer_append(&out, &first, sizeof first);
    for (size_t i = 1; i < writer->order.count; i++) {
        const struct section *section = draft_section(draft, writer->order.at[i]);
        bool info_is_id = (section->flags & SHF_INFO_LINK || section->type == SHT_RELA) &&
                          section->info < draft->sections.count;
        Elf64_Shdr header = {
            .sh_name = names[i],
            .sh_type = section->type,
            .sh_flags = section->flags,
            .sh_addr = section->address,
            .sh_offset =
                section->type == SHT_NOBITS ? offset_of_zeros(draft, section) : section->offset,
            .sh_size = section->size,
            .sh_link = writer->index_of[section->link],
            .sh_info = info_is_id ? writer->index_of[section->info] : section->info,
            .sh_addralign = section->align,
            .sh_entsize = section->entry_size,
        };
        buffer_append(&out, &header, sizeof header);
    }
    return out;
}

/* Self-extracting programs find what was appended to them from the end of the file. */
static int keep_payload(const struct draft *draft, uint64_t offset)
{
    const struct image *image = draft->image;
    const struct file *file = image->file;
    size_t count = 0;
    elf_getshdrnum(image->elf, &count);
    uint64_t end =
        MAX(image_loaded_size(image), image->header.e_shoff + count * sizeof(Elf64_Shdr));
    for (size_t i = 1; i < count; i++)
        if (image->sections.at[i].bytes)
            end = MAX(end, image->sections.at[i].offset + image->sections.at[i].size);
    uint64_t size = file->size - MIN(end, file->size);
    if (!size || (size < FILE_BLOCK && !file->bytes[end] &&
                  memcmp(file->bytes + end, file->bytes + end + 1, size - 1) == 0))
        return 0; /* Mere padding. */
    context_warn(image->ctx,
                 "%s: the %s appended to it stay at the end of the file; an offset counted from "
                 "its start no longer finds them",
                 image->path, text_size(image->ctx, size));
    return output_copy(draft->output, offset, file, end, size);
}

int draft_write(struct draft *draft)
{
    struct output *output = draft->output;
    struct writer writer = {.draft = draft};
    draft_make_room_for_headers(draft);
    uint32_t extended = renew_extended_indices(draft, draft->symbol_table, ".symtab_shndx");
    uint32_t extended_dynamic =
        renew_extended_indices(draft, draft->dynamic_symbol_table, ".dynsym_shndx");
    number_sections(&writer);
    encode_symbols(&writer, &draft->symbols, draft->symbol_table, extended);
    encode_symbols(&writer, &draft->dynamic_symbols, draft->dynamic_symbol_table, extended_dynamic);
    renew_build_id(draft);
    const uint32_t *names = name_sections(&writer);
    uint64_t end;
    TRY(write_contents(&writer, &end));

    struct buffer sections = section_headers(&writer, names),
                  segments = draft_program_headers(draft);
    GElf_Ehdr header = draft->image->header;
    uint32_t names_index = writer.index_of[draft->image->section_names];
    header.e_entry = draft->entry_point;
    header.e_phoff = draft->headers.offset;
    header.e_phnum = (uint16_t)draft->segments.count;
    header.e_shoff = align_up(end, sizeof(uint64_t));
    header.e_shnum = writer.order.count < SHN_LORESERVE ? (uint16_t)writer.order.count : 0;
    header.e_shstrndx = names_index < SHN_LORESERVE ? (uint16_t)names_index : SHN_XINDEX;
    TRY(output_write(output, 0, &header, sizeof header));
    TRY(output_write(output, header.e_phoff, segments.bytes, segments.size));
    if (draft->headers.lead)
        TRY(draft_lead_old_header(draft, &segments, output));
    TRY(output_write(output, header.e_shoff, sections.bytes, sections.size));
    return keep_payload(draft, header.e_shoff + sections.size);
}
