#include "rewrite/elf/dynamic.h"

typedef VEC(GElf_Dyn) tag_vec;

/* The values of the tags that the rewrite sets. */
struct linkage {
    uint64_t strings_size;
    uint64_t rela, rela_size, relative_count;
};

static const struct section *dynamic_section(const struct image *image)
{
    return image_section_typed(image, SHT_DYNAMIC);
}

static bool is_plt_relocs(const struct image *image, const struct section *section)
{
    const GElf_Dyn *plt = image_dynamic(image, DT_JMPREL);
    return plt && plt->d_un.d_ptr == section->address;
}

bool is_rebuilt_table(const struct image *image, const struct section *section)
{
    return dynamic_section(image) && section->type == SHT_RELA && !is_plt_relocs(image, section);
}

static void set_tag(struct context *ctx, tag_vec *tags, int64_t tag, uint64_t value)
{
    EACH(GElf_Dyn, entry, tags) {
        if (entry->d_tag == tag) {
            entry->d_un.d_val = value;
            return;
        }
    }
    PUSH(ctx, tags, (GElf_Dyn){tag, {value}});
}

static GElf_Dyn follow_table(const struct draft *draft, GElf_Dyn entry)
{
    int64_t tag = entry.d_tag;
    const struct section *old = image_section_at(draft->image, entry.d_un.d_ptr);
    if (old && (tag == DT_HASH || tag == DT_GNU_HASH || tag == DT_SYMTAB || tag == DT_STRTAB ||
                tag == DT_VERSYM || tag == DT_VERNEED || tag == DT_VERDEF || tag == DT_RELR ||
                tag == DT_JMPREL))
        entry.d_un.d_ptr +=
            draft_section(draft, image_section_index(draft->image, old))->address - old->address;
    return entry;
}

static tag_vec make_tags(const struct draft *draft, const struct program *program,
                         const struct runtime_hooks *hooks, const struct linkage *linkage)
{
    struct context *ctx = draft->ctx;
    tag_vec tags = {0};
    EACH(const struct string_tag, string, hooks->strings) /* ASan's library must come first. */
        if (!string->old)
            PUSH(ctx, &tags, (GElf_Dyn){string->tag, {string->offset}});
    EACH(const GElf_Dyn, entry, &draft->image->dynamic) {
        GElf_Dyn tag = follow_table(draft, *entry);
        EACH(const struct string_tag, string, hooks->strings)
            if (string->old == entry)
                tag.d_un.d_val = string->offset;
        PUSH(ctx, &tags, tag);
    }
    set_tag(ctx, &tags, DT_STRSZ, linkage->strings_size);
    set_tag(ctx, &tags, DT_RELA, linkage->rela);
    set_tag(ctx, &tags, DT_RELASZ, linkage->rela_size);
    set_tag(ctx, &tags, DT_RELAENT, sizeof(Elf64_Rela));
    if (image_dynamic(draft->image, DT_RELACOUNT))
        set_tag(ctx, &tags, DT_RELACOUNT, linkage->relative_count);
    if (program->input->libc == LIBC_MUSL && !program->input->is_static) {
        /* musl ignores DT_PREINIT_ARRAY, and on AArch64 DT_INIT. It unloads nothing. */
        set_tag(ctx, &tags, DT_INIT_ARRAY, hooks->start_array);
        set_tag(ctx, &tags, DT_INIT_ARRAYSZ, sizeof(uint64_t));
    } else if (program->input->is_library) {
        set_tag(ctx, &tags, DT_INIT, hooks->start);
        set_tag(ctx, &tags, DT_FINI, hooks->finish);
    } else if (!program->input->is_static) {
        set_tag(ctx, &tags, DT_PREINIT_ARRAY, hooks->start_array);
        set_tag(ctx, &tags, DT_PREINIT_ARRAYSZ, sizeof(uint64_t));
    }
    PUSH(ctx, &tags, (GElf_Dyn){DT_NULL, {0}});
    return tags;
}

