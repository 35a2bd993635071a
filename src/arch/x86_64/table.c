#include <elf.h>

#include "arch/x86_64/x86_64.h"

#define BIT(number) ((regset)1 << (number))

static struct reloc_form classify(uint32_t type)
{
#define FORM(name, kind, width) [R_X86_64_##name] = { RELOC_##kind, width, HALF_BOTH }
    static const struct reloc_form forms[] = {
        FORM(NONE, NONE, 0),           FORM(SIZE32, NONE, 4),
        FORM(SIZE64, NONE, 8),         FORM(GOTPC32, NONE, 4),
        FORM(GOTPC64, NONE, 8),        FORM(GOT32, NONE, 4),
        FORM(GOT64, NONE, 8),          FORM(GOTPLT64, NONE, 8),
        FORM(PLTOFF64, NONE, 8),       FORM(GOTPCREL64, NONE, 8),
        FORM(64, ABSOLUTE, 8),         FORM(32, ABSOLUTE, 4),
        FORM(32S, ABSOLUTE, 4),        FORM(PC32, PC_RELATIVE, 4),
        FORM(PLT32, PC_RELATIVE, 4),   FORM(PC64, PC_RELATIVE, 8),
        FORM(PC8, PC_RELATIVE, 1),     FORM(GOTPCREL, VIA_GOT, 4),
        FORM(GOTPCRELX, VIA_GOT, 4),   FORM(REX_GOTPCRELX, VIA_GOT, 4),
        FORM(GOTOFF64, GOT_OFFSET, 8), FORM(RELATIVE, RELATIVE, 8),
        FORM(IRELATIVE, IRELATIVE, 8), FORM(GLOB_DAT, GOT_SLOT, 8),
        FORM(JUMP_SLOT, PLT_SLOT, 8),  FORM(COPY, COPY, 0),
        FORM(DTPMOD64, TLS, 8),        FORM(DTPOFF64, TLS, 8),
        FORM(TPOFF64, TLS, 8),         FORM(TLSGD, TLS, 4),
        FORM(TLSLD, TLS, 4),           FORM(DTPOFF32, TLS, 4),
        FORM(GOTTPOFF, TLS, 4),        FORM(TPOFF32, TLS, 4),
        FORM(GOTPC32_TLSDESC, TLS, 4), FORM(TLSDESC_CALL, TLS, 0),
        FORM(TLSDESC, TLS, 16),
    };
#undef FORM
    return type < COUNT_OF(forms) ? forms[type] : (struct reloc_form){.kind = RELOC_UNKNOWN};
}

/* test or and with an immediate, or movabs. */
static uint64_t mask_of(const struct insn *insn, const uint8_t *bytes)
{
    unsigned at = insn->detail[IMMEDIATE_AT], width = insn->detail[IMMEDIATE_WIDTH];
    const uint8_t *opcode = bytes + (at > 1 && (*bytes & 0xf0) == 0x40); /* After any REX. */
    if (!at)
        return 0;
    unsigned extension = opcode[1] >> 3 & 7;
    bool tests = (*opcode | 1) == 0xa9 || ((*opcode | 1) == 0xf7 && extension == 0);
    bool masks = (*opcode | 1) == 0x25 || ((*opcode | 3) == 0x83 && extension == 4);
    return tests || masks || width == sizeof(uint64_t) ? load_le(bytes + at, width) : 0;
}

static unsigned compared_size(const uint8_t *bytes)
{
    const bool is_short = *bytes == 0x66, has_rex = (bytes[is_short] & 0xf0) == 0x40;
    const uint8_t *opcode = bytes + is_short + has_rex;
    const bool compares = (*opcode | 2) == 0x3b || *opcode == 0x3d ||
                          ((*opcode | 2) == 0x83 && (opcode[1] >> 3 & 7) == 7);
    const uint8_t rex = has_rex ? opcode[-1] : 0;
    const bool tests_itself = *opcode == 0x85 && opcode[1] >> 6 == 3 &&
                              (opcode[1] >> 3 & 7) == (opcode[1] & 7) && !(rex & 4) == !(rex & 1);
    return !compares && !tests_itself ? 0 : rex & 8 ? 8 : is_short ? 2 : 4;
}

