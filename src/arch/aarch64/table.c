#include <elf.h>

#include "arch/aarch64/aarch64.h"
#include "runtime/aarch64/stub.h"

/* In AAELF64, but not yet in every <elf.h>. */
enum {
    RELOCATION_WITHDRAWN_NONE = 256,
    RELOCATION_PLT32 = 314,
    RELOCATION_GOTPCREL32 = 315,
};

static struct reloc_form classify(uint32_t type)
{
#define FORM(name, kind, width, half) [R_AARCH64_##name] = { RELOC_##kind, width, HALF_##half }
    static const struct reloc_form forms[] = {
        FORM(NONE, NONE, 0, BOTH),
        [RELOCATION_WITHDRAWN_NONE] = {RELOC_NONE, 0, HALF_BOTH},
        FORM(ABS64, ABSOLUTE, 8, BOTH),
        FORM(ABS32, ABSOLUTE, 4, BOTH),
        FORM(PREL64, PC_RELATIVE, 8, BOTH),
        FORM(PREL32, PC_RELATIVE, 4, BOTH),
        FORM(PREL16, PC_RELATIVE, 2, BOTH),
        [RELOCATION_PLT32] = {RELOC_PC_RELATIVE, 4, HALF_BOTH},
        [RELOCATION_GOTPCREL32] = {RELOC_NONE, 4, HALF_BOTH},
        FORM(GOTREL64, GOT_OFFSET, 8, BOTH),
        FORM(GOTREL32, GOT_OFFSET, 4, BOTH),
        FORM(TSTBR14, PC_RELATIVE, 4, BOTH),
        FORM(CONDBR19, PC_RELATIVE, 4, BOTH),
        FORM(JUMP26, PC_RELATIVE, 4, BOTH),
        FORM(CALL26, PC_RELATIVE, 4, BOTH),
        FORM(LD_PREL_LO19, PC_RELATIVE, 4, SHORT),
        FORM(ADR_PREL_LO21, PC_RELATIVE, 4, SHORT),
        FORM(ADR_PREL_PG_HI21, PC_RELATIVE, 4, HIGH),
        FORM(ADR_PREL_PG_HI21_NC, PC_RELATIVE, 4, HIGH),
        FORM(ADD_ABS_LO12_NC, PC_RELATIVE, 4, LOW),
        FORM(LDST8_ABS_LO12_NC, PC_RELATIVE, 4, LOW),
        FORM(LDST16_ABS_LO12_NC, PC_RELATIVE, 4, LOW),
        FORM(LDST32_ABS_LO12_NC, PC_RELATIVE, 4, LOW),
        FORM(LDST64_ABS_LO12_NC, PC_RELATIVE, 4, LOW),
        FORM(LDST128_ABS_LO12_NC, PC_RELATIVE, 4, LOW),
        FORM(ADR_GOT_PAGE, VIA_GOT, 4, HIGH),
        FORM(LD64_GOT_LO12_NC, VIA_GOT, 4, LOW),
        FORM(LD64_GOTPAGE_LO15, VIA_GOT, 4, LOW),
        FORM(LD64_GOTOFF_LO15, VIA_GOT, 4, LOW),
        FORM(GOT_LD_PREL19, VIA_GOT, 4, BOTH),
        FORM(COPY, COPY, 0, BOTH),
        FORM(GLOB_DAT, GOT_SLOT, 8, BOTH),
        FORM(JUMP_SLOT, PLT_SLOT, 8, BOTH),
        FORM(RELATIVE, RELATIVE, 8, BOTH),
        FORM(TLS_DTPMOD, TLS, 8, BOTH),
        FORM(TLS_DTPREL, TLS, 8, BOTH),
        FORM(TLS_TPREL, TLS, 8, BOTH),
        FORM(TLSDESC, TLS, 16, BOTH),
        FORM(IRELATIVE, IRELATIVE, 8, BOTH),
    };
#undef FORM
    if (type >= R_AARCH64_TLSGD_ADR_PREL21 && type <= R_AARCH64_TLSLD_LDST128_DTPREL_LO12_NC)
        return (struct reloc_form){RELOC_TLS, 4, HALF_BOTH};
    if (type >= R_AARCH64_MOVW_GOTOFF_G0 && type <= R_AARCH64_MOVW_GOTOFF_G3)
        return (struct reloc_form){RELOC_NONE, 4, HALF_BOTH};
    /* The large code model builds an address from four moves, which are left as they are. */
    if ((type >= R_AARCH64_MOVW_UABS_G0 && type <= R_AARCH64_MOVW_SABS_G2) ||
        (type >= R_AARCH64_MOVW_PREL_G0 && type <= R_AARCH64_MOVW_PREL_G3))
        return (struct reloc_form){RELOC_PC_RELATIVE, 4, HALF_SHORT};
    return type < COUNT_OF(forms) ? forms[type] : (struct reloc_form){RELOC_UNKNOWN, 0, HALF_BOTH};
}

