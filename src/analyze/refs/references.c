/* Every address that code or data holds, with whatever the linker recorded of its meaning. */
#include <inttypes.h>

#include "analyze/passes.h"
#include "records/sections.h"
#include "support/text.h"

struct scope scope_of(const struct program *program, const struct reloc *reloc, uint64_t target)
{
    const struct image *image = program->image;
    const struct symbol *symbol = &image->symbols.at[reloc->symbol];
    /* Unless the linker relaxed it, such an operand means the GOT slot and not the symbol. */
    if (program->arch->classify(reloc->type).kind == RELOC_VIA_GOT && target != symbol->value)
        return (struct scope){0};
    if (program->link) {
        const origin_vec *origins = &program->link->origins;
        size_t i = COUNT_BELOW(origins, site, reloc->address);
        if (i < origins->count && origins->at[i].site == reloc->address)
            return (struct scope){origins->at[i].start, origins->at[i].end, SCOPE_INPUT_SECTION};
    }
    if (!symbol_in_section(symbol))
        return (struct scope){0};
    if (symbol->type != STT_SECTION)
        return (struct scope){symbol->value, symbol->value + symbol->size, SCOPE_SYMBOL};
    const struct section *section = &image->sections.at[symbol->section];
    return (struct scope){section->address, section->address + section->size, SCOPE_OUTPUT_SECTION};
}

/* Whether a static relocation could concern data or a label, as opposed to a function. Those
 * of split addresses are parts.c's. */
static bool is_of_interest(const struct program *program, const struct reloc *reloc)
{
    struct reloc_form form = program->arch->classify(reloc->type);
    const struct symbol *symbol = &program->image->symbols.at[reloc->symbol];
    return form.kind != RELOC_NONE && form.kind != RELOC_TLS && form.half == HALF_BOTH &&
           symbol_in_section(symbol) && symbol->type != STT_FUNC && symbol->type != STT_GNU_IFUNC &&
           symbol->type != STT_TLS;
}

static void pin_relocated(struct program *program, const struct reloc *reloc, enum reason reason)
{
    const struct symbol *symbol = &program->image->symbols.at[reloc->symbol];
    bool is_offset = symbol->type == STT_SECTION;
    pin_around(program, symbol->value + (is_offset ? (uint64_t)reloc->addend : 0), is_offset,
               reason, reloc->address);
}

static struct reference *add_operand(struct program *program, uint32_t index, enum field field,
                                     uint64_t target)
{
    const struct insn *insn = &program->insns.at[index];
    /* In position-dependent code, a displacement that registers are added to is a mere base. */
    bool is_access = insn->access && field != FIELD_IMMEDIATE && insn->base == NO_REGISTER &&
                     insn->index == NO_REGISTER;
    PUSH(program->ctx, &program->references,
         (struct reference){.site = insn->address,
                            .target = target,
                            .insn = index,
                            .reloc = NONE,
                            .owner = NONE,
                            .kind = is_access ? REFERENCE_ACCESS : REFERENCE_ADDRESS,
                            .field = (uint8_t)field});
    return LAST(&program->references);
}

static void add_pointer(struct program *program, uint64_t slot, uint64_t target, uint8_t width,
                        uint32_t reloc, struct scope scope)
{
    PUSH(program->ctx, &program->references,
         (struct reference){.site = slot,
                            .target = target,
                            .scope = scope,
                            .insn = NONE,
                            .reloc = reloc,
                            .owner = NONE,
                            .kind = REFERENCE_POINTER,
                            .field = width});
}

/* Returns whether the relocation fell on a field of the instruction. */
static bool apply_to_insn(struct program *program, uint32_t index, size_t own_reference,
                          const struct reloc *reloc)
{
    const struct insn *insn = &program->insns.at[index];
    enum reloc_kind kind = program->arch->classify(reloc->type).kind;
    enum field field;
    uint64_t target;
    /* The address is read back from the instruction, which the linker may have rewritten. */
    if (kind == RELOC_GOT_OFFSET || kind == RELOC_UNKNOWN ||
        !program->arch->read_field(insn, insn_bytes(program, insn),
                                   (unsigned)(reloc->address - insn->address), &field, &target))
        return false;
    if (field != FIELD_PC_RELATIVE && kind == RELOC_PC_RELATIVE)
        return false;
    if (field != FIELD_PC_RELATIVE)
        add_operand(program, index, field, target)->scope = scope_of(program, reloc, target);
    else if (insn->traits & TRAIT_PC_RELATIVE)
        program->references.at[own_reference].scope = scope_of(program, reloc, target);
    return true;
}

/* The medium and large code models reach data by a full-width offset from the GOT. No compiler
 * spends a wide immediate on a small constant, so such an offset is known even with no relocation.
 */
