/* A probe may have many sites. The original stays one of them, since that code may still run. */
#include "rewrite/code/probes.h"

/* How far before an instruction a jump that covers it can start. */
enum {
    JUMP_REACH = 4
};

/* A breakpoint inside a trampoline would send it astray. One byte alone may be equal by chance. */
static bool is_intact(const struct draft *draft, const struct code *code, uint64_t address)
{
    uint32_t index = insn_starting_at(code, address);
    if (index == NONE)
        return true;
    uint64_t start = address - MIN(address - function_of(code, index)->start, JUMP_REACH);
    uint64_t size = insn_end(&code->insns.at[index]) - start;
    return memcmp(draft_bytes(draft, start, size), image_bytes_at(code->image, start, size),
                  size) == 0;
}

/* The copy's no-op, which follows any checks that stand there; or 0. */
static uint64_t site_in_copy(const struct copies *copies, uint64_t address)
{
    const struct section *section = draft_section(copies->draft, copies->section);
    uint64_t at = copies_destination(copies, address);
    if (at == address)
        return 0;
    const struct code *code = copies->program->code;
    uint64_t end = copies_translate(copies, function_at(code, address), address + 1);
    for (struct insn insn; at < end && code->arch->decode(section->bytes + (at - section->address),
                                                          end - at, at, &insn);
         at = insn_end(&insn))
        if (insn.traits & TRAIT_NO_EFFECT)
            return at;
    return copies_destination(copies, address);
}

void move_probes(struct draft *draft, const struct copies *copies)
{
    const probe_vec *probes = &copies->program->input->probes;
    const struct section *section = image_section_named(draft->image, PROBES_SECTION);
    if (!probes->count || section->flags & SHF_ALLOC)
        return;
    struct buffer out = {.ctx = draft->ctx};
    EACH(const struct probe, probe, probes) {
        uint64_t copy = site_in_copy(copies, probe->address);
        if (copy)
            probe_write(&out, probe, copy);
        if (is_intact(draft, copies->program->code, probe->address))
            probe_write(&out, probe, probe->address);
    }
    draft_replace(draft, image_section_index(draft->image, section), &out);
}
