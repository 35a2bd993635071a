/* From Zydis's full description of an instruction to struct insn. */
#include <Zydis/Zydis.h>

#include "arch/x86_64/x86_64.h"

struct decoded {
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static uint8_t register_number(ZydisRegister name)
{
    if (name >= ZYDIS_REGISTER_RAX && name <= ZYDIS_REGISTER_R15)
        return (uint8_t)(name - ZYDIS_REGISTER_RAX);
    if (name >= ZYDIS_REGISTER_EAX && name <= ZYDIS_REGISTER_R15D)
        return (uint8_t)(name - ZYDIS_REGISTER_EAX);
    if (name >= ZYDIS_REGISTER_AX && name <= ZYDIS_REGISTER_R15W)
        return (uint8_t)(name - ZYDIS_REGISTER_AX);
    /* The byte registers run al, cl, dl, bl, ah, ch, dh, bh, spl, ... */
    if (name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_R15B)
        return (uint8_t)(name - ZYDIS_REGISTER_AH);
    if (name >= ZYDIS_REGISTER_AL && name <= ZYDIS_REGISTER_BL)
        return (uint8_t)(name - ZYDIS_REGISTER_AL);
    return NO_REGISTER;
}

static uint8_t operand_register(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? register_number(operand->reg.value)
                                                        : NO_REGISTER;
}

static regset flag_groups(ZydisAccessedFlagsMask mask, bool need_all)
{
    const ZydisAccessedFlagsMask status = ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF | ZYDIS_CPUFLAG_ZF |
                                          ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF;
    bool has_status = need_all ? (mask & status) == status : (mask & status) != 0;
    return (mask & ZYDIS_CPUFLAG_CF ? register_bit(CARRY) : 0) |
           (has_status ? register_bit(STATUS) : 0);
}

/* A shift by zero and a repeat of zero leave the flags as they were. */
static bool may_keep_flags(const struct decoded *d)
{
    ZydisInstructionCategory category = d->info.meta.category;
    if (category != ZYDIS_CATEGORY_SHIFT && category != ZYDIS_CATEGORY_ROTATE)
        return category == ZYDIS_CATEGORY_STRINGOP || category == ZYDIS_CATEGORY_SYSCALL ||
               category == ZYDIS_CATEGORY_INTERRUPT;
    const ZydisDecodedOperand *count = &d->operands[MAX(d->info.operand_count_visible, 1) - 1];
    uint64_t mask = d->info.operand_width == 64 ? 63 : 31;
    return count->type != ZYDIS_OPERAND_TYPE_IMMEDIATE || !(count->imm.value.u & mask);
}

static void read_registers(const struct decoded *d, struct insn *insn)
{
    ZydisMnemonic mnemonic = d->info.mnemonic;
    /* Compilers rely on bsf and bsr keeping their destination when the source is zero, and on
     * rdssp keeping its own when there is no shadow stack. */
    bool may_keep = mnemonic == ZYDIS_MNEMONIC_BSF || mnemonic == ZYDIS_MNEMONIC_BSR ||
                    mnemonic == ZYDIS_MNEMONIC_RDSSPD || mnemonic == ZYDIS_MNEMONIC_RDSSPQ;
    ZydisInstructionCategory category = d->info.meta.category;
    /* Zydis 4.0 does not list the pointers that scas, cmps, ins and outs advance. */
    bool advances = category == ZYDIS_CATEGORY_STRINGOP || category == ZYDIS_CATEGORY_IOSTRINGOP;
    for (unsigned i = 0; i < d->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &d->operands[i];
        regset bit = register_bit(operand_register(operand));
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            insn->reads |= register_bit(register_number(operand->mem.base)) |
                           register_bit(register_number(operand->mem.index));
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && advances)
            insn->changes |= register_bit(register_number(operand->mem.base));
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
            insn->reads |= bit;
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            insn->changes |= bit;
        if (operand->actions & ZYDIS_OPERAND_ACTION_WRITE && operand->size >= 32 && !may_keep)
            insn->kills |= bit;
    }
    const ZydisAccessedFlags *flags = d->info.cpu_flags;
    if (flags) {
        ZydisAccessedFlagsMask written =
            flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
        insn->reads |= flag_groups(flags->tested, false);
        insn->changes |= flag_groups(written, false);
        insn->kills |= may_keep_flags(d) ? 0 : flag_groups(written, true);
    }
    /* The kernel's arguments and result, and whatever a hypervisor or a handler looks at. */
    if (category == ZYDIS_CATEGORY_SYSCALL || category == ZYDIS_CATEGORY_INTERRUPT ||
        category == ZYDIS_CATEGORY_VTX || category == ZYDIS_CATEGORY_SGX ||
        category == ZYDIS_CATEGORY_IO || category == ZYDIS_CATEGORY_PADLOCK) {
        insn->reads |= ~X86_FLAGS;
        insn->changes |= register_bit(RAX);
    }
}

