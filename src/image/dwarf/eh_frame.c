/* The .eh_frame section. */
#include "image/dwarf/eh_frame.h"

#include <dwarf.h>

unsigned encoded_size(uint8_t encoding)
{
    static const uint8_t sizes[] = {[DW_EH_PE_absptr] = 8,
                                    [DW_EH_PE_udata2] = 2,
                                    [DW_EH_PE_udata4] = 4,
                                    [DW_EH_PE_udata8] = 8,
                                    [7] = 0};
    return sizes[encoding & 7];
}

uint64_t encoded_read(struct table_reader *reader, uint8_t encoding)
{
    uint64_t place = reader->address + reader->in.at, value;
    unsigned size = encoded_size(encoding), relation = encoding & 0x70U;
    if (size)
        value = cursor_uint(&reader->in, size);
    else if (encoding & DW_EH_PE_signed)
        value = (uint64_t)cursor_sleb(&reader->in);
    else
        value = cursor_uleb(&reader->in);
    if (size && encoding & DW_EH_PE_signed)
        value = (uint64_t)sign_extend(value, size * 8);
    if (relation > DW_EH_PE_pcrel || (encoding & 7) > DW_EH_PE_udata8)
        reader->in.overrun = true;
    return value && relation == DW_EH_PE_pcrel ? place + value : value;
}

bool encoded_store(uint8_t *bytes, uint64_t place, uint8_t encoding, uint64_t pointer)
{
    unsigned size = encoded_size(encoding);
    uint64_t value = pointer && encoding & DW_EH_PE_pcrel ? pointer - place : pointer;
    store_le(bytes, size, value);
    if (encoding & DW_EH_PE_signed)
        return sign_extend(value, size * 8) == (int64_t)value;
    return load_le(bytes, size) == value;
}

static struct cursor rest_of(const struct cursor *in)
{
    return (struct cursor){.bytes = in->bytes + in->at, .size = in->size - in->at};
}

static bool read_augmentation(struct table_reader *record, const char *letters, struct cie *cie)
{
    struct cursor *in = &record->in;
    cie->has_augmentation_data = true;
    uint64_t size = cursor_uleb(in), start = in->at;
    for (; *letters; letters++) {
        if (*letters == 'P') {
            cie->personality_encoding = (uint8_t)cursor_uint(in, 1);
            cie->personality_at = in->at;
            cie->personality = encoded_read(record, cie->personality_encoding);
        } else if (*letters == 'L') {
            cie->lsda_encoding = (uint8_t)cursor_uint(in, 1);
        } else if (*letters == 'R') {
            cie->fde_encoding = (uint8_t)cursor_uint(in, 1);
        } else if (*letters == 'S') {
            cie->is_signal_frame = true;
        } else if (*letters != 'B' && *letters != 'G') { /* AArch64's key and memory tags. */
            return false;
        }
    }
    in->at = start;
    return cursor_take(in, size) != NULL;
}

static bool read_cie(struct context *ctx, struct table_reader *record, struct unwind_table *table)
{
    struct cursor *in = &record->in;
    struct cie cie = {.address = record->address, .bytes = in->bytes, .size = in->size};
    cie.lsda_encoding = DW_EH_PE_omit;
    uint64_t version = cursor_uint(in, 1);
    const char *augmentation = cursor_string(in);
    cie.code_align = cursor_uleb(in);
    cie.data_align = cursor_sleb(in);
    (void)(version == 1 ? cursor_uint(in, 1) : cursor_uleb(in)); /* The return column. */
    if (*augmentation &&
        (*augmentation != 'z' || !read_augmentation(record, augmentation + 1, &cie)))
        return false;
    cie.instructions = rest_of(in);
    PUSH(ctx, &table->cies, cie);
    return (version == 1 || version == 3) && cie.code_align && cie.code_align <= 4 &&
           encoded_size(cie.fde_encoding) && encoded_size(cie.personality_encoding) &&
           (cie.lsda_encoding == DW_EH_PE_omit || encoded_size(cie.lsda_encoding));
}

