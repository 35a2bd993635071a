#include "rewrite/data.h"

#include "support/text.h"

void add_area(struct draft *draft, struct plan *plan, enum area_kind kind)
{
    static const char *const names[AREA_COUNT] = {
        OWN_SECTION_PREFIX "rodata", OWN_SECTION_PREFIX "relro", OWN_SECTION_PREFIX "data",
        OWN_SECTION_PREFIX "bss"};
    struct area *area = &plan->areas[kind];
    if (!area->size)
        return;
    bool is_stored = area_is_stored(plan, kind), has_guard_pages = plan->guards;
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

static marker_vec find_moved_markers(const struct draft *draft)
{
    marker_vec markers = {0};
    EACH(const struct symbol, symbol, &draft->image->symbols) {
        if (!symbol_in_section(symbol) || symbol->type == STT_SECTION)
            continue;
        const struct section *old = &draft->image->sections.at[symbol->section];
        uint64_t shift = draft_section(draft, symbol->section)->address - old->address;
        if (shift && symbol->value - old->address <= old->size)
            PUSH(draft->ctx, &markers,
                 (struct marker){symbol->value, shift,
                                 old->type == SHT_DYNAMIC ? sizeof(Elf64_Dyn) : symbol->size});
    }
    return markers;
}

/* A biased address may land in a moved table by chance, so only those at a symbol follow it. */
static uint64_t new_target(const struct plan *plan, const marker_vec *markers,
                           const struct reference *reference)
{
    if (reference->owner != NONE)
        return reference->target + plan_shift(plan, reference->owner);
    if (reference->is_guessed)
        return reference->target;
    const struct scope *scope = &reference->scope;
    EACH(const struct marker, marker, markers)
        if (scope->kind == SCOPE_UNKNOWN ? reference->target - marker->address <= marker->extent
                                         : scope->start == marker->address)
            return reference->target + marker->shift;
    return reference->target;
}

static struct insn *edit_insn(struct patched_operands *operands, uint32_t index)
{
    if (!operands->number_of[index]) {
        PUSH(operands->program->ctx, &operands->insns, *INSN(operands->program->code, index));
        operands->number_of[index] = (uint32_t)operands->insns.count;
    }
    return &operands->insns.at[operands->number_of[index] - 1];
}

int patch_instructions(struct draft *draft, const struct plan *plan,
                       struct patched_operands *operands)
{
    const struct program *program = plan->program;
    *operands = (struct patched_operands){
        program, .number_of = NEW(program->ctx, uint32_t, program->code->insns.count)};
    marker_vec markers = find_moved_markers(draft);
    EACH(const struct reference, reference, program->references) {
        uint64_t target = reference->insn == NONE ? 0 : new_target(plan, &markers, reference);
        if (reference->insn == NONE || target == reference->target)
            continue;
        struct insn *insn = edit_insn(operands, reference->insn);
        uint8_t *bytes = draft_edit(draft, insn->address, insn->length);
        if (!program->arch->patch(insn, bytes, insn->address, reference->field, target))
            return out_of_reach(draft, reference->site);
        if (reference->field == FIELD_PC_RELATIVE)
            insn->target = target;
        else if (reference->field == FIELD_DISPLACEMENT)
            insn->displacement = (int32_t)target;
    }
    return 0;
}

/* Start-up code copies all but zeros from a guarded global's old place, and must not overwrite what
 * the loader has put in the new one. */
static void clear_slot(struct draft *draft, const struct arch *arch, const struct reloc *reloc)
{
    uint8_t width = arch->classify(reloc->type).width;
    uint8_t *slot = draft_edit(draft, reloc->address, width);
    if (slot)
        memset(slot, 0, width);
}

/* The packed table stays as it is. A slot that left it gets an ordinary relocation. */
static void move_relocations(struct draft *draft, const struct plan *plan, reloc_vec *relocs)
{
    EACH(struct reloc, reloc, relocs) {
        uint64_t address = plan_new_address(plan, reloc->address);
        if (plan->guards && reloc->table != RELOC_TABLE_RELR && address != reloc->address)
            clear_slot(draft, plan->program->arch, reloc);
        if (reloc->table == RELOC_TABLE_RELR && address != reloc->address) {
            reloc->table = RELOC_TABLE_RELA;
            reloc->type = plan->program->arch->reloc_relative;
        }
        reloc->address = address;
    }
}

int patch_pointers(struct draft *draft, const struct plan *plan, const struct copies *copies,
                   reloc_vec *relocs)
{
    marker_vec markers = find_moved_markers(draft);
    EACH(const struct reloc, reloc, &draft->image->relocs)
        PUSH(draft->ctx, relocs, *reloc);
    EACH(const struct reference, reference, plan->program->references) {
        if (reference->insn != NONE)
            continue;
        uint64_t target = reference->is_label && reference->owner == NONE
                              ? copies_destination(copies, reference->target)
                              : new_target(plan, &markers, reference);
        if (target == reference->target)
            continue;
        if (reference->reloc != NONE)
            relocs->at[reference->reloc].addend = (int64_t)target;
        if (reference->field < sizeof target && target > INT32_MAX)
            return out_of_reach(draft, reference->site);
        /* Some linkers store the addend in the slot as well. */
        const uint8_t *old = draft_bytes(draft, reference->site, reference->field);
        if (old && load_le(old, reference->field) == reference->target)
            store_le(draft_edit(draft, reference->site, reference->field), reference->field,
                     target);
    }
    move_relocations(draft, plan, relocs);
    return 0;
}

void claim_references(struct context *ctx, const struct draft *draft, const struct plan *plan,
                      struct claims *claims)
{
    marker_vec markers = find_moved_markers(draft);
    EACH(const struct reference, reference, plan->program->references) {
        uint64_t target = reference->target, moved = new_target(plan, &markers, reference);
        uint64_t byte = plan->groups.count ? plan_new_address(plan, target) : target;
        struct moved_reference claim = {reference->site, target, moved - target, 0};
        if (reference->insn != NONE && (moved != target || byte != target)) {
            claim.field = reference->field;
            PUSH(ctx, &claims->operands, claim);
        } else if (moved != byte) {
            PUSH(ctx, &claims->pointers, claim);
        }
    }
}

void fill_areas(struct draft *draft, const struct plan *plan)
{
    EACH(const struct group, group, &plan->groups) {
        uint64_t start = group_start(plan, group), size = group_end(plan, group) - start;
        const uint8_t *bytes = draft_bytes(draft, start, size);
        if (bytes && area_is_stored(plan, group->area))
            memcpy(draft_content(draft, plan->areas[group->area].section) + group->offset, bytes,
                   size);
    }
}

bool may_read_notes_unseen(const struct program *program)
{
    EACH(const struct reference, reference, program->references) {
        const struct section *section = reference->is_guessed || program->image->is_stripped
                                            ? image_section_at(program->image, reference->target)
                                            : NULL;
        if (section && section->type == SHT_NOTE)
            return true;
    }
    return false;
}

int check_dynamic_readers(const struct draft *draft, const struct program *program)
{
    const struct image *image = program->image;
    const struct section *old = image_section_typed(image, SHT_DYNAMIC);
    if (!old || draft_section(draft, image_section_index(image, old))->address == old->address)
        return 0;
    EACH(const struct reference, reference, program->references) {
        if (!reference->is_guessed || reference->target - old->address > sizeof(Elf64_Dyn) ||
            reference->target % sizeof(uint64_t))
            continue;
        /* place_dynamic_section() has seen to the first slot of the GOT. */
        const struct section *home = image_section_at(image, reference->site);
        if (reference->site != home->address || !text_starts(home->name, ".got"))
            return fail(draft->ctx, ERR_UNSUPPORTED,
                        "%s: it seems to read its own dynamic section, which has to move; link "
                        "with -Wl,--emit-relocs, or through 'postsan link'",
                        image->path);
    }
    return 0;
}