/* GNU ld leaves spare entries, and then the section can stay inside RELRO. */
struct extent place_dynamic_section(struct draft *draft, const struct program *program,
                                    const string_tag_vec *strings)
{
    const struct section *old = dynamic_section(draft->image);
    struct extent sealed = {0, 0};
    if (!old)
        return sealed;
    uint32_t id = image_section_index(draft->image, old);
    const struct runtime_hooks hooks = {.strings = strings};
    uint64_t size =
        make_tags(draft, program, &hooks, &(struct linkage){0}).count * sizeof(Elf64_Dyn);
    if (size <= old->size && !draft_is_in_the_way(draft, id))
        return sealed;
    struct buffer room = {.ctx = draft->ctx};
    buffer_extend(&room, size);
    const GElf_Phdr *relro = image_segment_typed(draft->image, PT_GNU_RELRO);
    bool is_relro = relro && old->address - relro->p_vaddr < relro->p_memsz;
    sealed.start = is_relro ? draft_start_page(draft) : 0;
    draft_move(draft, id, &room);
    sealed.end = is_relro ? draft_start_page(draft) : 0;
    draft_section(draft, id)->flags |= SHF_WRITE;
    draft_describe(draft, PT_DYNAMIC, id, false);

    /* The psABIs keep its address in the first slot of the GOT. */
    const char *const names[] = {".got.plt", ".got"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct section *got = image_section_named(draft->image, names[i]);
        const uint8_t *slot = got ? draft_bytes(draft, got->address, 8) : NULL;
        if (slot && load_le(slot, 8) == old->address)
            store_le(draft_edit(draft, got->address, 8), 8, draft_section(draft, id)->address);
    }
    return sealed;
}

static Elf64_Rela encode(const struct reloc *reloc)
{
    return (Elf64_Rela){reloc->address, GELF_R_INFO(reloc->symbol, reloc->type), reloc->addend};
}

/* Relative ones come first, as DT_RELACOUNT promises. The rest keep their order, in which IFUNC
 * resolvers run last. */
static void write_rela(struct draft *draft, const struct program *program, const reloc_vec *relocs,
                       struct linkage *linkage)
{
    struct buffer out = {.ctx = draft->ctx};
    for (int pass = 0; pass < 3; pass++) {
        EACH(const struct reloc, reloc, relocs) {
            bool is_relative = reloc->type == program->arch->reloc_relative;
            if (reloc->table != RELOC_TABLE_RELA || pass != (is_relative      ? 0
                                                             : reloc->section ? 2
                                                                              : 1))
                continue;
            Elf64_Rela raw = encode(reloc);
            buffer_append(&out, &raw, sizeof raw);
            linkage->relative_count += is_relative;
        }
    }
    EACH(const struct section, old, &draft->image->sections)
        if (old->flags & SHF_ALLOC && is_rebuilt_table(draft->image, old))
            draft_retire(draft, image_section_index(draft->image, old));
    struct section *section =
        draft_section(draft, draft_add_buffer(draft, ".rela.dyn", SHT_RELA, 8, &out));
    section->link = draft->dynamic_symbol_table;
    section->entry_size = sizeof(Elf64_Rela);
    linkage->rela = section->address;
    linkage->rela_size = section->size;
}

/* eu-elflint looks for an executable's copy relocations only in the first table that it meets. */
static void keep_plt_relocs_last(struct draft *draft, const struct program *program)
{
    const struct image *image = draft->image;
    if (program->input->is_library || program->input->is_static)
        return;
    EACH(const uint32_t, id, &image->loaded)
        if (image->sections.at[*id].type == SHT_RELA &&
            is_plt_relocs(image, &image->sections.at[*id]))
            draft_move(draft, *id, NULL);
}

/* PLT entries find their relocations by position, so those tables are only edited. */
void edit_relocs_in_place(struct draft *draft, const reloc_vec *relocs)
{
    uint32_t section = 0;
    uint8_t *next = NULL;
    EACH(const struct reloc, reloc, relocs) {
        if (reloc->table != RELOC_TABLE_PLT && dynamic_section(draft->image))
            continue;
        if (!next || reloc->section != section)
            next = draft_edit_section(draft, section = reloc->section);
        Elf64_Rela raw = encode(reloc);
        next = mempcpy(next, &raw, sizeof raw);
    }
}

void write_dynamic_tables(const struct program *program, const struct runtime_hooks *hooks,
                          struct dynsym *dynsym, reloc_vec *relocs)
{
    struct draft *draft = dynsym->draft;
    const struct section *old = dynamic_section(draft->image);
    struct linkage linkage = {.strings_size = dynsym->strings.size};
    dynsym_finish(dynsym, relocs);
    write_rela(draft, program, relocs, &linkage);
    keep_plt_relocs_last(draft, program);
    edit_relocs_in_place(draft, relocs);

    tag_vec tags = make_tags(draft, program, hooks, &linkage);
    memcpy(draft_edit_section(draft, image_section_index(draft->image, old)), tags.at,
           tags.count * sizeof *tags.at);
}