static bool read_fde(struct context *ctx, struct table_reader *record, uint64_t cie_address,
                     struct unwind_table *table)
{
    size_t index = COUNT_BELOW(&table->cies, address, cie_address);
    if (index == table->cies.count || table->cies.at[index].address != cie_address)
        return false;
    const struct cie *cie = &table->cies.at[index];
    struct fde fde = {.cie = (uint32_t)index, .start = encoded_read(record, cie->fde_encoding)};
    fde.end = fde.start + encoded_read(record, cie->fde_encoding & 7);
    if (cie->has_augmentation_data) {
        uint64_t size = cursor_uleb(&record->in);
        struct table_reader data = *record;
        if (size && cie->lsda_encoding != DW_EH_PE_omit)
            fde.lsda = encoded_read(&data, cie->lsda_encoding);
        if (data.in.overrun || !cursor_take(&record->in, size))
            return false;
    }
    fde.instructions = rest_of(&record->in);
    if (fde.start && fde.end > fde.start) /* Linkers leave empty records for discarded code. */
        PUSH(ctx, &table->fdes, fde);
    return true;
}

static int by_start(const void *left, const void *right)
{
    const struct fde *a = left, *b = right;
    int order = ORDER(a->start, b->start);
    return order ? order : ORDER(a->instructions.bytes, b->instructions.bytes);
}

bool unwind_read(struct context *ctx, struct table_reader reader, struct unwind_table *table)
{
    struct cursor *in = &reader.in;
    while (in->size - in->at >= 4) {
        uint64_t start = in->at, length = cursor_uint(in, 4);
        if (!length) /* A terminator; some links leave one in the middle. */
            continue;
        if (!cursor_take(in, length))
            return false;
        struct table_reader record = {{.bytes = in->bytes + start, .size = length + 4, .at = 4},
                                      reader.address + start};
        uint64_t id = cursor_uint(&record.in, 4);
        bool sound = id ? read_fde(ctx, &record, record.address + 4 - id, table)
                        : read_cie(ctx, &record, table);
        if (!sound || record.in.overrun)
            return false;
    }
    SORT(&table->fdes, by_start);
    return true;
}

/* The operands of each instruction: fixed sizes, u and s for LEB128, b for a counted block. */
static const char *const operand_forms[] = {
    [DW_CFA_nop] = "",
    [DW_CFA_advance_loc1] = "1",
    [DW_CFA_advance_loc2] = "2",
    [DW_CFA_advance_loc4] = "4",
    [DW_CFA_offset_extended] = "uu",
    [DW_CFA_restore_extended] = "u",
    [DW_CFA_undefined] = "u",
    [DW_CFA_same_value] = "u",
    [DW_CFA_register] = "uu",
    [DW_CFA_remember_state] = "",
    [DW_CFA_restore_state] = "",
    [DW_CFA_def_cfa] = "uu",
    [DW_CFA_def_cfa_register] = "u",
    [DW_CFA_def_cfa_offset] = "u",
    [DW_CFA_def_cfa_expression] = "b",
    [DW_CFA_expression] = "ub",
    [DW_CFA_offset_extended_sf] = "us",
    [DW_CFA_def_cfa_sf] = "us",
    [DW_CFA_def_cfa_offset_sf] = "s",
    [DW_CFA_val_offset] = "uu",
    [DW_CFA_val_offset_sf] = "us",
    [DW_CFA_val_expression] = "ub",
    [DW_CFA_AARCH64_negate_ra_state] = "",
    [DW_CFA_GNU_args_size] = "u",
    [DW_CFA_GNU_negative_offset_extended] = "uu",
};

static uint64_t read_operand(struct cursor *in, char form)
{
    if (form == 's')
        return (uint64_t)cursor_sleb(in);
    if (form != 'u' && form != 'b')
        return cursor_uint(in, (size_t)(form - '0'));
    uint64_t value = cursor_uleb(in);
    if (form == 'b')
        cursor_take(in, value);
    return value;
}

bool cfi_next(struct cursor *in, struct cfi_step *step)
{
    if (in->at == in->size)
        return false;
    uint64_t start = in->at;
    uint8_t byte = (uint8_t)cursor_uint(in, 1);
    *step = (struct cfi_step){.opcode = byte, .bytes = in->bytes + start};
    if (byte >= DW_CFA_advance_loc) {
        step->opcode = byte & 0xc0;
        step->first = byte & 0x3f;
        if (step->opcode == DW_CFA_offset)
            step->second = cursor_uleb(in);
    } else if (byte < COUNT_OF(operand_forms) && operand_forms[byte]) {
        const char *forms = operand_forms[byte];
        step->first = forms[0] ? read_operand(in, forms[0]) : 0;
        step->second = forms[0] && forms[1] ? read_operand(in, forms[1]) : 0;
    } else {
        in->overrun = true;
    }
    step->size = in->at - start;
    return !in->overrun;
}
