/* .debug_frame, which is all that a debugger has to unwind code built without unwind tables. It
 * keeps its records and gains one for each copy. */
#include "rewrite/dwarf/job.h"
#include "rewrite/unwind/cfi.h"

static int read_record(const struct debug_job *job, Dwarf_Off offset, Dwarf_Off *next,
                       Dwarf_CFI_Entry *record)
{
    const struct cursor *section = &job->in.sections[DEBUG_FRAME];
    Elf_Data data = {.d_buf = (void *)section->bytes, .d_size = section->size};
    return dwarf_next_cfi(job->plan->program->image->header.e_ident, &data, false, offset, next,
                          record);
}

static struct cursor between(const uint8_t *start, const uint8_t *end)
{
    return (struct cursor){.bytes = start, .size = (uint64_t)(end - start)};
}

static bool read_cie(const struct debug_job *job, Dwarf_Off offset, struct cie *cie)
{
    Dwarf_CFI_Entry record;
    if (read_record(job, offset, &offset, &record) || !dwarf_cfi_cie_p(&record))
        return false;
    *cie = (struct cie){.instructions = between(record.cie.initial_instructions,
                                                record.cie.initial_instructions_end),
                        .code_align = record.cie.code_alignment_factor,
                        .data_align = record.cie.data_alignment_factor};
    return cie->code_align != 0;
}

static void add_copy(struct debug_job *job, const Dwarf_FDE *record, unsigned offset_size)
{
    struct cursor in = between(record->start, record->end);
    struct fde fde = {.start = cursor_uint(&in, ADDRESS_SIZE)};
    fde.end = fde.start + cursor_uint(&in, ADDRESS_SIZE);
    const struct span *span = code_span_at(&job->map, fde.start);
    if (in.overrun || fde.end <= fde.start || !span || !span->function)
        return;
    fde.instructions = between(in.bytes + in.at, record->end);
    struct cie cie;
    if (!read_cie(job, record->CIE_pointer, &cie)) {
        debug_damaged(job, "a frame's record has no common part");
        return;
    }

    const struct copies *copies = job->map.copies;
    struct buffer *out = &job->out[DEBUG_FRAME];
    uint64_t address = copies_translate(copies, span->function, fde.start);
    size_t start = begin_unit(out, offset_size);
    buffer_uint(out, offset_size, record->CIE_pointer);
    buffer_uint(out, ADDRESS_SIZE, address);
    buffer_uint(out, ADDRESS_SIZE, copies_translate(copies, span->function, fde.end) - address);
    cfi_translate(out, copies, span->function, &cie, &fde);
    buffer_align(out, ADDRESS_SIZE); /* Zeros are no-ops. */
    end_unit(out, offset_size, start);
    debug_spend(job, out->size - start + cie.instructions.size);
}

void translate_frames(struct debug_job *job)
{
    Dwarf_CFI_Entry record;
    int status = 0;
    for (Dwarf_Off at = 0, next; !job->damage && !(status = read_record(job, at, &next, &record));
         at = next) {
        struct cursor in = debug_cursor(&job->in, DEBUG_FRAME, at);
        uint8_t offset_size;
        debug_take_unit(&in, &offset_size);
        if (!dwarf_cfi_cie_p(&record))
            add_copy(job, &record.fde, offset_size);
    }
    if (status < 0)
        debug_damaged(job, "a frame's record is unreadable");
}
