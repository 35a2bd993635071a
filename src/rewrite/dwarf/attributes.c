/* Changing the values of attributes where they lie. */
#include <dwarf.h>

#include "rewrite/dwarf/job.h"

bool form_is_leb(unsigned form)
{
    return form == DW_FORM_udata || form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
           form == DW_FORM_rnglistx || form == DW_FORM_loclistx;
}

static unsigned fixed_size(unsigned form, unsigned offset_size)
{
    switch (form) {
    case DW_FORM_addrx1:
    case DW_FORM_addrx2:
    case DW_FORM_addrx3:
    case DW_FORM_addrx4:
        return form - DW_FORM_addrx1 + 1;
    case DW_FORM_data1:
        return 1;
    case DW_FORM_data2:
        return 2;
    case DW_FORM_data4:
        return 4;
    case DW_FORM_data8:
    case DW_FORM_addr:
        return 8;
    case DW_FORM_sec_offset:
        return offset_size;
    default:
        return 0;
    }
}

struct cursor field_of(struct debug_job *job, const Dwarf_Attribute *attribute)
{
    const uint8_t *section = job->in.sections[job->unit.section].bytes;
    uint64_t start = (uintptr_t)attribute->valp - (uintptr_t)section;
    struct cursor in = debug_cursor(&job->in, job->unit.section, start);
    if (form_is_leb(attribute->form))
        cursor_uleb(&in);
    else
        cursor_take(&in, fixed_size(attribute->form, job->unit.offset_size));
    if (!in.overrun && in.at > start)
        return (struct cursor){section, in.at, start, false};
    debug_damaged(job, "an attribute has an unexpected form");
    return (struct cursor){0};
}

uint64_t field_value(struct debug_job *job, const Dwarf_Attribute *attribute)
{
    struct cursor field = field_of(job, attribute);
    return form_is_leb(attribute->form) ? cursor_uleb(&field)
                                        : cursor_uint(&field, field.size - field.at);
}

void field_store(struct debug_job *job, struct cursor field, bool is_leb, uint64_t value)
{
    uint8_t *bytes = job->out[job->unit.section].bytes + field.at;
    uint64_t size = field.size - field.at, bits = size * (is_leb ? 7 : 8);
    if (bits < 64)
        value = MIN(value, (UINT64_C(1) << bits) - 1);
    if (is_leb)
        store_padded_leb(bytes, size, value);
    else
        store_le(bytes, MIN(size, sizeof value), value);
}

static struct cursor address_slot(struct debug_job *job, uint64_t index)
{
    struct cursor in = debug_cursor(&job->in, DEBUG_ADDR, job->unit.addr_base);
    if (in.overrun || index >= (in.size - in.at) / ADDRESS_SIZE) {
        debug_damaged(job, "an address is missing from .debug_addr");
        return (struct cursor){0};
    }
    cursor_take(&in, index * ADDRESS_SIZE);
    return in;
}

uint64_t indexed_address(struct debug_job *job, uint64_t index)
{
    struct cursor slot = address_slot(job, index);
    return cursor_uint(&slot, ADDRESS_SIZE);
}

void store_indexed_address(struct debug_job *job, uint64_t index, uint64_t address)
{
    struct cursor slot = address_slot(job, index);
    if (slot.bytes)
        store_le(job->out[DEBUG_ADDR].bytes + slot.at, ADDRESS_SIZE, address);
}

size_t begin_unit(struct buffer *out, unsigned offset_size)
{
    if (offset_size == 8)
        buffer_uint(out, 4, UINT32_MAX);
    buffer_uint(out, offset_size, 0);
    return out->size;
}

void end_unit(struct buffer *out, unsigned offset_size, size_t start)
{
    store_le(out->bytes + start - offset_size, offset_size, out->size - start);
}
