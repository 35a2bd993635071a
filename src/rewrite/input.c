#include "rewrite/input.h"

#include "image/elf/debug_file.h"
#include "image/elf/needed.h"
#include "image/elf/stand_in.h"
#include "records/note.h"
#include "support/text.h"

static int refuse(const struct input *input, const char *why)
{
    return fail(input->ctx, ERR_UNSUPPORTED, "%s: %s", input->image->path, why);
}

static bool has_flag(const struct image *image, int64_t tag, uint64_t flag)
{
    const GElf_Dyn *entry = image_dynamic(image, tag);
    return entry && entry->d_un.d_val & flag;
}

static int check_kind(struct input *input)
{
    const struct image *image = input->image;
    const GElf_Ehdr *header = &image->header;
    input->arch = arch_find(header->e_machine);
    if (!input->arch || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_ident[EI_DATA] != ELFDATA2LSB)
        return refuse(input, "built for an architecture that postsan does not handle; it takes "
                             "64-bit little-endian x86-64 and AArch64 files");
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
        return refuse(input, "not an executable or shared library; link it first");
    const struct note *note;
    TRY(note_read(image, &note));
    if (note)
        return refuse(input, "already rewritten by postsan; start from the original file");
    if (image_section_named(image, ".gopclntab") || image_section_named(image, ".go.buildinfo") ||
        image_section_named(image, ".note.go.buildid"))
        return refuse(input, "a Go program, whose runtime maps its own code and data by address; "
                             "use 'go build -asan'");
    const GElf_Dyn *soname = image_dynamic(image, DT_SONAME);
    const char *name = soname ? image_dynamic_string(image, soname->d_un.d_val) : NULL;
    if (name && is_foundation_library(name))
        return refuse(input, "the loader, the C library or a sanitizer's runtime, on which checks "
                             "depend; rewrite the files that use it");
    if (image_dynamic(image, DT_TEXTREL) || has_flag(image, DT_FLAGS, DF_TEXTREL))
        return refuse(input, "the loader relocates its code; compile with -fPIC");
    return 0;
}

static bool is_mapped(const struct image *image, const struct section *section)
{
    EACH(const GElf_Phdr, load, &image->segments) {
        uint64_t offset = section->address - load->p_vaddr;
        if (load->p_type == PT_LOAD &&
            (section->bytes ? range_fits(offset, section->size, load->p_filesz) &&
                                  section->offset == load->p_offset + offset
                            : range_fits(offset, section->size, load->p_memsz)))
            return true;
    }
    return false;
}

/* The rewrite works from sections, and the loader from segments: the two must agree. */
static int check_structure(const struct input *input)
{
    const struct image *image = input->image;
    if (!image->loaded.count || !image->section_names)
        return refuse(input, "no section headers; use a copy from before sstrip or a packer");
    if (image->header.e_phentsize != sizeof(Elf64_Phdr) || image->segments.count > PN_XNUM / 2 ||
        image->header.e_shentsize != sizeof(Elf64_Shdr) ||
        image->sections.at[image->section_names].flags & SHF_ALLOC)
        return image_damaged(image, "the header tables are malformed");
    EACH(const GElf_Phdr, load, &image->segments)
        if (load->p_type == PT_LOAD && load->p_filesz &&
            !range_fits(load->p_offset, load->p_filesz, image->file->size))
            return image_damaged(image, "a segment is truncated");
    if (image_is_debug_file(image))
        return refuse(input, "a debug file, with no code; name the program itself");
    uint64_t end = 0;
    EACH(const uint32_t, index, &image->loaded) {
        const struct section *section = &image->sections.at[*index];
        if (section->address < end || !is_mapped(image, section) ||
            section->align > input->arch->reach / 4)
            return image_damaged(image, "a section lies outside its segment or over another");
        end = section->address + section->size;
    }
    if (image_top(image) > input->arch->reach - input->arch->reach / 16)
        return fail(input->ctx, ERR_LIMIT,
                    "%s: its segments end at %s, too high for its code to reach new ones; split "
                    "it, or link it at a lower address",
                    input->image->path, text_size(input->ctx, image_top(image)));
    return 0;
}