static void read_flow(const struct decoded *d, struct insn *insn)
{
    bool direct = d->info.raw.imm[0].is_relative;
    if (direct)
        insn->target = insn_end(insn) + d->info.raw.imm[0].value.u;
    switch (d->info.meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        insn->flow = direct ? FLOW_BRANCH : FLOW_NEXT; /* xend is filed here too. */
        break;
    case ZYDIS_CATEGORY_UNCOND_BR:
        if (d->info.mnemonic == ZYDIS_MNEMONIC_JMP)
            insn->flow = direct ? FLOW_JUMP : FLOW_JUMP_INDIRECT;
        break;
    case ZYDIS_CATEGORY_CALL:
        insn->flow = direct ? FLOW_CALL : FLOW_CALL_INDIRECT;
        break;
    case ZYDIS_CATEGORY_RET:
        insn->flow = FLOW_RETURN;
        break;
    default:
        if (d->info.mnemonic == ZYDIS_MNEMONIC_UD2 || d->info.mnemonic == ZYDIS_MNEMONIC_UD1 ||
            d->info.mnemonic == ZYDIS_MNEMONIC_HLT)
            insn->flow = FLOW_STOP;
    }
    if (insn->flow == FLOW_JUMP_INDIRECT || insn->flow == FLOW_CALL_INDIRECT)
        insn->source = operand_register(&d->operands[0]);
    if (d->info.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
        (direct && d->info.raw.imm[0].size == 16))
        insn->traits |= TRAIT_IMMOVABLE;
}

/* Whether an instruction touches other bytes than its operand's address and size say. */
static bool extent_is_unknown(const struct decoded *d, const ZydisDecodedOperand *memory)
{
    switch (d->info.mnemonic) {
    case ZYDIS_MNEMONIC_VMASKMOVPS:
    case ZYDIS_MNEMONIC_VMASKMOVPD:
    case ZYDIS_MNEMONIC_VPMASKMOVD:
    case ZYDIS_MNEMONIC_VPMASKMOVQ:
    case ZYDIS_MNEMONIC_POP: /* Its address is formed after the stack pointer has moved. */
        return true;
    case ZYDIS_MNEMONIC_BT:
    case ZYDIS_MNEMONIC_BTS:
    case ZYDIS_MNEMONIC_BTR:
    case ZYDIS_MNEMONIC_BTC:
        return d->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER;
    default:
        break;
    }
    return d->info.avx.mask.mode > ZYDIS_MASK_MODE_DISABLED ||
           memory->mem.type != ZYDIS_MEMOP_TYPE_MEM || !memory->size || memory->size > 512 ||
           d->info.address_width != 64 || d->info.raw.disp.size == 64 ||
           d->info.meta.category == ZYDIS_CATEGORY_COMPRESS ||
           d->info.meta.category == ZYDIS_CATEGORY_EXPAND;
}

static bool is_hint(const struct decoded *d)
{
    ZydisInstructionCategory category = d->info.meta.category;
    return category == ZYDIS_CATEGORY_PREFETCH || category == ZYDIS_CATEGORY_PREFETCHWT1 ||
           category == ZYDIS_CATEGORY_CLFLUSHOPT || category == ZYDIS_CATEGORY_CLWB ||
           category == ZYDIS_CATEGORY_CLDEMOTE || d->info.mnemonic == ZYDIS_MNEMONIC_CLFLUSH;
}

static uint8_t access_of(const ZydisDecodedOperand *memory)
{
    return (memory->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? ACCESS_READ : 0) |
           (memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? ACCESS_WRITE : 0);
}

