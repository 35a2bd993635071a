/* Moving the globals, and making every reference follow its owner. */
#include "rewrite/stages.h"

void add_area(struct rewrite *rewrite, enum area_kind kind)
{
    static const char *const names[AREA_COUNT] = {
        OWN_SECTION_PREFIX "rodata", OWN_SECTION_PREFIX "relro", OWN_SECTION_PREFIX "data",
        OWN_SECTION_PREFIX "bss"};
    struct area *area = &rewrite->plan.areas[kind];
    struct draft *draft = rewrite->draft;
    if (!area->size)
        return;
    bool is_stored = area_is_stored(&rewrite->plan, kind), has_guard_pages = rewrite->plan.guards;
    if (area->is_executable &&
        !has_guard_pages) /* Without code in such a segment, eu-elflint objects to it. */
        draft_section(draft, draft_add(draft, FILLER_SECTION, SHT_PROGBITS, 1, 1))->flags |=
            SHF_EXECINSTR;
    uint64_t unit =
        kind == AREA_RELRO || has_guard_pages ? draft->page_size : 1; /* For mprotect. */
    area->section = draft_add(draft, names[kind], is_stored ? SHT_PROGBITS : SHT_NOBITS,
                              MAX(area->align, unit), align_up(area->size, unit));
    area->address = draft_section(draft, area->section)->address;
}

/* Where code finds one of the linker's tables by a symbol, such as _DYNAMIC. */
struct marker {
    uint64_t address, shift;
    uint64_t extent; /* How far an address may lie past the symbol, and still count from it. */
};
typedef VEC(struct marker) marker_vec;

static marker_vec find_moved_markers(const struct rewrite *rewrite)
{
    marker_vec markers = {0};
    EACH(const struct symbol, symbol, &rewrite->image->symbols) {
        if (!symbol_in_section(symbol) || symbol->type == STT_SECTION)
            continue;
        const struct section *old = &rewrite->image->sections.at[symbol->section];
        uint64_t shift = draft_section(rewrite->draft, symbol->section)->address - old->address;
        if (shift && symbol->value - old->address <= old->size)
            PUSH(rewrite->ctx, &markers,
                 (struct marker){symbol->value, shift,
                                 old->type == SHT_DYNAMIC ? sizeof(Elf64_Dyn) : symbol->size});
    }
    return markers;
}

/* A biased address may land in a moved table by chance, so only those at a symbol follow it. */
static uint64_t new_target(const struct rewrite *rewrite, const marker_vec *markers,
                           const struct reference *reference)
{
    if (reference->owner != NONE)
        return reference->target + plan_shift(&rewrite->plan, reference->owner);
    if (reference->is_label)
        return copies_destination(&rewrite->copies, reference->target);
    const struct scope *scope = &reference->scope;
    EACH(const struct marker, marker, markers)
        if (scope->kind == SCOPE_UNKNOWN ? reference->target - marker->address <= marker->extent
                                         : scope->start == marker->address)
            return reference->target + marker->shift;
    return reference->target;
}

int patch_instructions(struct rewrite *rewrite)
{
    struct program *program = &rewrite->program;
    marker_vec markers = find_moved_markers(rewrite);
    EACH(const struct reference, reference, &program->references) {
        uint64_t target = reference->insn == NONE ? 0 : new_target(rewrite, &markers, reference);
        if (reference->insn == NONE || target == reference->target)
            continue;
        struct insn *insn = &program->insns.at[reference->insn];
        uint8_t *bytes = draft_edit(rewrite->draft, insn->address, insn->length);
        if (!program->arch->patch(insn, bytes, insn->address, reference->field, target))
            return out_of_reach(rewrite, reference->site);
        if (reference->field == FIELD_PC_RELATIVE)
            insn->target = target;
        else if (reference->field == FIELD_DISPLACEMENT)
            insn->displacement = (int32_t)target;
    }
    return 0;
}

/* Start-up code copies all but zeros from a guarded global's old place, and must not overwrite what
 * the loader has put in the new one. */
static void clear_slot(struct rewrite *rewrite, const struct reloc *reloc)
{
    uint8_t width = rewrite->program.arch->classify(reloc->type).width;
    uint8_t *slot = draft_edit(rewrite->draft, reloc->address, width);
    if (slot)
        memset(slot, 0, width);
}

/* The packed table stays as it is. A slot that left it gets an ordinary relocation. */
static void move_relocations(struct rewrite *rewrite)
{
    EACH(struct reloc, reloc, &rewrite->relocs) {
        uint64_t address = plan_new_address(&rewrite->plan, reloc->address);
        if (rewrite->plan.guards && reloc->table != RELOC_TABLE_RELR && address != reloc->address)
            clear_slot(rewrite, reloc);
        if (reloc->table == RELOC_TABLE_RELR && address != reloc->address) {
            reloc->table = RELOC_TABLE_RELA;
            reloc->type = rewrite->program.arch->reloc_relative;
        }
        reloc->address = address;
    }
}

int patch_pointers(struct rewrite *rewrite)
{
    marker_vec markers = find_moved_markers(rewrite);
    EACH(const struct reloc, reloc, &rewrite->image->relocs)
        PUSH(rewrite->ctx, &rewrite->relocs, *reloc);
    EACH(const struct reference, reference, &rewrite->program.references) {
        uint64_t target = reference->insn == NONE ? new_target(rewrite, &markers, reference) : 0;
        if (reference->insn != NONE || target == reference->target)
            continue;
        if (reference->reloc != NONE)
            rewrite->relocs.at[reference->reloc].addend = (int64_t)target;
        if (reference->field < sizeof target && target > INT32_MAX)
            return out_of_reach(rewrite, reference->site);
        /* Some linkers store the addend in the slot as well. */
        const uint8_t *old = draft_bytes(rewrite->draft, reference->site, reference->field);
        if (old && load_le(old, reference->field) == reference->target)
            store_le(draft_edit(rewrite->draft, reference->site, reference->field),
                     reference->field, target);
    }
    move_relocations(rewrite);
    return 0;
}

void fill_areas(struct rewrite *rewrite)
{
    const struct plan *plan = &rewrite->plan;
    EACH(const struct group, group, &plan->groups) {
        uint64_t start = group_start(plan, group), size = group_end(plan, group) - start;
        const uint8_t *bytes = draft_bytes(rewrite->draft, start, size);
        if (bytes && area_is_stored(plan, group->area))
            memcpy(draft_content(rewrite->draft, plan->areas[group->area].section) + group->offset,
                   bytes, size);
    }
}