static void pin_got_offset(struct program *program, const struct insn *insn, uint64_t got)
{
    if (insn->traits & TRAIT_WIDE_IMMEDIATE && got &&
        (int64_t)insn->target == sign_extend(insn->target, 32))
        pin_around(program, got + insn->target, true, REASON_RELATIVE_OFFSET, insn->address);
}

/* gold gives the edges of a section that is absent, such as .preinit_array, the absolute value 0.
 */
static bool names_absent_section(const struct program *program, const struct reloc *reloc)
{
    const struct symbol *symbol = &program->image->symbols.at[reloc->symbol];
    return symbol->section == (SYMBOL_RESERVED | SHN_ABS) && !symbol->value && !symbol->size;
}

static void find_code_references(struct program *program, bool *is_placed)
{
    const struct symbol *got = symbols_find(&program->image->symbols, "_GLOBAL_OFFSET_TABLE_");
    const reloc_vec *relocs = &program->static_relocs;
    size_t next = 0;
    for (uint32_t i = 0; i < program->insns.count; i++) {
        const struct insn *insn = &program->insns.at[i];
        size_t own_reference = program->references.count;
        if (insn->traits & TRAIT_PC_RELATIVE)
            add_operand(program, i, FIELD_PC_RELATIVE, insn->target);
        pin_got_offset(program, insn, got && !program->is_non_pie ? got->value : 0);
        for (; next < relocs->count && relocs->at[next].address < insn_end(insn); next++)
            if (relocs->at[next].address >= insn->address &&
                is_of_interest(program, &relocs->at[next]))
                is_placed[next] = apply_to_insn(program, i, own_reference, &relocs->at[next]);
            else if (insn->traits & TRAIT_PC_RELATIVE && !insn->target &&
                     relocs->at[next].address >= insn->address &&
                     names_absent_section(program, &relocs->at[next]))
                program->references.at[own_reference].scope.kind = SCOPE_SYMBOL;
    }
}

bool address_is_in_got(const struct program *program, uint64_t address)
{
    const struct section *section = image_section_at(program->image, address);
    return section && text_equal(section->name, ".got");
}

/* A GOT slot holds a symbol's own address, never an offset from it. */
static struct scope scope_in_got(const struct program *program, uint64_t slot, uint64_t target)
{
    if (!address_is_in_got(program, slot))
        return (struct scope){0};
    const struct object *object = object_at(program, target);
    return (struct scope){target, object ? object->end : target, SCOPE_SYMBOL};
}

static int find_relocated_pointers(struct program *program, bool *is_placed)
{
    const struct image *image = program->image;
    const reloc_vec *statics = &program->static_relocs;
    for (uint32_t i = 0; i < image->relocs.count; i++) {
        const struct reloc *reloc = &image->relocs.at[i];
        enum reloc_kind kind = reloc->table == RELOC_TABLE_RELR
                                   ? RELOC_RELATIVE
                                   : program->arch->classify(reloc->type).kind;
        if (kind == RELOC_UNKNOWN || kind == RELOC_PC_RELATIVE || kind == RELOC_VIA_GOT ||
            kind == RELOC_GOT_OFFSET)
            return fail(program->ctx, ERR_UNSUPPORTED,
                        "%s: dynamic relocation of unknown type %u at %#" PRIx64
                        "; link with -z text",
                        image->path, reloc->type, reloc->address);
        size_t record = COUNT_BELOW(statics, address, reloc->address);
        bool is_recorded = record < statics->count && statics->at[record].address == reloc->address;
        if (is_recorded)
            is_placed[record] = true;
        uint64_t target = (uint64_t)reloc->addend;
        if (kind == RELOC_RELATIVE)
            add_pointer(program, reloc->address, target, 8, i,
                        is_recorded ? scope_of(program, &statics->at[record], target)
                                    : scope_in_got(program, reloc->address, target));
        else if (reloc->symbol && image->dynamic_symbols.at[reloc->symbol].type == STT_SECTION)
            pin_around(program, image->dynamic_symbols.at[reloc->symbol].value + target, true,
                       REASON_RELATIVE_OFFSET, reloc->address);
    }
    return 0;
}

/* An offset in data counts from its own slot, or from the start of the table that holds it. */
static void pin_offset_target(struct program *program, const struct reloc *reloc)
{
    const struct symbol *symbol = &program->image->symbols.at[reloc->symbol];
    const struct object *table = object_at(program, reloc->address);
    const struct scope scope = scope_of(program, reloc, symbol->value);
    if (scope.kind == SCOPE_INPUT_SECTION) {
        pin_range(program, scope.start, scope.end, REASON_RELATIVE_OFFSET, reloc->address);
        return;
    }
    pin_relocated(program, reloc, REASON_RELATIVE_OFFSET);
    if (table && symbol->type == STT_SECTION)
        pin_around(program,
                   symbol->value + (uint64_t)reloc->addend - (reloc->address - table->start), true,
                   REASON_RELATIVE_OFFSET, reloc->address);
}

/* What is left of the static relocations: the pointers of position-dependent data, and offsets
 * that nothing here could patch. */