/* tbz or tbnz; movk; or and, ands or tst with a run of ones that does not repeat. */
static uint64_t mask_of(const struct insn *insn, const uint8_t *bytes)
{
    uint32_t word = (uint32_t)load_le(bytes, insn->length), opcode = a64_bits(word, 23, 8);
    if (a64_bits(word, 25, 6) == 0x1b)
        return (uint64_t)1 << (a64_bits(word, 31, 1) << 5 | a64_bits(word, 19, 5));
    if (opcode == 0xe5)
        return (uint64_t)a64_bits(word, 5, 16) << 16 * a64_bits(word, 21, 2);
    unsigned size = a64_bits(word, 22, 1) ? 64 : 32, ones = a64_bits(word, 10, 6) + 1;
    if ((opcode != 0x24 && opcode != 0xe4) || ones >= size)
        return 0;
    return (((uint64_t)1 << ones) - 1) << (size - a64_bits(word, 16, 6)) % size;
}

/* An entry is `adrp x16; ldr x17, [x16, ...]`, perhaps after `bti c`. */
static uint64_t plt_slot(const uint8_t *bytes, uint64_t available, uint64_t address)
{
    struct insn page, load;
    if (!a64_decode(bytes, available, address, &page))
        return 0;
    uint64_t at = page.traits & TRAIT_LANDING ? 4 : 0;
    if (!a64_decode(bytes + at, available - at, address + at, &page) ||
        !a64_decode(bytes + at + 4, available - at - 4, address + at + 4, &load) ||
        !(page.traits & TRAIT_HIGH_HALF) || load.operation != OP_LOAD || load.base != page.result)
        return 0;
    return page.target + (uint64_t)load.displacement;
}

/* $x and $d, each with an optional suffix after a dot. */
static enum mapping mapping_of(const char *name)
{
    if (name[0] != '$' || !name[1] || (name[2] && name[2] != '.'))
        return MAPPING_NONE;
    return name[1] == 'x' ? MAPPING_CODE : name[1] == 'd' ? MAPPING_DATA : MAPPING_NONE;
}

static const struct split_addressing split_addressing = {
    .page = A64_PAGE,
    .complete = a64_complete,
    .low_half = a64_low_half,
};

static regset dwarf_register(uint64_t number)
{
    return number <= A64_FP ? register_bit((unsigned)number) : 0;
}

const struct arch arch_aarch64 = {
    .machine = EM_AARCH64,
    .name = "aarch64",
    .page_size = 65536,
    .reach = INT32_MAX, /* adrp goes twice as far, but unwind tables do not. */
    .branch_reach = 1 << 27,
    .anchor_reach = 4096,
    .insn_align = 4,
    .has_one_insn_size = true,
    .gold_misplaces_relocs = true,
    .code_align = 16,
    .shadow_offset = A64_SHADOW_OFFSET,
    .reloc_relative = R_AARCH64_RELATIVE,
    .reloc_got_slot = R_AARCH64_GLOB_DAT,
    .abi =
        {
            .stack_pointer = A64_SP,
            .frame_pointer = A64_FP,
            .dwarf_stack_pointer = 31,
            .argument_count = 8,
            .arguments = {0, 1, 2, 3, 4, 5, 6, 7},
            /* x8 points to a large result. The static chain is x18 for gcc and x15 for clang.
             * preserve_none passes arguments in x9 to x14. */
            .call_inputs = 0xffff | 1 << 18,
            .results = 0x3,
            .callee_saved = 0x3ffc0000 | (regset)1 << A64_SP,
            .scratch = A64_SCRATCH,
            .veneer_scratch = 1 << A64_IP0,
            .plt_scratch = 3 << A64_IP0,
        },
    .split = &split_addressing,
    .classify = classify,
    .mapping_of = mapping_of,
    .dwarf_register = dwarf_register,
    .decode = a64_decode,
    .read_field = a64_read_field,
    .patch = a64_patch,
    .read_dispatch = a64_read_dispatch,
    .mask_of = mask_of,
    .plt_slot = plt_slot,
    .emit_copy = a64_emit_copy,
    .emit_branch = a64_emit_branch,
    .emit_distant_branch = a64_emit_distant_branch,
    .emit_padding = a64_emit_padding,
    .emit_check = a64_emit_check,
    .emit_stub = a64_emit_stub,
    .stub_size = STUB_SIZE,
    .readback = &a64_readback,
    .stub_unwind = {.return_column = A64_LR,
                    .return_address_bias = 4,
                    .describe = a64_describe_stubs},
};
