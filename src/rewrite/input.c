#include "rewrite/input.h"

#include "image/elf/debug_file.h"
#include "records/note.h"
#include "support/text.h"

static int refuse(const struct program *program, const char *why)
{
    return fail(program->ctx, ERR_UNSUPPORTED, "%s: %s", program->image->path, why);
}

static bool has_flag(const struct image *image, int64_t tag, uint64_t flag)
{
    const GElf_Dyn *entry = image_dynamic(image, tag);
    return entry && entry->d_un.d_val & flag;
}

static int check_kind(struct program *program)
{
    const struct image *image = program->image;
    const GElf_Ehdr *header = &image->header;
    program->arch = arch_find(header->e_machine);
    if (!program->arch || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_ident[EI_DATA] != ELFDATA2LSB)
        return refuse(program, "built for an architecture that postsan does not handle; it takes "
                               "64-bit little-endian x86-64 and AArch64 files");
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
        return refuse(program, "not an executable or shared library; link it first");
    const struct note *note;
    TRY(note_read(image, &note));
    if (note)
        return refuse(program, "already rewritten by postsan; start from the original file");
    if (image_section_named(image, ".gopclntab") || image_section_named(image, ".go.buildinfo") ||
        image_section_named(image, ".note.go.buildid"))
        return refuse(program, "a Go program, whose runtime maps its own code and data by address; "
                               "use 'go build -asan'");
    if (image_dynamic(image, DT_TEXTREL) || has_flag(image, DT_FLAGS, DF_TEXTREL))
        return refuse(program, "the loader relocates its code; compile with -fPIC");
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
static int check_structure(const struct program *program)
{
    const struct image *image = program->image;
    if (!image->loaded.count || !image->section_names)
        return refuse(program, "no section headers; use the unstripped file");
    if (image->header.e_phentsize != sizeof(Elf64_Phdr) || image->segments.count > PN_XNUM / 2 ||
        image->header.e_shentsize != sizeof(Elf64_Shdr) ||
        image->sections.at[image->section_names].flags & SHF_ALLOC)
        return image_damaged(image, "the header tables are malformed");
    EACH(const GElf_Phdr, load, &image->segments)
        if (load->p_type == PT_LOAD && load->p_filesz &&
            !range_fits(load->p_offset, load->p_filesz, image->file->size))
            return image_damaged(image, "a segment is truncated");
    if (image_is_debug_file(image))
        return refuse(program, "a debug file, with no code; name the program itself");
    uint64_t end = 0;
    EACH(const uint32_t, index, &image->loaded) {
        const struct section *section = &image->sections.at[*index];
        if (section->address < end || !is_mapped(image, section) ||
            section->align > program->arch->reach / 4)
            return image_damaged(image, "a section lies outside its segment or over another");
        end = section->address + section->size;
    }
    if (image_top(image) > program->arch->reach - program->arch->reach / 16)
        return fail(program->ctx, ERR_LIMIT,
                    "%s: spans %s of memory, so its code could not reach new segments",
                    program->image->path, text_size(program->ctx, image_top(image)));
    return 0;
}

/* patchelf leaves symbols outside their sections, but none can reach to where new segments go. */
static int check_symbols(const struct program *program, const symbol_vec *symbols)
{
    const struct image *image = program->image;
    uint64_t top = align_up(image_top(image), program->arch->page_size);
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
            return true;
    }
    return false;
}

/* The rewrite replaces a symbol table's strings, so they must be nothing else. */
static bool has_own_strings(const struct image *image, const struct section *symbols)
{
    return !symbols || image->sections.at[symbols->link].type == SHT_STRTAB;
}

static int classify(struct program *program)
{
    const struct image *image = program->image;
    bool has_loader = image_segment_typed(image, PT_INTERP) != NULL;
    program->is_non_pie = image->header.e_type == ET_EXEC;
    /* A few libraries can also be run, and name a loader. */
    program->is_library = !program->is_non_pie && !has_flag(image, DT_FLAGS_1, DF_1_PIE) &&
                          (!has_loader || image_dynamic(image, DT_SONAME));
    program->is_static = !program->is_library && !has_loader;
    if (!image->symbols.count)
        return refuse(program, "no symbol table; use the unstripped file, or --debug-file");
    if (program->arch->split && !has_static_relocs(image))
        return refuse(program, "its addresses are split over instructions that only the linker can "
                               "pair; link with -Wl,--emit-relocs, or through 'postsan link'");
    /* gold 1.16 leaves out the offset of an input section that it may append stubs to. */
    if (program->arch->gold_misplaces_relocs && has_static_relocs(image) &&
        image_section_named(image, ".note.gnu.gold-version"))
        return refuse(program, "gold emits misplaced relocations for this architecture; link with "
                               "GNU ld, lld or mold");
    if (program->is_non_pie && !has_static_relocs(image))
        return refuse(program, "not position-independent, so its pointers look like integers; "
                               "link with -Wl,--emit-relocs, or with -pie");
    const struct section *symbols = image_section_typed(image, SHT_DYNSYM);
    const struct section *dynamic = image_section_typed(image, SHT_DYNAMIC);
    if ((!program->is_static || dynamic) &&
        (!image->dynamic.count || !dynamic || !symbols || !image->dynamic_symbols.count ||
         !(dynamic->flags & SHF_ALLOC) ||
         !(symbols->flags & image->sections.at[symbols->link].flags & SHF_ALLOC)))
        return image_damaged(image, "the dynamic tables are missing");
    if (!has_own_strings(image, symbols) ||
        !has_own_strings(image, image_section_typed(image, SHT_SYMTAB)))
        return image_damaged(image, "a symbol table's names are not in a string table");
    if (image_dynamic(image, DT_REL))
        return refuse(program, "its relocations have no addends; link without -z rel");
    return 0;
}

int read_input(struct context *ctx, const char *path, const char *debug_file,
               const struct link_evidence *link, struct program *program)
{
    struct image *image;
    TRY(image_open(ctx, path, &image));
    *program = (struct program){.ctx = ctx, .image = image, .link = link};
    TRY(check_kind(program));
    TRY(check_structure(program));
    TRY(image_read_symbols(image));
    TRY(image_attach_debug_file(image, debug_file));
    TRY(check_symbols(program, &image->symbols));
    TRY(check_symbols(program, &image->dynamic_symbols));
    return classify(program);
}