/* An entry may start with endbr64 and, from mold, with a move of its index. */
static uint64_t plt_slot(const uint8_t *bytes, uint64_t available, uint64_t address)
{
    struct insn insn;
    for (uint64_t at = 0; at < MIN(available, 16); at += insn.length) {
        if (!x86_decode(bytes + at, available - at, address + at, &insn))
            break;
        if (insn.flow != FLOW_NEXT)
            return insn.flow == FLOW_JUMP_INDIRECT ? insn.target : 0;
    }
    return 0;
}

static regset dwarf_register(uint64_t number)
{
    static const uint8_t first[] = {RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP};
    return number < COUNT_OF(first) ? BIT(first[number]) : number <= R15 ? BIT(number) : 0;
}

const struct arch arch_x86_64 = {
    .machine = EM_X86_64,
    .name = "x86_64",
    .page_size = 4096,
    .reach = INT32_MAX,
    .insn_align = 1,
    .has_address_bytes = true,
    .code_align = 16,
    .shadow_offset = X86_SHADOW_OFFSET,
    .reloc_relative = R_X86_64_RELATIVE,
    .reloc_got_slot = R_X86_64_GLOB_DAT,
    .abi =
        {
            .stack_pointer = RSP,
            .frame_pointer = RBP,
            .dwarf_stack_pointer = 7,
            .argument_count = 6,
            .arguments = {RDI, RSI, RDX, RCX, R8, R9},
            .red_zone = X86_RED_ZONE,
            /* rax counts a variadic call's vector arguments; r10 is the static chain;
             * preserve_none passes an argument in r11. */
            .call_inputs = BIT(RDI) | BIT(RSI) | BIT(RDX) | BIT(RCX) | BIT(R8) | BIT(R9) |
                           BIT(RAX) | BIT(R10) | BIT(R11),
            .results = BIT(RAX) | BIT(RDX),
            .callee_saved =
                BIT(RBX) | BIT(RSP) | BIT(RBP) | BIT(R12) | BIT(R13) | BIT(R14) | BIT(R15),
            /* ms_abi, and preserve_most. */
            .saved_by_others = {BIT(RSI) | BIT(RDI), X86_SCRATCH & ~(X86_SAVED_SCRATCH | BIT(R11))},
            .scratch = X86_SCRATCH,
            .flags = X86_FLAGS,
        },
    .retpolines = &x86_retpolines,
    .classify = classify,
    .dwarf_register = dwarf_register,
    .decode = x86_decode,
    .new_cache = x86_new_cache,
    .decode_cached = x86_decode_cached,
    .read_field = x86_read_field,
    .patch = x86_patch,
    .loads_table_entry = x86_loads_table_entry,
    .mask_of = mask_of,
    .compared_size = compared_size,
    .thread_use = x86_thread_use,
    .plt_slot = plt_slot,
    .emit_copy = x86_emit_copy,
    .emit_branch = x86_emit_branch,
    .emit_padding = x86_emit_padding,
    .emit_check = x86_emit_check,
    .gates = &(const struct gates){x86_read_loop_test, x86_emit_gate, x86_emit_admission,
                                   x86_describe_admissions},
    .emit_lookup = x86_emit_lookup,
    .emit_stub = x86_emit_stub,
    .stub_size = X86_STUB_SIZE,
    .chains_stubs = true,
    .detours = &(const struct detours){x86_detour_size, x86_emit_detour, x86_describe_detours},
    .readback = &x86_readback,
    .stub_unwind = {.return_column = 16, .return_address_bias = 1, .describe = x86_describe_stubs},
};
