#include "image/binary.h"

#include <unistd.h>

#include "image/pe_macho.h"

enum binary_format binary_format_of(const struct file *file)
{
    return image_is_elf(file) ? BINARY_ELF : pe_macho_format_of(file);
}

const char *binary_format_name(enum binary_format format)
{
    static const char *const names[] = {"none", "ELF", "PE", "Mach-O"};
    return names[format];
}

static int by_region_address(const void *left, const void *right, void *argument)
{
    const struct region *regions = argument;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return regions[a].address == regions[b].address ? ORDER(a, b)
                                                    : ORDER(regions[a].address, regions[b].address);
}

static void index_sections(struct binary *binary)
{
    for (uint32_t i = 0; i < binary->sections.count; i++)
        if (binary->sections.at[i].loaded && binary->sections.at[i].size)
            PUSH(binary->ctx, &binary->by_address, i);
    if (binary->by_address.count)
        qsort_r(binary->by_address.at, binary->by_address.count, sizeof(uint32_t),
                by_region_address, binary->sections.at);
}

struct number_name {
    uint32_t number;
    const char *name;
};

static const char *name_of(struct context *ctx, uint32_t number, const struct number_name *names)
{
    for (; names->name; names++)
        if (names->number == number)
            return names->name;
    return context_format(ctx, "0x%x", number);
}

static const struct number_name machines[] = {
    {EM_X86_64, "x86-64"}, {EM_AARCH64, "aarch64"}, {EM_386, "x86"},   {EM_ARM, "arm"},
    {EM_PPC64, "ppc64"},   {EM_RISCV, "riscv"},     {EM_S390, "s390"}, {EM_MIPS, "mips"},
    {EM_AMDGPU, "amdgpu"}, {EM_CUDA, "cuda"},       {EM_BPF, "bpf"},   {0, NULL},
};

static const struct number_name segment_types[] = {
    {PT_NULL, "NULL"},
    {PT_LOAD, "LOAD"},
    {PT_DYNAMIC, "DYNAMIC"},
    {PT_INTERP, "INTERP"},
    {PT_NOTE, "NOTE"},
    {PT_PHDR, "PHDR"},
    {PT_TLS, "TLS"},
    {PT_GNU_EH_FRAME, "GNU_EH_FRAME"},
    {PT_GNU_STACK, "GNU_STACK"},
    {PT_GNU_RELRO, "GNU_RELRO"},
    {PT_GNU_PROPERTY, "GNU_PROPERTY"},
    {0, NULL},
};

static struct region elf_section(const struct image *image, const struct section *section)
{
    return (struct region){
        .name = section->name,
        .address = section->address,
        .size = section->size,
        .offset = section->offset,
        .file_size = section->bytes ? section->size : 0,
        .align = section->align,
        .access = (section->flags & SHF_ALLOC ? PF_R : 0U) |
                  (section->flags & SHF_WRITE ? PF_W : 0U) |
                  (section->flags & SHF_EXECINSTR ? PF_X : 0U),
        .index = image_section_index(image, section),
        .loaded = section_occupies_memory(section),
    };
}

static struct region elf_segment(const struct image *image, const GElf_Phdr *segment)
{
    /* A separate debug file keeps program headers for bytes that it no longer has. */
    bool in_file = range_fits(segment->p_offset, segment->p_filesz, image->file->size);
    return (struct region){
        .name = name_of(image->ctx, segment->p_type, segment_types),
        .address = segment->p_vaddr,
        .size = MAX(segment->p_memsz, in_file ? segment->p_filesz : 0),
        .offset = segment->p_offset,
        .file_size = in_file ? segment->p_filesz : 0,
        .align = MAX(segment->p_align, 1),
        .access = segment->p_flags & (PF_R | PF_W | PF_X),
        .index = (uint32_t)(segment - image->segments.at),
        .loaded = segment->p_type == PT_LOAD,
    };
}

struct binary *binary_of_image(struct image *image)
{
    struct context *ctx = image->ctx;
    struct binary *binary = NEW(ctx, struct binary, 1);
    *binary = (struct binary){
        .ctx = ctx,
        .file = image->file,
        .format = BINARY_ELF,
        .machine = name_of(ctx, image->header.e_machine, machines),
        .size = image->file->size,
        .linked = image->header.e_type != ET_REL,
        .big_endian = image->header.e_ident[EI_DATA] == ELFDATA2MSB,
        .pointer_size = image->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4,
        .elf = image,
        .elf_machine = image->header.e_machine,
    };
    for (size_t i = 1; i < image->sections.count; i++)
        PUSH(ctx, &binary->sections, elf_section(image, &image->sections.at[i]));
    EACH(const GElf_Phdr, segment, &image->segments)
        PUSH(ctx, &binary->segments, elf_segment(image, segment));
    index_sections(binary);
    return binary;
}

int binaries_read(struct context *ctx, const struct file *file, binary_vec *binaries)
{
    enum binary_format format = binary_format_of(file);
    if (format == BINARY_NONE)
        return fail(ctx, ERR_UNSUPPORTED,
                    "%s: not an ELF, PE or Mach-O file; name an executable or a library",
                    file->path);
    if (format == BINARY_ELF) {
        struct image *image;
        TRY(image_read(ctx, file, &image));
        PUSH(ctx, binaries, binary_of_image(image)); /* NOLINT(bugprone-sizeof-expression) */
        return 0;
    }
    size_t first = binaries->count;
    TRY(pe_macho_read(ctx, file, binaries));
    for (size_t i = first; i < binaries->count; i++)
        index_sections(binaries->at[i]);
    return 0;
}

const struct region *binary_section_at(const struct binary *binary, uint64_t address)
{
    size_t low = 0, high = binary->by_address.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const struct region *section = &binary->sections.at[binary->by_address.at[middle]];
        if (region_holds(section, address))
            return section;
        if (address < section->address)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

const uint8_t *binary_bytes_at(const struct binary *binary, uint64_t address, uint64_t size)
{
    const struct region *section = binary_section_at(binary, address);
    if (!section || !range_fits(address - section->address, size, section->file_size))
        return NULL;
    return region_bytes(binary, section) + (address - section->address);
}

uint64_t binary_field(const struct binary *binary, uint64_t offset, size_t width)
{
    return range_fits(offset, width, binary->size)
               ? load_le(binary->file->bytes + binary->offset + offset, width)
               : 0;
}

void region_read(const struct binary *binary, const struct region *region, uint64_t offset,
                 void *to, size_t size)
{
    ssize_t got = 0;
    if (offset < region->file_size)
        got = pread(binary->file->descriptor, to, MIN(size, region->file_size - offset),
                    (off_t)(region->offset + offset));
    got = MAX(got, 0);
    memset((uint8_t *)to + got, 0, size - (size_t)got);
}