static void read_memory(const struct decoded *d, const ZydisDecodedOperand *memory,
                        struct insn *insn)
{
    insn->base = register_number(memory->mem.base);
    insn->index = register_number(memory->mem.index);
    insn->scale = memory->mem.scale;
    insn->displacement = (int32_t)memory->mem.disp.value;
    if (memory->mem.base == ZYDIS_REGISTER_RIP || memory->mem.base == ZYDIS_REGISTER_EIP) {
        insn->traits |= TRAIT_PC_RELATIVE;
        insn->target = insn_end(insn) + (uint64_t)memory->mem.disp.value;
        insn->displacement = 0;
    }
    bool thread_local =
        memory->mem.segment == ZYDIS_REGISTER_FS || memory->mem.segment == ZYDIS_REGISTER_GS;
    if (memory->mem.type == ZYDIS_MEMOP_TYPE_AGEN || thread_local || is_hint(d))
        return;
    insn->size = memory->size / 8;
    insn->access = access_of(memory);
    if (extent_is_unknown(d, memory))
        insn->traits |= TRAIT_UNCHECKABLE;
}

/* movs and stos, as a write through rdi. A move names rsi as its `source`. */
static void read_string_operation(const struct decoded *d, struct insn *insn)
{
    bool moves = d->info.opcode == 0xa4 || d->info.opcode == 0xa5;
    if ((!moves && d->info.opcode != 0xaa && d->info.opcode != 0xab) || d->info.address_width != 64)
        return;
    insn->base = RDI;
    insn->source = moves ? RSI : NO_REGISTER;
    insn->size = d->operands[0].size / 8;
    insn->access = ACCESS_WRITE;
    if (d->info.attributes & ZYDIS_ATTRIB_HAS_REP)
        insn->traits |= TRAIT_BLOCK;
}

static void set_linear(struct insn *insn, uint8_t base, uint8_t index, int64_t scale,
                       int64_t displacement)
{
    if (scale != (int16_t)scale || displacement != (int32_t)displacement)
        return;
    insn->operation = OP_LINEAR;
    insn->base = base;
    insn->index = index;
    insn->scale = (int16_t)scale;
    insn->displacement = (int32_t)displacement;
}

static void set_top_bits(struct insn *insn, uint64_t most)
{
    if (most > INT32_MAX)
        return;
    insn->operation = OP_TOP_BITS;
    insn->displacement = (int32_t)most;
}

/* Instructions that compute a 32- or 64-bit register from registers and constants. */
static void read_arithmetic(const struct decoded *d, struct insn *insn)
{
    const uint8_t none = NO_REGISTER, to = insn->result;
    uint8_t from = operand_register(&d->operands[1]);
    const ZydisDecodedOperand *last = &d->operands[MAX(d->info.operand_count_visible, 1) - 1];
    bool has_constant = last->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    int64_t constant = has_constant ? last->imm.value.s : 0;
    if (d->info.operand_width == 32)
        constant = (int32_t)constant;

    switch (d->info.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVSXD:
        if (has_constant || from != none)
            set_linear(insn, from, none, 0, constant);
        break;
    case ZYDIS_MNEMONIC_CDQE:
        set_linear(insn, RAX, none, 0, 0);
        break;
    case ZYDIS_MNEMONIC_ADD:
        set_linear(insn, to, from, 1, constant);
        break;
    case ZYDIS_MNEMONIC_SUB:
        set_linear(insn, to, from, -1, -constant);
        break;
    case ZYDIS_MNEMONIC_INC:
        set_linear(insn, to, none, 0, 1);
        break;
    case ZYDIS_MNEMONIC_DEC:
        set_linear(insn, to, none, 0, -1);
        break;
    case ZYDIS_MNEMONIC_NEG:
        set_linear(insn, none, to, -1, 0);
        break;
    case ZYDIS_MNEMONIC_NOT:
        set_linear(insn, none, to, -1, -1);
        break;
    case ZYDIS_MNEMONIC_SHL:
        if (has_constant && constant >= 0 && constant < 15)
            set_linear(insn, none, to, 1 << constant, 0);
        break;
    case ZYDIS_MNEMONIC_SHR:
        if (has_constant && constant >= 0 && constant < d->info.operand_width)
            set_top_bits(insn, UINT64_MAX >> (64 - d->info.operand_width) >> constant);
        break;
    case ZYDIS_MNEMONIC_AND:
        if (has_constant && constant < 0 && d->info.operand_width == 64) {
            insn->operation = OP_ROUND;
            insn->source = to;
        } else if (has_constant) {
            insn->operation = OP_NUMBER;
        }
        break;
    case ZYDIS_MNEMONIC_IMUL:
        if (has_constant)
            set_linear(insn, none, from, constant, 0);
        break;
    default:
        break;
    }
    if ((d->info.mnemonic == ZYDIS_MNEMONIC_XOR || d->info.mnemonic == ZYDIS_MNEMONIC_SUB) &&
        from == to) {
        set_linear(insn, none, none, 0, 0);
        insn->reads = 0;
    }
}

