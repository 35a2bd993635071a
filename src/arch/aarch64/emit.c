/* Copying A64 instructions to another address. */
#include "arch/aarch64/aarch64.h"

#define PUSH_IP0 0xf81f0ff0U /* str x16, [sp, #-16]! */
#define POP_IP0 0xf84107f0U  /* ldr x16, [sp], #16 */
#define BR 0xd61f0000U
#define BLR 0xd63f0000U
#define RET 0xd65f0000U

void a64_put_branch(struct assembly *out, uint32_t word, uint64_t target)
{
    out->out_of_range |= !a64_set_distance(&word, target - assembly_here(out));
    assembly_put(out, 4, word);
}

static void put_patched(struct assembly *out, const struct insn *insn, uint32_t word,
                        uint64_t address)
{
    uint64_t place = assembly_here(out);
    assembly_put(out, 4, word);
    out->out_of_range |=
        !a64_patch(insn, out->bytes + out->size - 4, place, FIELD_PC_RELATIVE, address);
}

void a64_put_page(struct assembly *out, uint8_t to, uint64_t address)
{
    put_patched(out, &(struct insn){.result = to, .detail[A64_FORM] = A64_FORM_PAGE}, 0, address);
}

void a64_put_address(struct assembly *out, uint8_t to, uint64_t address)
{
    a64_put_page(out, to, address);
    assembly_put(out, 4, A64_ADD | address % A64_PAGE << 10 | (uint32_t)to << 5 | to);
}

/* The pool stays where it is. A vector load has no register of its own to hold the address. */
static void emit_literal(struct assembly *out, const struct insn *insn, uint32_t word)
{
    /* ldr with no offset, by the literal form's opcode: w, x and sw; then s, d and q. */
    static const uint32_t loads[2][3] = {{0xb9400000, 0xf9400000, 0xb9800000},
                                         {0xbd400000, 0xfd400000, 0x3dc00000}};
    bool borrows = insn->result == NO_REGISTER;
    uint8_t via = borrows ? A64_IP0 : insn->result;
    if (!insn->access) {
        assembly_put(out, 4, A64_NOP);
        return;
    }
    if (borrows) {
        assembly_put(out, 4, PUSH_IP0);
        assembly_stack_at(out, 16);
    }
    a64_put_address(out, via, insn->target);
    assembly_put(out, 4,
                 loads[a64_bits(word, 26, 1)][word >> 30] | (uint32_t)via << 5 | (word & 31));
    if (borrows) {
        assembly_put(out, 4, POP_IP0);
        assembly_stack_at(out, 0);
    }
}

void a64_emit_copy(struct assembly *out, const struct insn *insn, const uint8_t *bytes)
{
    enum a64_form form = insn->detail[A64_FORM];
    if (form == A64_FORM_LITERAL)
        emit_literal(out, insn, a64_word(bytes));
    else if (form == A64_FORM_ADR && insn->result == NO_REGISTER)
        assembly_put(out, 4, A64_NOP);
    else if (form != A64_FORM_PAGE && a64_is_adr(bytes)) /* A relaxed one, too. */
        a64_put_address(out, insn->result, insn->target);
    else if (insn->traits & (TRAIT_HIGH_HALF | TRAIT_LOW_HALF))
        put_patched(out, insn, a64_word(bytes), insn->target);
    else
        assembly_append(out, bytes, 4);
}

/* A conditional branch reaches further as its opposite, which skips `size` bytes that do. */
static void put_opposite(struct assembly *out, const struct insn *insn, const uint8_t *bytes,
                         unsigned size)
{
    if (!insn || insn->flow != FLOW_BRANCH)
        return;
    uint32_t word = a64_word(bytes);
    a64_put_branch(out, word ^ (word >> 24 == 0x54 ? 1U : 1U << 24), assembly_here(out) + 4 + size);
}

void a64_emit_branch(struct assembly *out, const struct insn *insn, const uint8_t *bytes,
                     uint64_t target, bool near)
{
    if (near && insn && insn->flow == FLOW_BRANCH) {
        a64_put_branch(out, a64_word(bytes), target);
        return;
    }
    put_opposite(out, insn, bytes, 4);
    a64_put_branch(out, insn && insn_is_call(insn) ? A64_BL : A64_B, target);
}

/* The target of a direct branch need not start with `bti`. Of the indirect branches, only `ret`
 * may enter it then. */
void a64_emit_distant_branch(struct assembly *out, const struct insn *insn, const uint8_t *bytes,
                             uint64_t target, bool needs_landings)
{
    bool calls = insn && insn_is_call(insn);
    put_opposite(out, insn, bytes, 12);
    a64_put_address(out, A64_IP0, target);
    if (calls && needs_landings) {
        uint32_t link = A64_ADR | A64_LR;
        a64_set_address(&link, 0, 8);
        assembly_put(out, 4, link);
    }
    assembly_put(out, 4, (needs_landings ? RET : calls ? BLR : BR) | A64_IP0 << 5);
}

void a64_emit_padding(struct assembly *out, unsigned size)
{
    for (; size >= 4; size -= 4)
        assembly_put(out, 4, A64_NOP);
}
