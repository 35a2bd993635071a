#include "repair/edits.h"

#include <inttypes.h>

/* How many records start at or before an offset. */
static size_t records_begun(const struct records *records, uint64_t offset)
{
    const address_vec *offsets = &records->offsets;
    return vec_count_below(offsets->at, offsets->count, sizeof *offsets->at, offset + 1);
}

uint64_t repair_packed(const struct records *records, uint64_t address)
{
    uint64_t start = records->section->address, offset = address - start;
    size_t begun = records_begun(records, offset);
    if (!begun)
        return start;
    return start + (begun - 1) * records->size +
           MIN(offset - records->offsets.at[begun - 1], records->size);
}

static struct destination locate_inside(const struct records *records, uint64_t address)
{
    struct destination to = {DESTINATION_PADDING, repair_packed(records, address), records, 0,
                             false};
    uint64_t offset = address - records->section->address;
    size_t begun = records_begun(records, offset);
    if (begun && offset - records->offsets.at[begun - 1] < records->size) {
        to.kind = to.address == address ? DESTINATION_STAYS : DESTINATION_MOVES;
        to.record = begun - 1;
        to.at_record_start = offset == records->offsets.at[begun - 1];
    }
    return to;
}

struct destination repair_locate(const struct repair *repair, uint64_t address)
{
    struct destination to = {.kind = DESTINATION_STAYS, .address = address};
    EACH(const struct records, records, &repair->padded) {
        /* Wrappers are registered one by one, so their end address means whatever follows. */
        if (address == records->section->address + records->section->size &&
            !records_are_wrappers(records))
            return (struct destination){DESTINATION_END, repair_packed(records, address), records,
                                        0, false};
        if (region_holds(records->section, address))
            to = locate_inside(records, address);
    }
    return to;
}

const struct region *repair_successor(const struct repair *repair, const struct records *records)
{
    return binary_section_at(repair->binary, records->section->address + records->section->size);
}

bool repair_is_link_address(const struct repair *repair, uint64_t place)
{
    size_t index = COUNT_BELOW(&repair->link_relocs, address, place);
    return index < repair->link_relocs.count && repair->link_relocs.at[index].address == place;
}

void repair_edit(struct repair *repair, uint64_t offset, const void *bytes, uint64_t size)
{
    PUSH(repair->ctx, &repair->edits,
         (struct repair_edit){offset, size, context_copy(repair->ctx, bytes, size)});
}

void repair_edit_field(struct repair *repair, uint64_t offset, size_t width, uint64_t value)
{
    repair_edit(repair, repair->binary->offset + offset, &value, width);
}

void repair_edit_bytes(struct repair *repair, const uint8_t *old, const void *bytes, uint64_t size)
{
    repair_edit(repair, (uint64_t)(old - repair->binary->file->bytes), bytes, size);
}

void repair_edit_slot(struct repair *repair, uint64_t address, size_t width, uint64_t value)
{
    const uint8_t *slot = binary_bytes_at(repair->binary, address, width);
    struct destination to = repair_locate(repair, address);
    uint64_t moved_by = to.kind == DESTINATION_MOVES ? address - to.address : 0;
    if (slot)
        repair_edit_bytes(repair, slot - moved_by, &value, width);
}

void repair_note(struct repair *repair, enum repair_change_kind kind, uint64_t address,
                 uint64_t from, uint64_t to, const char *name)
{
    struct repair_result *result = repair->result;
    if (from != to)
        PUSH(result->ctx, &result->changes,
             (struct repair_change){kind, address, from, to,
                                    name ? context_format(result->ctx, "%s", name) : NULL, NULL});
}

const struct retarget *repair_retarget_at(const struct repair *repair, uint64_t place)
{
    size_t index = COUNT_BELOW(&repair->retargets, place, place);
    bool found = index < repair->retargets.count && repair->retargets.at[index].place == place;
    return found ? &repair->retargets.at[index] : NULL;
}

int repair_unsupported(const struct repair *repair, const char *cause_and_remedy)
{
    return fail(repair->ctx, ERR_UNSUPPORTED, "%s: %s", repair->binary->file->path,
                cause_and_remedy);
}

int repair_drop_signature(struct repair *repair, enum repair_signature outcome)
{
    if (!repair->request->remove_signature)
        return repair_unsupported(repair, "it is signed, and a repair would break the signature; "
                                          "give --remove-signature, then sign it again");
    repair->result->signature = outcome;
    return 0;
}

const char *repair_may_be_a_number(const struct repair *repair)
{
    return context_format(repair->ctx, "may be a mere number, as the file was linked %s",
                          repair->format->fixed_by);
}

int repair_refuse(const struct repair *repair, const struct records *records, const char *why)
{
    return fail(repair->ctx, ERR_UNSUPPORTED,
                "%s: cannot repair %s: %s; rebuild it instead (clang's -mllvm -asan-globals=0 "
                "keeps records packed)",
                repair->binary->file->path, records->section->name, why);
}

int repair_refuse_reference(const struct repair *repair, const struct records *records,
                            const char *what, uint64_t place, uint64_t target, const char *is)
{
    return repair_refuse(repair, records,
                         context_format(repair->ctx,
                                        "the %s at 0x%" PRIx64 " holds 0x%" PRIx64 ", which %s",
                                        what, place, target, is));
}