static bool makes_number(const struct decoded *d)
{
    switch (d->info.mnemonic) {
    case ZYDIS_MNEMONIC_IMUL:
    case ZYDIS_MNEMONIC_MUL:
    case ZYDIS_MNEMONIC_IDIV:
    case ZYDIS_MNEMONIC_DIV:
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVZX:
    case ZYDIS_MNEMONIC_SARX:
    case ZYDIS_MNEMONIC_SHLX:
    case ZYDIS_MNEMONIC_SHRX:
    case ZYDIS_MNEMONIC_BSF:
    case ZYDIS_MNEMONIC_BSR:
    case ZYDIS_MNEMONIC_LZCNT:
    case ZYDIS_MNEMONIC_TZCNT:
    case ZYDIS_MNEMONIC_POPCNT:
        return true;
    default:
        return d->info.meta.category == ZYDIS_CATEGORY_SHIFT ||
               d->info.meta.category == ZYDIS_CATEGORY_SETCC ||
               d->info.meta.category == ZYDIS_CATEGORY_CONVERT;
    }
}

/* Unoptimised code steps its pointers where they lie, in the frame. */
static void read_step_in_memory(const struct decoded *d, struct insn *insn)
{
    ZydisMnemonic mnemonic = d->info.mnemonic;
    bool subtracts = mnemonic == ZYDIS_MNEMONIC_SUB || mnemonic == ZYDIS_MNEMONIC_DEC;
    if ((!subtracts && mnemonic != ZYDIS_MNEMONIC_ADD && mnemonic != ZYDIS_MNEMONIC_INC) ||
        insn->traits & TRAIT_PC_RELATIVE)
        return;
    const ZydisDecodedOperand *amount = &d->operands[1];
    uint64_t constant = amount->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? amount->imm.value.u : 1;
    insn->source = operand_register(amount);
    insn->operation = subtracts && insn->source != NO_REGISTER ? OP_SUB_STORED : OP_ADD_STORED;
    insn->target = subtracts ? -constant : constant;
}

static void read_operation(const struct decoded *d, struct insn *insn, bool has_memory)
{
    ZydisMnemonic mnemonic = d->info.mnemonic;
    uint8_t first = operand_register(&d->operands[0]), second = operand_register(&d->operands[1]);
    bool moves = mnemonic == ZYDIS_MNEMONIC_MOV || mnemonic == ZYDIS_MNEMONIC_MOVSXD;
    if (mnemonic == ZYDIS_MNEMONIC_CMP) {
        insn->operation = OP_COMPARE;
        insn->source = first;
        insn->second = second;
        return;
    }
    if (moves && insn->access == ACCESS_WRITE) {
        insn->operation = OP_STORE;
        insn->source = second;
        return;
    }
    if (mnemonic == ZYDIS_MNEMONIC_PUSH && d->info.operand_width == 64) {
        insn->operation = OP_PUSH;
        insn->source = first;
        return;
    }
    if (insn->access == (ACCESS_READ | ACCESS_WRITE))
        read_step_in_memory(d, insn);
    else if (makes_number(d))
        insn->operation = OP_NUMBER;
    if (!(insn->changes & register_bit(first)) || d->operands[0].size < 32)
        return;
    insn->result = first;
    if (d->operands[0].size == 32 || mnemonic == ZYDIS_MNEMONIC_MOVSXD ||
        mnemonic == ZYDIS_MNEMONIC_CDQE)
        insn->traits |= TRAIT_NARROW;
    if (mnemonic == ZYDIS_MNEMONIC_LEA) {
        insn->operation = OP_LINEAR;
    } else if (mnemonic == ZYDIS_MNEMONIC_POP) {
        insn->operation = OP_POP;
    } else if (d->info.meta.category == ZYDIS_CATEGORY_CMOV) {
        insn->operation = OP_SELECT;
        insn->source = second;
        insn->second = first;
    } else if (!has_memory) {
        read_arithmetic(d, insn);
    } else if (insn->access && moves) {
        insn->operation = OP_LOAD;
    } else if (insn->access && (mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB)) {
        insn->operation = mnemonic == ZYDIS_MNEMONIC_ADD ? OP_ADD_LOADED : OP_SUB_LOADED;
    }
}

