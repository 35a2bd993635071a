/* Records move towards the start of their own section, which shrinks; segments and everything else
 * stay where they are. They cannot be copied elsewhere instead: ROCm's packaging edits wrappers in
 * place, so the constructors must register the very ones that the section holds. */
#include <stddef.h>

#include "records/note.h"
#include "repair/edits.h"
#include "support/output.h"
#include "support/text.h"
#include "verify/records.h"

static int unsupported(const struct repair *repair, const char *cause_and_remedy)
{
    return fail(repair->ctx, ERR_UNSUPPORTED, "%s: %s", repair->image->path, cause_and_remedy);
}

/* Any other fault would still be there afterwards. */
static int find_padded(struct repair *repair, const record_spec_vec *specs)
{
    records_vec all = {0};
    if (!repair->binary->sections.count)
        return unsupported(repair, "no section headers, so its records cannot be found; repair it "
                                   "before they are removed");
    TRY(records_walk(repair->binary, specs, &all));
    EACH(const struct records, records, &all) {
        finding_vec findings = {0};
        TRY(verify_record_section(records, &findings));
        EACH(const struct finding, finding, &findings)
            if (!text_equal(finding->code, FINDING_RECORD_PADDING) ||
                records->kind == RECORD_FUNCTION || !records->offsets.count)
                return fail(repair->ctx, ERR_UNSUPPORTED,
                            "%s: cannot repair %s: %s, which ASan does not cause; %s",
                            repair->image->path, finding->section, finding->message,
                            records->kind == RECORD_USER ? "check the record size"
                                                         : "link it again");
        if (records->padding)
            PUSH(repair->ctx, &repair->padded, *records);
    }
    EACH(const struct record_spec, spec, specs)
        if (!image_section_named(repair->image, spec->section))
            context_warn(repair->ctx, "%s: no section named '%s'", repair->image->path,
                         spec->section);
    return 0;
}

static int check_file(struct repair *repair)
{
    const GElf_Ehdr *header = &repair->image->header;
    const struct note *note;
    TRY(note_read(repair->image, &note));
    if (note)
        return unsupported(repair, "postsan has rewritten it, and copied code that a repair must "
                                   "change; repair the original, then rewrite that");
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
        return unsupported(repair, "not linked yet; repair the executable or library made from it");
    repair->arch = arch_find(header->e_machine);
    if (!binary_is_repairable(repair->binary))
        return fail(repair->ctx, ERR_UNSUPPORTED,
                    "%s: this postsan cannot repair %u-bit %s code; compile it again with -mllvm "
                    "-asan-globals=0",
                    repair->image->path, 8 * repair->binary->pointer_size, repair->binary->machine);
    return 0;
}

static bool has_redzones(const struct repair *repair, const struct records *records)
{
    size_t first = COUNT_BELOW(&repair->globals, start, records->section->address);
    return first < repair->globals.count &&
           region_holds(records->section, repair->globals.at[first].start);
}

static int check_section(const struct repair *repair, const struct records *records)
{
    const struct section *section = &repair->image->sections.at[records->section->index];
    if (!section_holds_data(section) || section->flags & SHF_TLS ||
        image_section_at(repair->image, section->address) != section)
        return repair_refuse(repair, records, "it is not a section of loaded data");
    if (records->pointers.opaque || image_section_typed(repair->image, SHT_REL) ||
        image_section_typed(repair->image, SECTION_CREL) ||
        image_has_unreadable_relocs(repair->image))
        return repair_refuse(repair, records, "its relocations are neither RELA nor RELR");
    if (!records_are_wrappers(records) && !has_redzones(repair, records))
        return unsupported(
            repair, context_format(repair->ctx,
                                   "cannot repair %s: ASan did not pad it, so code may rely on its "
                                   "layout; check the record size, or align the records naturally",
                                   section->name));
    for (uint64_t at = 0; at < section->size; at++)
        if (section->bytes[at] &&
            repair_locate(repair, section->address + at).kind == DESTINATION_PADDING)
            return repair_refuse(
                repair, records,
                records->kind == RECORD_USER
                    ? "there is data between its records, unless their size is wrong"
                    : "there is data between its records");
    return 0;
}