static void find_remaining(struct program *program, const bool *is_placed)
{
    for (size_t i = 0; i < program->static_relocs.count; i++) {
        const struct reloc *reloc = &program->static_relocs.at[i];
        if (is_placed[i] || !is_of_interest(program, reloc))
            continue;
        struct reloc_form form = program->arch->classify(reloc->type);
        const struct section *section = image_section_at(program->image, reloc->address);
        const uint8_t *slot = image_bytes_at(program->image, reloc->address, form.width);
        if (!slot || section->flags & SHF_EXECINSTR) {
            pin_relocated(program, reloc, REASON_UNREACHED_BYTES);
        } else if (form.kind == RELOC_ABSOLUTE && form.width >= 4) {
            uint64_t target = load_le(slot, form.width);
            add_pointer(program, reloc->address, target, form.width, NONE,
                        scope_of(program, reloc, target));
        } else {
            pin_around(program, reloc->address, false, REASON_RELATIVE_OFFSET, reloc->address);
            const struct symbol *symbol = &program->image->symbols.at[reloc->symbol];
            if (!(program->image->sections.at[symbol->section].flags & SHF_EXECINSTR))
                pin_offset_target(program, reloc);
        }
    }
}

/* The linker fills the GOT of a position-dependent file itself, and records nothing of it. */
static void find_fixed_got_slots(struct program *program)
{
    const struct section *got = image_section_named(program->image, ".got");
    for (uint64_t at = 0; got && got->bytes && at + 8 <= got->size; at += 8) {
        uint64_t target = load_le(got->bytes + at, 8);
        if (object_at(program, target))
            add_pointer(program, got->address + at, target, 8, NONE,
                        scope_in_got(program, got->address + at, target));
    }
}

/* A link that could emit no relocations may still have given evidence. */
static void apply_origins(struct program *program)
{
    const origin_vec *origins = &program->link->origins;
    EACH(struct reference, reference, &program->references) {
        uint64_t end = reference->insn == NONE ? reference->site + 1
                                               : insn_end(&program->insns.at[reference->insn]);
        size_t i = COUNT_BELOW(origins, site, reference->site);
        if (i == origins->count || origins->at[i].site >= end)
            continue;
        const struct origin *origin = &origins->at[i];
        bool is_label = origin->start == origin->end;
        reference->scope = (struct scope){origin->start, origin->end,
                                          is_label ? SCOPE_SYMBOL : SCOPE_INPUT_SECTION};
    }
}

/* Where every relocation is known, an address in code that none ties to data is what it seems: a
 * label, a function or a PLT entry. */
static void scope_code_addresses(struct program *program)
{
    EACH(struct reference, reference, &program->references) {
        if (reference->scope.kind != SCOPE_UNKNOWN || reference->insn == NONE)
            continue;
        const struct section *section = image_section_at(program->image, reference->target);
        if (section && section->flags & SHF_EXECINSTR)
            reference->scope =
                (struct scope){reference->target, reference->target + 1, SCOPE_SYMBOL};
    }
}

/* A record's pointer leads to code or data. It is never biased, so a relocation that says it is
 * does not describe the linked bytes. */
static int check_record_pointer(const struct program *program, struct reference *pointer)
{
    const struct section *target = image_section_at(program->image, pointer->target);
    const struct scope *scope = &pointer->scope;
    if (target && !(target->flags & SHF_EXECINSTR) && !section_holds_data(target))
        return image_damaged(program->image,
                             "a constructor or wrapper points into a loader's table");
    if (pointer->target - scope->start >= MAX(scope->end - scope->start, 1))
        pointer->scope = (struct scope){0};
    return 0;
}

static int check_record_pointers(const struct program *program)
{
    EACH(const uint32_t, index, &program->image->loaded) {
        const struct section *section = &program->image->sections.at[*index];
        for (size_t i = COUNT_BELOW(&program->references, site, section->address);
             section_holds_records(section) && i < program->references.count &&
             program->references.at[i].site < section->address + section->size;
             i++)
            TRY(check_record_pointer(program, &program->references.at[i]));
    }
    return 0;
}

static int by_site(const void *left, const void *right)
{
    const struct reference *a = left, *b = right;
    int order = ORDER(a->site, b->site);
    return order ? order : ORDER(a->field, b->field);
}

void sort_references(struct program *program)
{
    SORT(&program->references, by_site);
}

int find_references(struct program *program)
{
    bool *is_placed = NEW(program->ctx, bool, program->static_relocs.count);
    find_code_references(program, is_placed);
    TRY(find_relocated_pointers(program, is_placed));
    find_remaining(program, is_placed);
    if (program->is_non_pie)
        find_fixed_got_slots(program);
    if (program->static_relocs.count)
        scope_code_addresses(program);
    else if (program->link)
        apply_origins(program);
    sort_references(program);
    return check_record_pointers(program);
}
