/* Records move towards the start of their own section, which shrinks; segments and everything else
 * stay where they are. They cannot be copied elsewhere instead: ROCm's packaging edits wrappers in
 * place, so the constructors must register the very ones that the section holds. */
#include "repair/edits.h"
#include "support/text.h"
#include "verify/records.h"

static const struct repair_format *const formats[] = {
    [BINARY_ELF] = &repair_elf, [BINARY_PE] = &repair_pe, [BINARY_MACHO] = &repair_macho};

typedef VEC(struct repair) repair_vec;

/* Any other fault would still be there afterwards. */
static int find_padded(struct repair *repair)
{
    const record_spec_vec *specs = &repair->request->specs;
    records_vec all = {0};
    if (!repair->binary->sections.count)
        return repair_unsupported(repair,
                                  "no section headers, so its records cannot be found; repair it "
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
                            repair->binary->file->path, finding->section, finding->message,
                            records->kind == RECORD_USER ? "check the record size"
                                                         : "link it again");
        if (records->padding)
            PUSH(repair->ctx, &repair->padded, *records);
    }
    EACH(const struct record_spec, spec, specs)
        EACH(const struct region, section, &repair->binary->sections)
            if (text_equal(section->name, spec->section))
                PUSH(repair->result->ctx, &repair->result->found_specs, spec->section);
    return 0;
}

static int check_binary(const struct repair *repair)
{
    const struct binary *binary = repair->binary;
    if (!binary->linked)
        return repair_unsupported(repair,
                                  "not linked yet; repair the executable or library made from it");
    if (!binary_is_repairable(binary))
        return fail(repair->ctx, ERR_UNSUPPORTED,
                    "%s: this postsan cannot repair %u-bit %s code%s; compile it again with -mllvm "
                    "-asan-globals=0",
                    binary->file->path, 8 * binary->pointer_size, binary->machine,
                    binary_has_plain_pointers(binary) ? "" : " with this format of fixups");
    return 0;
}

static bool has_redzones(const struct repair *repair, const struct records *records)
{
    size_t first = COUNT_BELOW(&repair->globals, start, records->section->address);
    return first < repair->globals.count &&
           region_holds(records->section, repair->globals.at[first].start);
}

static bool is_data(const struct repair *repair, const struct region *section)
{
    EACH(const struct region, data, &repair->data)
        if (data->index == section->index)
            return binary_section_at(repair->binary, section->address) == section;
    return false;
}

static int check_section(const struct repair *repair, const struct records *records)
{
    const struct region *section = records->section;
    const uint8_t *bytes = region_bytes(repair->binary, section);
    if (!is_data(repair, section))
        return repair_refuse(repair, records, "it is not a section of loaded data");
    if (!records_are_wrappers(records) && !has_redzones(repair, records))
        return repair_unsupported(
            repair, context_format(repair->ctx,
                                   "cannot repair %s: ASan did not pad it, so code may rely on its "
                                   "layout; check the record size, or align the records naturally",
                                   section->name));
    for (uint64_t at = 0; at < section->file_size; at++)
        if (bytes[at] && repair_locate(repair, section->address + at).kind == DESTINATION_PADDING)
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
    uint8_t *packed = NEW(repair->ctx, uint8_t, section->file_size);
    uint64_t size = 0;
    EACH(const uint64_t, at, &records->offsets) {
        memcpy(packed + size, region_bytes(repair->binary, section) + *at, records->size);
        repair_note(repair, CHANGE_RECORD, section->address + *at, section->address + *at,
                    section->address + size, section->name);
        size += records->size;
    }
    repair_edit(repair, section->offset, packed, section->file_size);
}

static int by_kind_and_address(const void *left, const void *right)
{
    const struct repair_change *a = left, *b = right;
    if (a->kind != b->kind || a->address != b->address)
        return a->kind != b->kind ? ORDER(a->kind, b->kind) : ORDER(a->address, b->address);
    return a->name && b->name ? strcmp(a->name, b->name) : 0;
}

/* Completes the result, whose changes from `first` on are this binary's. */
static void report(const struct repair *repair, size_t first)
{
    struct repair_result *result = repair->result;
    const struct binary *binary = repair->binary;
    const char *slice =
        binary->is_slice ? context_format(result->ctx, "%s", binary->machine) : NULL;
    EACH(const struct records, records, &repair->padded)
        PUSH(result->ctx, &result->sections,
             (struct repaired_section){context_format(result->ctx, "%s", records->section->name),
                                       slice, records->kind, records->offsets.count, records->size,
                                       records->section->size});
    for (size_t i = first; i < result->changes.count; i++)
        result->changes.at[i].slice = slice;
    if (first < result->changes.count)
        vec_sort(result->changes.at + first, result->changes.count - first,
                 sizeof *result->changes.at, by_kind_and_address);
}