static void read_fields(const struct decoded *d, struct insn *insn)
{
    const ZydisDecodedInstructionRaw *raw = &d->info.raw;
    if (raw->disp.size >= 32)
        insn->detail[DISPLACEMENT_AT] = raw->disp.offset;
    insn->detail[IMMEDIATE_AT] = raw->imm[0].offset;
    insn->detail[IMMEDIATE_WIDTH] = raw->imm[0].size / 8;
    if (raw->imm[0].size == 64) {
        insn->traits |= TRAIT_WIDE_IMMEDIATE;
        insn->target = raw->imm[0].value.u;
    }
}

static bool decode_fully(const uint8_t *bytes, uint64_t available, struct decoded *d)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, available, &d->info, d->operands));
}

/* The word at %fs:0 holds its own address. */
struct thread_use x86_thread_use(const struct insn *insn, const uint8_t *bytes)
{
    enum {
        PREFIX_FS = 0x64,
        MOST_PREFIXES = 4
    };
    struct decoded d;
    if (insn->access || insn->flow != FLOW_NEXT || insn->traits & TRAIT_PADDING ||
        !memchr(bytes, PREFIX_FS, MIN(insn->length, MOST_PREFIXES)) ||
        !decode_fully(bytes, insn->length, &d))
        return (struct thread_use){0};
    const ZydisDecodedOperand *memory = d.operands, *end = memory + d.info.operand_count_visible;
    while (memory < end && memory->type != ZYDIS_OPERAND_TYPE_MEMORY)
        memory++;
    if (memory == end || memory->mem.segment != ZYDIS_REGISTER_FS || is_hint(&d) ||
        extent_is_unknown(&d, memory) || insn->traits & TRAIT_PC_RELATIVE)
        return (struct thread_use){0};
    if (insn->base != NO_REGISTER || insn->index != NO_REGISTER)
        return (struct thread_use){THREAD_ACCESS, memory->size / 8, access_of(memory)};
    if (insn->displacement || insn->result == NO_REGISTER || insn->traits & TRAIT_NARROW)
        return (struct thread_use){0};
    return (struct thread_use){.kind = d.info.mnemonic == ZYDIS_MNEMONIC_MOV   ? THREAD_LOADED
                                       : d.info.mnemonic == ZYDIS_MNEMONIC_ADD ? THREAD_ADDED
                                                                               : THREAD_UNUSED};
}

bool x86_decode(const uint8_t *bytes, uint64_t available, uint64_t address, struct insn *insn)
{
    unsigned ignored;
    return x86_decode_further(bytes, available, address, insn, &ignored);
}

bool x86_decode_further(const uint8_t *bytes, uint64_t available, uint64_t address,
                        struct insn *insn, unsigned *byte_displacement)
{
    struct decoded d;
    if (!decode_fully(bytes, available, &d))
        return false;
    /* EVEX scales its displacement. */
    const bool has_byte = d.info.raw.disp.size == 8 &&
                          d.info.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
                          d.info.mnemonic != ZYDIS_MNEMONIC_NOP;
    *byte_displacement = has_byte ? d.info.raw.disp.offset : 0;
    *insn = (struct insn){.address = address, .length = d.info.length};
    insn->base = insn->index = insn->result = insn->source = insn->second = NO_REGISTER;

    if (d.info.mnemonic == ZYDIS_MNEMONIC_NOP || d.info.mnemonic == ZYDIS_MNEMONIC_INT3) {
        insn->traits =
            TRAIT_PADDING | (d.info.mnemonic == ZYDIS_MNEMONIC_NOP ? TRAIT_NO_EFFECT : 0);
        return true;
    }
    if (d.info.mnemonic == ZYDIS_MNEMONIC_ENDBR64)
        insn->traits = TRAIT_LANDING | TRAIT_NO_INSERT;
    if (d.info.mnemonic == ZYDIS_MNEMONIC_STD)
        insn->traits = TRAIT_DOWNWARD;
    read_registers(&d, insn);
    read_flow(&d, insn);
    read_fields(&d, insn);
    bool has_memory = false;
    for (unsigned i = 0; i < d.info.operand_count_visible; i++) {
        if (d.operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY) {
            read_memory(&d, &d.operands[i], insn);
            has_memory = true;
        }
    }
    if (d.info.meta.category == ZYDIS_CATEGORY_STRINGOP)
        read_string_operation(&d, insn);
    else if (insn->flow == FLOW_NEXT)
        read_operation(&d, insn, has_memory);
    return true;
}
