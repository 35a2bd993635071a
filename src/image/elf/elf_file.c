/* ELF headers, sections and the dynamic section. */
#include "image/elf/elf_file.h"

#include "image/elf/limits.h"
#include "support/bytes.h"
#include "support/text.h"

int image_damaged(const struct image *image, const char *what)
{
    return fail(image->ctx, ERR_MALFORMED, "%s: damaged ELF file: %s; get an intact copy",
                image->path, what);
}

bool image_is_elf(const struct file *file)
{
    return file->size >= SELFMAG && memcmp(file->bytes, ELFMAG, SELFMAG) == 0;
}

static int read_segments(struct image *image)
{
    size_t count;
    /* libelf trims a table that the file is too short for; that is damage all the same. */
    if (elf_getphdrnum(image->elf, &count) ||
        (image->header.e_phnum != PN_XNUM && count != image->header.e_phnum))
        return image_damaged(image, "the program headers are truncated");
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(image->elf, (int)i, &segment))
            return image_damaged(image, "the program headers are truncated");
        if (segment.p_vaddr + segment.p_memsz < segment.p_vaddr)
            return image_damaged(image, "a segment wraps around the address space");
        PUSH(image->ctx, &image->segments, segment);
    }
    return 0;
}

static int read_section(struct image *image, size_t index)
{
    GElf_Shdr header;
    if (!gelf_getshdr(elf_getscn(image->elf, index), &header))
        return image_damaged(image, "the section headers are truncated");
    struct section section = {
        .name = "",
        .type = header.sh_type,
        .link = header.sh_link,
        .info = header.sh_info,
        .flags = header.sh_flags,
        .address = header.sh_addr,
        .offset = header.sh_offset,
        .size = header.sh_size,
        .align = header.sh_addralign ? header.sh_addralign : 1,
        .entry_size = header.sh_entsize,
        .handle = elf_getscn(image->elf, index),
    };
    if (!index || section.type == SHT_NULL) {
        section = (struct section){.name = "", .align = 1};
    } else if (section.type != SHT_NOBITS) {
        if (section.size && !range_fits(section.offset, section.size, image->file->size))
            return image_damaged(image, "a section is truncated");
        section.bytes = image->file->bytes + (section.size ? section.offset : 0);
    }
    if (section.address + section.size < section.address || section.align & (section.align - 1))
        return image_damaged(image, "a section has an impossible address or alignment");
    PUSH(image->ctx, &image->sections, section);
    return 0;
}

static int by_section_address(const void *left, const void *right, void *argument)
{
    const struct section *sections = argument;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = ORDER(sections[a].address, sections[b].address);
    return order ? order : ORDER(a, b);
}

static int read_sections(struct image *image)
{
    size_t count, names;
    if (elf_getshdrnum(image->elf, &count) || (image->header.e_shoff && !count))
        return image_damaged(image, "the section headers are truncated");
    if (!count)
        return 0;
    if (elf_getshdrstrndx(image->elf, &names) || names >= count)
        return image_damaged(image, "the section names are missing");
    image->section_names = (uint32_t)names;
    for (size_t i = 0; i < count; i++)
        TRY(read_section(image, i));

    for (uint32_t i = 1; i < count; i++) {
        struct section *section = &image->sections.at[i];
        GElf_Shdr header;
        if (names && section->type != SHT_NULL && gelf_getshdr(elf_getscn(image->elf, i), &header))
            section->name = image_string(image, image->section_names, header.sh_name);
        if (!section->name || section->link >= count)
            return image_damaged(image, "a section has a bad name or link");
        if (section->size && section_occupies_memory(section))
            PUSH(image->ctx, &image->loaded, i);
    }
    if (image->loaded.count)
        qsort_r(image->loaded.at, image->loaded.count, sizeof *image->loaded.at, by_section_address,
                image->sections.at);
    return 0;
}