static int plan(struct repair *repair)
{
    size_t first_change = repair->result->changes.count;
    TRY(check_binary(repair));
    TRY(repair->format->open(repair));
    TRY(asan_read_globals(repair->binary, &repair->globals));
    /* First, because later edits may change a pointer inside a packed record. */
    EACH(const struct records, records, &repair->padded) {
        TRY(check_section(repair, records));
        pack_section(repair, records);
    }
    TRY(repair_descriptors(repair));
    TRY(repair->format->relocate(repair));
    addresses_sort(&repair->slots);
    if (repair->is_fixed)
        TRY(repair_words(repair));
    TRY(repair_code(repair));
    /* These two need every field that was retargeted. */
    TRY(repair->format->describe(repair));
    if (!repair->link_relocs.count)
        TRY(repair_find_offsets(repair));
    report(repair, first_change);
    return 0;
}

static bool same_fixups(const fixup_vec *found, const fixup_vec *planned)
{
    if (found->count != planned->count)
        return false;
    EACH(const struct fixup, a, found) {
        const struct fixup *b = &planned->at[a - found->at];
        if (a->address != b->address || a->is_import != b->is_import ||
            (!a->is_import && a->target != b->target))
            return false;
    }
    return true;
}

/* Yields what is wrong with the repaired binary, or NULL. */
static int find_fault(const struct repair *repair, const struct binary *draft, const char **fault)
{
    records_vec all = {0};
    finding_vec findings = {0};
    fixup_vec fixups = {0};
    TRY(records_walk(draft, &repair->request->specs, &all));
    EACH(const struct records, records, &all)
        TRY(verify_record_section(records, &findings));
    if (repair->format->read_fixups)
        TRY(repair->format->read_fixups(draft, &fixups));
    *fault = findings.count                           ? findings.at->message
             : !same_fixups(&fixups, &repair->fixups) ? "its fixups are not those planned"
                                                      : NULL;
    return 0;
}

static int verify_draft(const repair_vec *repairs, const char *path)
{
    struct context *ctx = repairs->at->ctx;
    const struct file *draft;
    binary_vec binaries = {0};
    TRY(file_open(ctx, path, &draft));
    if (binaries_read(ctx, draft, &binaries) || binaries.count != repairs->count)
        return binary_damaged(repairs->at->binary, "its tables overlap");
    for (size_t i = 0; i < repairs->count; i++) {
        const struct repair *repair = &repairs->at[i];
        const char *fault = NULL;
        if (repair->padded.count && find_fault(repair, binaries.at[i], &fault))
            return binary_damaged(repair->binary, "its tables overlap");
        if (fault)
            return fail(ctx, ERR_INTERNAL,
                        "%s: the repaired file would fail verification (%s); please report this "
                        "bug in postsan",
                        repair->binary->file->path, fault);
    }
    return 0;
}

static int write_edits(struct repair *repair, struct output *output)
{
    EACH(const struct repair_edit, edit, &repair->edits)
        TRY(output_write(output, edit->offset, edit->bytes, edit->size));
    repair->edits.count = 0;
    return 0;
}

static int write_binary(struct repair *repair, struct output *output)
{
    const struct file *draft;
    TRY(write_edits(repair, output));
    if (!repair->padded.count || !repair->format->seal)
        return 0;
    TRY(file_open(repair->ctx, output_draft_path(output), &draft));
    repair->format->seal(repair, draft);
    return write_edits(repair, output);
}

static int publish(const repair_vec *repairs)
{
    const struct repair *first = repairs->at;
    const struct file *file = first->binary->file;
    struct output *output;
    TRY(output_begin(first->ctx, file, first->request->output, &output));
    TRY(output_copy(output, 0, file, 0, file->size - LAST(repairs)->dropped));
    EACH(struct repair, repair, repairs)
        TRY(write_binary(repair, output));
    TRY(verify_draft(repairs, output_draft_path(output)));
    return output_commit(output);
}

int repair_file(struct context *ctx, const struct file *file, const struct repair_request *request,
                struct repair_result *result)
{
    const char *output = request->output.path;
    binary_vec binaries = {0};
    repair_vec repairs = {0};
    result->input = context_format(result->ctx, "%s", file->path);
    result->output = output ? context_format(result->ctx, "%s", output) : result->input;
    result->dry_run = request->dry_run;
    TRY(binaries_read(ctx, file, &binaries));
    for (size_t i = 0; i < binaries.count; i++) {
        const struct binary *binary = binaries.at[i];
        struct repair repair = {ctx,
                                request,
                                binary,
                                formats[binary->format],
                                arch_find(binary->elf_machine),
                                .result = result};
        TRY(find_padded(&repair));
        if (repair.padded.count)
            TRY(plan(&repair));
        PUSH(ctx, &repairs, repair);
    }
    if (!repairs.count || request->dry_run || (!output && !result->sections.count))
        return 0;
    return publish(&repairs);
}
