/* Patching and copying x86-64 instructions. */
#include "arch/x86_64/x86_64.h"

enum {
    OPCODE_JCC_NEAR = 0x70,
    OPCODE_JCC_FAR = 0x80, /* After OPCODE_ESCAPE. */
    OPCODE_ESCAPE = 0x0f,
    OPCODE_LOOPNE = 0xe0,
    OPCODE_JRCXZ = 0xe3,
    OPCODE_CALL = 0xe8,
    OPCODE_JMP_FAR = 0xe9,
    OPCODE_JMP_NEAR = 0xeb,
};

static bool fits(uint64_t value, unsigned width)
{
    return sign_extend(value, width * 8) == (int64_t)value;
}

/* Only `movabs` has a displacement that runs to eight bytes, and nothing follows it there. */
static unsigned displacement_width(const struct insn *insn)
{
    bool wide = !insn->detail[IMMEDIATE_AT] && insn->length - insn->detail[DISPLACEMENT_AT] == 8;
    return wide ? 8 : 4;
}

bool x86_read_field(const struct insn *insn, const uint8_t *bytes, unsigned offset,
                    enum field *field, uint64_t *address)
{
    bool is_displacement = offset == insn->detail[DISPLACEMENT_AT];
    if (!offset || (!is_displacement && offset != insn->detail[IMMEDIATE_AT]))
        return false;
    if (is_displacement ? insn->traits & TRAIT_PC_RELATIVE : insn_is_direct_branch(insn)) {
        *field = FIELD_PC_RELATIVE;
        *address = insn->target;
        return true;
    }
    unsigned width = is_displacement ? displacement_width(insn) : insn->detail[IMMEDIATE_WIDTH];
    *field = is_displacement ? FIELD_DISPLACEMENT : FIELD_IMMEDIATE;
    *address = (uint64_t)sign_extend(load_le(bytes + offset, width), width * 8);
    return width >= 4;
}

bool x86_patch(const struct insn *insn, uint8_t *bytes, uint64_t place, enum field field,
               uint64_t address)
{
    bool in_immediate = field == FIELD_IMMEDIATE || insn_is_direct_branch(insn);
    unsigned width = in_immediate ? insn->detail[IMMEDIATE_WIDTH] : displacement_width(insn);
    uint64_t value = field == FIELD_PC_RELATIVE ? address - (place + insn->length) : address;
    if (!fits(value, width))
        return false;
    store_le(bytes + insn->detail[in_immediate ? IMMEDIATE_AT : DISPLACEMENT_AT], width, value);
    return true;
}

void x86_emit_copy(struct assembly *out, const struct insn *insn, const uint8_t *bytes)
{
    uint64_t place = assembly_here(out);
    uint8_t *copy = out->bytes + out->size;
    assembly_append(out, bytes, insn->length);
    if (insn->traits & TRAIT_PC_RELATIVE)
        out->out_of_range |= !x86_patch(insn, copy, place, FIELD_PC_RELATIVE, insn->target);
}

static void emit_conditional(struct assembly *out, const struct insn *insn, const uint8_t *bytes,
                             uint64_t target, bool near)
{
    unsigned field = insn->detail[IMMEDIATE_AT];
    uint8_t opcode = bytes[field - 1], group = opcode & 0xf0, condition = opcode & 0x0f;
    if (group == OPCODE_JCC_NEAR || group == OPCODE_JCC_FAR) {
        if (!near)
            assembly_put(out, 1, OPCODE_ESCAPE);
        assembly_put(out, 1, (near ? OPCODE_JCC_NEAR : OPCODE_JCC_FAR) | condition);
        x86_put_distance(out, near ? 1 : 4, target);
        return;
    }
    /* xbegin has only a far form; loop and jrcxz have only a near one, and need a detour. */
    assembly_append(out, bytes, field);
    if (opcode < OPCODE_LOOPNE || opcode > OPCODE_JRCXZ || near) {
        x86_put_distance(out, insn->detail[IMMEDIATE_WIDTH], target);
        return;
    }
    assembly_append(out, (const uint8_t[]){2, OPCODE_JMP_NEAR, 5, OPCODE_JMP_FAR}, 4);
    x86_put_distance(out, 4, target);
}

void x86_emit_branch(struct assembly *out, const struct insn *insn, const uint8_t *bytes,
                     uint64_t target, bool near)
{
    if (insn && insn->flow == FLOW_BRANCH) {
        emit_conditional(out, insn, bytes, target, near);
    } else if (insn && insn_is_call(insn)) {
        assembly_put(out, 1, OPCODE_CALL);
        x86_put_distance(out, 4, target);
    } else {
        assembly_put(out, 1, near ? OPCODE_JMP_NEAR : OPCODE_JMP_FAR);
        x86_put_distance(out, near ? 1 : 4, target);
    }
}

/* The multi-byte no-ops that Intel's manual recommends. */
void x86_emit_padding(struct assembly *out, unsigned size)
{
    static const uint8_t nops[][8] = {
        {0x90},
        {0x66, 0x90},
        {0x0f, 0x1f, 0x00},
        {0x0f, 0x1f, 0x40, 0x00},
        {0x0f, 0x1f, 0x44, 0x00, 0x00},
        {0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00},
        {0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00},
        {0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00},
    };
    for (unsigned step; size; size -= step) {
        step = MIN(size, 8);
        assembly_append(out, nops[step - 1], step);
    }
}