static int read_dynamic(struct image *image)
{
    const struct section *section = image_section_typed(image, SHT_DYNAMIC);
    if (!section)
        return 0;
    Elf_Data *data = elf_getdata(elf_getscn(image->elf, image_section_index(image, section)), NULL);
    if (!data)
        return image_damaged(image, "the dynamic section is unreadable");
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++)
        PUSH(image->ctx, &image->dynamic, entry);
    return 0;
}

static void close_elf(void *elf)
{
    elf_end(elf);
}

int image_read(struct context *ctx, const struct file *file, struct image **result)
{
    if (!image_is_elf(file))
        return fail(ctx, ERR_UNSUPPORTED,
                    "%s: not an ELF file; name a linked executable or shared library", file->path);
    struct image *image = NEW(ctx, struct image, 1);
    *image = (struct image){.ctx = ctx, .file = file, .path = file->path};
    TRY(check_header_counts(image));
    elf_version(EV_CURRENT);
    /* A private writable mapping, because libelf and libdw edit headers when they decompress. */
    image->elf = file->descriptor < 0 ? elf_memory((char *)file->bytes, file->size)
                                      : elf_begin(file->descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    if (image->elf)
        context_defer(ctx, close_elf, image->elf);
    if (!image->elf || !gelf_getehdr(image->elf, &image->header))
        return image_damaged(image, "the header is truncated or invalid");
    TRY(read_sections(image));
    TRY(check_table_sizes(image));
    TRY(read_segments(image));
    TRY(read_dynamic(image));
    *result = image;
    return 0;
}

int image_open(struct context *ctx, const char *path, struct image **image)
{
    const struct file *file;
    TRY(file_open(ctx, path, &file));
    return image_read(ctx, file, image);
}

int image_read_bytes(struct context *ctx, const char *name, const uint8_t *bytes, uint64_t size,
                     struct image **image)
{
    struct file *file = NEW(ctx, struct file, 1);
    *file = (struct file){.path = name, .descriptor = -1, .bytes = bytes, .size = size};
    if (image_is_elf(file))
        file->bytes = context_copy(ctx, bytes, size);
    return image_read(ctx, file, image);
}

const struct section *image_section_named(const struct image *image, const char *name)
{
    EACH(const struct section, section, &image->sections)
        if (text_equal(section->name, name))
            return section;
    return NULL;
}

const struct section *image_section_typed(const struct image *image, uint32_t type)
{
    EACH(const struct section, section, &image->sections)
        if (section->type == type)
            return section;
    return NULL;
}

const struct section *image_section_at(const struct image *image, uint64_t address)
{
    size_t low = 0, high = image->loaded.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct section *section = &image->sections.at[image->loaded.at[middle]];
        if (address < section->address)
            high = middle;
        else if (address - section->address >= section->size)
            low = middle + 1;
        else
            return section;
    }
    return NULL;
}

const GElf_Phdr *image_segment_typed(const struct image *image, uint32_t type)
{
    EACH(const GElf_Phdr, segment, &image->segments)
        if (segment->p_type == type)
            return segment;
    return NULL;
}

const GElf_Dyn *image_dynamic(const struct image *image, int64_t tag)
{
    EACH(const GElf_Dyn, entry, &image->dynamic)
        if (entry->d_tag == tag)
            return entry;
    return NULL;
}

const char *image_string(const struct image *image, uint32_t index, uint64_t offset)
{
    if (index >= image->sections.count)
        return NULL;
    const struct section *table = &image->sections.at[index];
    if (!table->bytes || offset >= table->size)
        return NULL;
    /* The first test spares the scan in every table but one that patchelf has padded. */
    bool ends = !table->bytes[table->size - 1] ||
                memchr(table->bytes + offset, 0, table->size - offset) != NULL;
    return ends ? (const char *)table->bytes + offset : NULL;
}

