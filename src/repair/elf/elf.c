/* The back end for ELF. */
#include "repair/elf/elf.h"

#include <dwarf.h>

#include "records/note.h"
#include "support/text.h"

static int check_file(const struct repair *repair, struct image *image)
{
    const struct note *note;
    TRY(note_read(image, &note));
    if (note)
        return repair_unsupported(repair, "postsan has rewritten it, and copied code that a repair "
                                          "must change; repair the original, then rewrite that");
    if (image->header.e_type != ET_EXEC && image->header.e_type != ET_DYN)
        return repair_unsupported(repair, "neither an executable nor a library; name one of those");
    EACH(const struct records, records, &repair->padded) {
        if (image->sections.at[records->section->index].flags & SHF_TLS)
            return repair_refuse(repair, records, "it is thread-local");
        if (records->pointers.opaque || image_section_typed(image, SHT_REL) ||
            image_section_typed(image, SECTION_CREL) || image_has_unreadable_relocs(image))
            return repair_refuse(repair, records, "its relocations are neither RELA nor RELR");
    }
    return 0;
}

static void sort_sections(struct repair *repair, const struct image *image)
{
    EACH(const struct region, region, &repair->binary->sections) {
        const struct section *section = &image->sections.at[region->index];
        if (!region->loaded || section_holds_images(repair->binary, region))
            continue;
        if (section->flags & SHF_EXECINSTR)
            PUSH(repair->ctx, &repair->code, *region);
        else if (section_holds_data(section) || section->type == SHT_NOTE ||
                 text_equal(section->name, ".got"))
            PUSH(repair->ctx, &repair->data, *region);
    }
}

/* Every linker writes the unwinder's search table in this one encoding. */
static void add_unwind_starts(const struct image *image, address_vec *starts)
{
    static const uint8_t header[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                     DW_EH_PE_datarel | DW_EH_PE_sdata4};
    const struct section *table = image_section_named(image, ".eh_frame_hdr");
    if (!table || !table->bytes || table->size < 12 ||
        memcmp(table->bytes, header, sizeof header) != 0)
        return;
    uint64_t count = MIN(load_le(table->bytes + 8, 4), (table->size - 12) / 8);
    for (uint64_t i = 0; i < count; i++)
        PUSH(image->ctx, starts,
             table->address + (uint64_t)sign_extend(load_le(table->bytes + 12 + 8 * i, 4), 32));
}

static void add_functions(struct repair *repair, const symbol_vec *symbols)
{
    EACH(const struct symbol, symbol, symbols)
        if (symbol->type == STT_FUNC && symbol_in_section(symbol))
            PUSH(repair->ctx, &repair->function_starts, symbol->value);
}

static int open_elf(struct repair *repair)
{
    struct image *image = repair->binary->elf;
    TRY(check_file(repair, image));
    TRY(image_read_symbols(image));
    TRY(image_read_relocs(image));
    sort_sections(repair, image);
    add_unwind_starts(image, &repair->function_starts);
    add_functions(repair, &image->symbols);
    add_functions(repair, &image->dynamic_symbols);
    const struct section *got = image_section_named(image, ".got.plt");
    got = got ? got : image_section_named(image, ".got");
    repair->got = got ? got->address : 0;
    repair->is_fixed = image->header.e_type == ET_EXEC;
    return repair_read_link_relocs(repair);
}

static int describe(struct repair *repair)
{
    EACH(const struct records, records, &repair->padded) {
        uint32_t index = records->section->index;
        repair_edit_section(repair, index, sh_size, repair_packed_size(records));
        repair_edit_section(repair, index, sh_addralign, repair_packed_align(records));
    }
    repair_symbols(repair);
    TRY(repair_link_relocs(repair));
    return repair_debug_info(repair);
}

const struct repair_format repair_elf = {
    .fixed_by = "without -pie or -Wl,--emit-relocs",
    .open = open_elf,
    .relocate = repair_dynamic_relocs,
    .describe = describe,
};