/* patchelf leaves symbols outside their sections, but none can reach to where new segments go. */
static int check_symbols(const struct input *input, const symbol_vec *symbols)
{
    const struct image *image = input->image;
    uint64_t top = align_up(image_top(image), input->arch->page_size);
    EACH(const struct symbol, symbol, symbols)
        if (symbol_occupies_memory(image, symbol) && !range_fits(symbol->value, symbol->size, top))
            return image_damaged(image, context_format(image->ctx,
                                                       "the symbol '%s' runs past the last segment",
                                                       symbol->name));
    return 0;
}

static bool has_static_relocs(const struct image *image)
{
    EACH(const struct section, table, &image->sections) {
        const struct section *target = static_relocs_target(image, table);
        if (target && target->flags & SHF_EXECINSTR)
            return !image_has_unreadable_relocs(image);
    }
    return false;
}

/* The rewrite replaces a symbol table's strings, so they must be nothing else. */
static bool has_own_strings(const struct image *image, const struct section *symbols)
{
    return !symbols || image->sections.at[symbols->link].type == SHT_STRTAB;
}

static int classify(struct input *input)
{
    const struct image *image = input->image;
    bool has_loader = image_segment_typed(image, PT_INTERP) != NULL;
    input->is_non_pie = image->header.e_type == ET_EXEC;
    /* A few libraries can also be run, and name a loader. */
    input->is_library = !input->is_non_pie && !has_flag(image, DT_FLAGS_1, DF_1_PIE) &&
                        (!has_loader || image_dynamic(image, DT_SONAME));
    input->is_static = !input->is_library && !has_loader;
    input->libc = image_libc(image);
    input->guesses_addresses =
        (input->is_non_pie || input->arch->split) && !has_static_relocs(image);
    /* gold 1.16 leaves out the offset of an input section that it may append stubs to. */
    if (input->arch->gold_misplaces_relocs && has_static_relocs(image) &&
        image_section_named(image, ".note.gnu.gold-version"))
        return refuse(input, "gold emits misplaced relocations for this architecture; link with "
                             "GNU ld, lld or mold");
    const struct section *symbols = image_section_typed(image, SHT_DYNSYM);
    const struct section *dynamic = image_section_typed(image, SHT_DYNAMIC);
    if ((!input->is_static || dynamic) &&
        (!image->dynamic.count || !dynamic || !symbols || !image->dynamic_symbols.count ||
         !(dynamic->flags & SHF_ALLOC) ||
         !(symbols->flags & image->sections.at[symbols->link].flags & SHF_ALLOC)))
        return image_damaged(image, "the dynamic tables are missing");
    if (!has_own_strings(image, symbols) ||
        !has_own_strings(image, image_section_typed(image, SHT_SYMTAB)))
        return image_damaged(image, "a symbol table's names are not in a string table");
    EACH(const uint32_t, index, &image->loaded)
        if (section_is_packed_relocs(&image->sections.at[*index]))
            return refuse(input, "its dynamic relocations are in a form that postsan does not "
                                 "read; link without --pack-dyn-relocs=android");
    if (image_dynamic(image, DT_REL))
        return refuse(input, "its relocations have no addends; link without -z rel");
    return 0;
}

int read_input(struct context *ctx, const char *path, const char *debug_file,
               const struct link_evidence *link, struct input *input)
{
    struct image *image;
    TRY(image_open(ctx, path, &image));
    *input = (struct input){.ctx = ctx, .image = image, .link = link};
    TRY(check_kind(input));
    TRY(check_structure(input));
    TRY(image_read_symbols(image));
    TRY(image_attach_debug_file(image, debug_file));
    image_stand_in_symbols(image);
    TRY(check_symbols(input, &image->symbols));
    TRY(check_symbols(input, &image->dynamic_symbols));
    return classify(input);
}