const char *image_dynamic_string(const struct image *image, uint64_t offset)
{
    const struct section *dynamic = image_section_typed(image, SHT_DYNAMIC);
    return dynamic ? image_string(image, dynamic->link, offset) : NULL;
}

const uint8_t *image_bytes_at(const struct image *image, uint64_t address, uint64_t size)
{
    const struct section *section = image_section_at(image, address);
    if (!section || !section->bytes || !range_fits(address - section->address, size, section->size))
        return NULL;
    return section->bytes + (address - section->address);
}

uint64_t image_top(const struct image *image)
{
    uint64_t top = 0;
    EACH(const GElf_Phdr, segment, &image->segments)
        if (segment->p_type == PT_LOAD)
            top = MAX(top, segment->p_vaddr + segment->p_memsz);
    return top;
}

uint64_t image_memory(const struct image *image)
{
    uint64_t size = 0;
    EACH(const GElf_Phdr, segment, &image->segments)
        size += segment->p_type == PT_LOAD ? segment->p_memsz : 0;
    return size;
}

uint64_t image_loaded_size(const struct image *image)
{
    uint64_t size = 0;
    EACH(const GElf_Phdr, segment, &image->segments)
        if (segment->p_type == PT_LOAD && segment->p_filesz)
            size = MAX(size, segment->p_offset + segment->p_filesz);
    return size;
}

bool section_is_padding(const struct section *section, uint64_t start, uint64_t end)
{
    /* GNU ld rounds the end of .bss up to a word, whatever the section's alignment. */
    if (section->type == SHT_NOBITS && end == section->address + section->size &&
        end == align_up(start, sizeof(uint64_t)))
        return true;
    if (start < end && end - start >= MIN(section->align, end & -end))
        return false;
    for (uint64_t at = start; section->bytes && at < end; at++)
        if (section->bytes[at - section->address])
            return false;
    return true;
}

bool image_is_debug_file(const struct image *image)
{
    EACH(const uint32_t, index, &image->loaded)
        if (image->sections.at[*index].flags & SHF_EXECINSTR && !image->sections.at[*index].bytes)
            return true;
    return false;
}

const char *image_needed(const struct image *image, const char *part)
{
    EACH(const GElf_Dyn, entry, &image->dynamic) {
        const char *name =
            entry->d_tag == DT_NEEDED ? image_dynamic_string(image, entry->d_un.d_val) : NULL;
        if (name && strstr(name, part))
            return name;
    }
    return NULL;
}

/* musl's own name is libc.so, and Alpine's for it libc.musl-ARCH.so.1. */
enum libc image_libc(const struct image *image)
{
    EACH(const GElf_Dyn, entry, &image->dynamic) {
        const char *name =
            entry->d_tag == DT_NEEDED ? image_dynamic_string(image, entry->d_un.d_val) : NULL;
        if (name && text_equal(name, "libc.so.6"))
            return LIBC_GNU;
        if (name && (text_equal(name, "libc.so") || text_starts(name, "libc.musl-")))
            return LIBC_MUSL;
    }
    const struct section *loader = image_section_named(image, ".interp");
    if (loader && loader->bytes)
        return memmem(loader->bytes, loader->size, "ld-musl-", strlen("ld-musl-")) ? LIBC_MUSL
                                                                                   : LIBC_UNKNOWN;
    return symbols_find(&image->symbols, "__libc_start_init") ? LIBC_MUSL : LIBC_UNKNOWN;
}

bool section_is_debug(const struct section *section)
{
    return section->bytes && !(section->flags & SHF_ALLOC) && section->type == SHT_PROGBITS &&
           (text_starts(section->name, ".debug_") || text_starts(section->name, ".zdebug_") ||
            text_equal(section->name, ".gnu_debugaltlink"));
}

bool image_has_debug_info(const struct image *image)
{
    EACH(const struct section, section, &image->sections)
        if (section_is_debug(section) && text_ends(section->name, "debug_info"))
            return true;
    return false;
}
