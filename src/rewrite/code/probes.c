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
    uint64_t size = insn_end(INSN(code, index)) - start;
    return memcmp(draft_bytes(draft, start, size), image_bytes_at(code->image, start, size),
                  size) == 0;
}

/* The copy's no-op, which follows any checks that stand there; or 0. */
static uint64_t site_in_copy(const struct copies *copies, uint64_t address)
{
    const uint64_t at = copies_destination(copies, address);
    const struct extent own = copies_own_bytes(copies, address);
    return at == address ? 0 : own.end ? own.start : at;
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