static void pack_section(struct repair *repair, const struct records *records)
{
    const struct region *section = records->section;
    uint8_t *packed = NEW(repair->ctx, uint8_t, section->size);
    uint64_t size = 0;
    EACH(const uint64_t, at, &records->offsets) {
        memcpy(packed + size, region_bytes(repair->binary, section) + *at, records->size);
        repair_note(repair, CHANGE_RECORD, section->address + *at, section->address + *at,
                    section->address + size, section->name);
        size += records->size;
    }
    repair_edit(repair, section->offset, packed, section->size);

    uint64_t header = repair->image->header.e_shoff + section->index * sizeof(Elf64_Shdr);
    uint64_t natural_align = records->size & -records->size;
    repair_edit_word(repair, header + offsetof(Elf64_Shdr, sh_size), size);
    repair_edit_word(repair, header + offsetof(Elf64_Shdr, sh_addralign),
                     MIN(section->align, natural_align));
    PUSH(repair->ctx, &repair->result->sections,
         (struct repaired_section){section->name, records->kind, records->offsets.count,
                                   records->size, section->size});
}

static int by_kind_and_address(const void *left, const void *right)
{
    const struct repair_change *a = left, *b = right;
    if (a->kind != b->kind || a->address != b->address)
        return a->kind != b->kind ? ORDER(a->kind, b->kind) : ORDER(a->address, b->address);
    return a->name && b->name ? strcmp(a->name, b->name) : 0;
}

static int plan(struct repair *repair)
{
    TRY(check_file(repair));
    TRY(image_read_symbols(repair->image));
    TRY(image_read_relocs(repair->image));
    TRY(repair_read_link_relocs(repair));
    TRY(asan_read_globals(repair->binary, &repair->globals));
    /* First, because later edits may change a pointer inside a packed record. */
    EACH(const struct records, records, &repair->padded) {
        TRY(check_section(repair, records));
        pack_section(repair, records);
    }
    TRY(repair_descriptors(repair));
    TRY(repair_pointers(repair));
    TRY(repair_relr(repair));
    TRY(repair_code(repair));
    repair_symbols(repair);
    /* Last, because it needs every field that was retargeted. */
    TRY(repair_link_relocs(repair));
    SORT(&repair->result->changes, by_kind_and_address);
    return 0;
}

static int verify_draft(const struct repair *repair, const char *path, const record_spec_vec *specs)
{
    struct image *draft;
    records_vec all = {0};
    finding_vec findings = {0};
    if (image_open(repair->ctx, path, &draft))
        return image_damaged(repair->image, "its tables overlap");
    TRY(records_walk(binary_of_image(draft), specs, &all));
    EACH(const struct records, records, &all)
        TRY(verify_record_section(records, &findings));
    if (findings.count)
        return fail(
            repair->ctx, ERR_INTERNAL,
            "%s: the repaired file would fail verification (%s); please report this bug in postsan",
            repair->image->path, findings.at->message);
    return 0;
}

static int publish(const struct repair *repair, const struct repair_request *request)
{
    const struct file *file = repair->image->file;
    struct output *output;
    TRY(output_begin(repair->ctx, file, request->output, &output));
    TRY(output_copy(output, 0, file, 0, file->size));
    EACH(const struct repair_edit, edit, &repair->edits)
        TRY(output_write(output, edit->offset, edit->bytes, edit->size));
    TRY(verify_draft(repair, output_draft_path(output), &request->specs));
    return output_commit(output);
}

int repair_file(struct context *ctx, const struct repair_request *request,
                struct repair_result *result)
{
    struct repair repair = {.ctx = ctx, .result = result};
    const struct file *file;
    TRY(file_open(ctx, request->input, &file));
    enum binary_format format = binary_format_of(file);
    if (format == BINARY_PE || format == BINARY_MACHO)
        return fail(ctx, ERR_UNSUPPORTED,
                    "%s: %s files cannot be repaired, only ELF; compile it again with -mllvm "
                    "-asan-globals=0",
                    file->path, binary_format_name(format));
    TRY(image_read(ctx, file, &repair.image));
    repair.binary = binary_of_image(repair.image);
    *result = (struct repair_result){
        .input = file->path,
        .output =
            request->output.path ? context_format(ctx, "%s", request->output.path) : file->path,
        .dry_run = request->dry_run,
    };
    TRY(find_padded(&repair, &request->specs));
    if (repair.padded.count)
        TRY(plan(&repair));
    if (request->dry_run || (!request->output.path && !repair.padded.count))
        return 0;
    return publish(&repair, request);
}
