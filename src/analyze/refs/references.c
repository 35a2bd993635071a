#include <inttypes.h>

#include "analyze/refs/guesses.h"
#include "records/sections.h"
#include "support/text.h"

struct finder {
    struct context *ctx;
    const struct code *code;
    struct found_references *found;
};

static void note_unpatchable(struct finder *finder, struct extent targets, enum reason reason,
                             uint64_t site)
{
    PUSH(finder->ctx, &finder->found->unpatchable, (struct unpatchable){targets, site, reason});
}

static void note_around(struct finder *finder, uint64_t target, bool is_offset, enum reason reason,
                        uint64_t site)
{
    note_unpatchable(finder, extent_around(target, is_offset), reason, site);
}

struct scope scope_of(const struct input *input, const struct reloc *reloc, uint64_t target)
{
    const struct image *image = input->image;
    const struct symbol *symbol = &image->symbols.at[reloc->symbol];
    /* Unless the linker relaxed it, such an operand means the GOT slot and not the symbol. */
    if (input->arch->classify(reloc->type).kind == RELOC_VIA_GOT && target != symbol->value)
        return (struct scope){0};
    if (input->link) {
        const origin_vec *origins = &input->link->origins;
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
 * of split addresses are hilo.c's. */
static bool is_of_interest(const struct code *code, const struct reloc *reloc)
{
    struct reloc_form form = code->arch->classify(reloc->type);
    const struct symbol *symbol = &code->image->symbols.at[reloc->symbol];
    return form.kind != RELOC_NONE && form.kind != RELOC_TLS && form.half == HALF_BOTH &&
           symbol_in_section(symbol) && symbol->type != STT_FUNC && symbol->type != STT_GNU_IFUNC &&
           symbol->type != STT_TLS;
}

static void note_relocated(struct finder *finder, const struct reloc *reloc, enum reason reason)
{
    const struct code *code = finder->code;
    const struct symbol *symbol = &code->image->symbols.at[reloc->symbol];
    bool is_offset = symbol->type == STT_SECTION;
    note_around(finder, symbol->value + (is_offset ? (uint64_t)reloc->addend : 0), is_offset,
                reason, reloc->address);
}

struct reference operand_reference(const struct code *code, uint32_t index, enum field field,
                                   uint64_t target)
{
    const struct insn *insn = INSN(code, index);
    /* In position-dependent code, a displacement that registers are added to is a mere base. */
    bool is_access = insn->access && field != FIELD_IMMEDIATE && insn->base == NO_REGISTER &&
                     insn->index == NO_REGISTER;
    return (struct reference){.site = insn->address,
                              .target = target,
                              .insn = index,
                              .reloc = NONE,
                              .owner = NONE,
                              .kind = is_access ? REFERENCE_ACCESS : REFERENCE_ADDRESS,
                              .field = (uint8_t)field,
                              .is_guessed =
                                  insn->traits & TRAIT_LOW_HALF && code->input->guesses_addresses};
}

static struct reference *add_operand(struct finder *finder, uint32_t index, enum field field,
                                     uint64_t target)
{
    PUSH(finder->ctx, &finder->found->all, operand_reference(finder->code, index, field, target));
    return LAST(&finder->found->all);
}

static void add_pointer(struct finder *finder, uint64_t slot, uint64_t target, uint8_t width,
                        uint32_t reloc, struct scope scope)
{
    PUSH(finder->ctx, &finder->found->all,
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
static bool apply_to_insn(struct finder *finder, uint32_t index, size_t own_reference,
                          const struct reloc *reloc)
{
    const struct code *code = finder->code;
    const struct insn *insn = INSN(code, index);
    enum reloc_kind kind = code->arch->classify(reloc->type).kind;
    enum field field;
    uint64_t target;
    /* The address is read back from the instruction, which the linker may have rewritten. */
    if (kind == RELOC_GOT_OFFSET || kind == RELOC_UNKNOWN ||
        !code->arch->read_field(insn, insn_bytes(code, insn),
                                (unsigned)(reloc->address - insn->address), &field, &target))
        return false;
    if (field != FIELD_PC_RELATIVE && kind == RELOC_PC_RELATIVE)
        return false;
    if (field != FIELD_PC_RELATIVE)
        add_operand(finder, index, field, target)->scope = scope_of(code->input, reloc, target);
    else if (insn->traits & TRAIT_PC_RELATIVE)
        finder->found->all.at[own_reference].scope = scope_of(code->input, reloc, target);
    return true;
}

/* The medium and large code models reach data by a full-width offset from the GOT. No compiler
 * spends a wide immediate on a small constant, so such an offset is known even with no relocation.
 */
static void note_got_offset(struct finder *finder, const struct insn *insn, uint64_t got)
{
    if (insn->traits & TRAIT_WIDE_IMMEDIATE && got &&
        (int64_t)insn->target == sign_extend(insn->target, 32))
        note_around(finder, got + insn->target, true, REASON_RELATIVE_OFFSET, insn->address);
}

/* gold gives the edges of an absent section, such as .preinit_array, the absolute value 0. */
static bool names_absent_section(const struct code *code, const struct reloc *reloc)
{
    const struct symbol *symbol = &code->image->symbols.at[reloc->symbol];
    return symbol->section == (SYMBOL_RESERVED | SHN_ABS) && !symbol->value && !symbol->size;
}

static void find_code_references(struct finder *finder, bool *is_placed)
{
    const struct code *code = finder->code;
    const struct symbol *got = code->input->landmarks.symbols[LANDMARK_GOT];
    const reloc_vec *relocs = &code->input->static_relocs;
    size_t next = 0;
    for (uint32_t i = 0; i < code->insns.count; i++) {
        if (!(SHAPE(code, i)->traits & (TRAIT_PC_RELATIVE | TRAIT_WIDE_IMMEDIATE)) &&
            (next == relocs->count ||
             relocs->at[next].address >= insn_address(code, i) + SHAPE(code, i)->length))
            continue;
        const struct insn *insn = INSN(code, i);
        size_t own_reference = finder->found->all.count;
        if (insn->traits & TRAIT_PC_RELATIVE)
            add_operand(finder, i, FIELD_PC_RELATIVE, insn->target);
        note_got_offset(finder, insn, got && !code->input->is_non_pie ? got->value : 0);
        for (; next < relocs->count && relocs->at[next].address < insn_end(insn); next++)
            if (relocs->at[next].address >= insn->address &&
                is_of_interest(code, &relocs->at[next]))
                is_placed[next] = apply_to_insn(finder, i, own_reference, &relocs->at[next]);
            else if (insn->traits & TRAIT_PC_RELATIVE && !insn->target &&
                     relocs->at[next].address >= insn->address &&
                     names_absent_section(code, &relocs->at[next]))
                finder->found->all.at[own_reference].scope.kind = SCOPE_SYMBOL;
    }
}

/* A GOT slot holds a symbol's own address, never an offset from it. */
static struct scope scope_in_got(const struct code *code, uint64_t slot, uint64_t target)
{
    if (!address_is_in_got(code->input, slot))
        return (struct scope){0};
    const struct object *object = object_at(code->objects, target);
    return (struct scope){target, object ? object->end : target, SCOPE_SYMBOL};
}

static int find_relocated_pointers(struct finder *finder, bool *is_placed)
{
    const struct code *code = finder->code;
    const struct image *image = code->image;
    const reloc_vec *statics = &code->input->static_relocs;
    for (uint32_t i = 0; i < image->relocs.count; i++) {
        const struct reloc *reloc = &image->relocs.at[i];
        enum reloc_kind kind = reloc->table == RELOC_TABLE_RELR
                                   ? RELOC_RELATIVE
                                   : code->arch->classify(reloc->type).kind;
        if (kind == RELOC_UNKNOWN || kind == RELOC_PC_RELATIVE || kind == RELOC_VIA_GOT ||
            kind == RELOC_GOT_OFFSET)
            return fail(code->ctx, ERR_UNSUPPORTED,
                        "%s: dynamic relocation of unknown type %u at %#" PRIx64
                        "; link with -z text",
                        image->path, reloc->type, reloc->address);
        size_t record = COUNT_BELOW(statics, address, reloc->address);
        bool is_recorded = record < statics->count && statics->at[record].address == reloc->address;
        if (is_recorded)
            is_placed[record] = true;
        uint64_t target = (uint64_t)reloc->addend;
        if (kind == RELOC_RELATIVE)
            add_pointer(finder, reloc->address, target, 8, i,
                        is_recorded ? scope_of(code->input, &statics->at[record], target)
                                    : scope_in_got(code, reloc->address, target));
        else if (reloc->symbol && image->dynamic_symbols.at[reloc->symbol].type == STT_SECTION)
            note_around(finder, image->dynamic_symbols.at[reloc->symbol].value + target, true,
                        REASON_RELATIVE_OFFSET, reloc->address);
    }
    return 0;
}

/* An offset in data counts from its own slot, or from the start of the table that holds it. */
static void note_offset_target(struct finder *finder, const struct reloc *reloc)
{
    const struct code *code = finder->code;
    const struct symbol *symbol = &code->image->symbols.at[reloc->symbol];
    const struct object *table = object_at(code->objects, reloc->address);
    const struct scope scope = scope_of(code->input, reloc, symbol->value);
    if (scope.kind == SCOPE_INPUT_SECTION) {
        note_unpatchable(finder, (struct extent){scope.start, scope.end}, REASON_RELATIVE_OFFSET,
                         reloc->address);
        return;
    }
    note_relocated(finder, reloc, REASON_RELATIVE_OFFSET);
    if (table && symbol->type == STT_SECTION)
        note_around(finder,
                    symbol->value + (uint64_t)reloc->addend - (reloc->address - table->start), true,
                    REASON_RELATIVE_OFFSET, reloc->address);
}

/* With no instruction or known type to say how it is used, an address may be biased by any amount.
 */
static void note_whole_scope(struct finder *finder, const struct reloc *reloc, enum reason reason)
{
    const struct input *input = finder->code->input;
    struct scope scope = scope_of(input, reloc, input->image->symbols.at[reloc->symbol].value);
    note_unpatchable(finder, (struct extent){scope.start, scope.end}, reason, reloc->address);
}

/* What is left of the static relocations: the pointers of position-dependent data, and offsets
 * that nothing here could patch. */
static void find_remaining(struct finder *finder, const bool *is_placed)
{
    const struct code *code = finder->code;
    for (size_t i = 0; i < code->input->static_relocs.count; i++) {
        const struct reloc *reloc = &code->input->static_relocs.at[i];
        if (is_placed[i] || !is_of_interest(code, reloc))
            continue;
        struct reloc_form form = code->arch->classify(reloc->type);
        const struct section *section = image_section_at(code->image, reloc->address);
        const uint8_t *slot = image_bytes_at(code->image, reloc->address, form.width);
        if (!slot || section->flags & SHF_EXECINSTR) {
            note_relocated(finder, reloc, REASON_UNREACHED_BYTES);
            note_whole_scope(finder, reloc, REASON_UNREACHED_BYTES);
        } else if (form.kind == RELOC_UNKNOWN) {
            note_around(finder, reloc->address, false, REASON_UNPROVEN, reloc->address);
            note_whole_scope(finder, reloc, REASON_UNPROVEN);
        } else if (form.kind == RELOC_ABSOLUTE && form.width >= 4) {
            uint64_t target = load_le(slot, form.width);
            add_pointer(finder, reloc->address, target, form.width, NONE,
                        scope_of(code->input, reloc, target));
        } else {
            note_around(finder, reloc->address, false, REASON_RELATIVE_OFFSET, reloc->address);
            const struct symbol *symbol = &code->image->symbols.at[reloc->symbol];
            if (!(code->image->sections.at[symbol->section].flags & SHF_EXECINSTR))
                note_offset_target(finder, reloc);
        }
    }
}

/* The linker fills the GOT of a position-dependent file itself, and records nothing of it. */
static void find_non_pie_got_slots(struct finder *finder)
{
    const struct code *code = finder->code;
    const struct section *got = image_section_named(code->image, ".got");
    for (uint64_t at = 0; got && got->bytes && at + 8 <= got->size; at += 8) {
        uint64_t target = load_le(got->bytes + at, 8);
        if (object_at(code->objects, target))
            add_pointer(finder, got->address + at, target, 8, NONE,
                        scope_in_got(code, got->address + at, target));
    }
}

/* A link that could emit no relocations may still have given evidence. */
static void apply_origins(struct finder *finder)
{
    const struct code *code = finder->code;
    const origin_vec *origins = &code->input->link->origins;
    EACH(struct reference, reference, &finder->found->all) {
        uint64_t end =
            reference->insn == NONE ? reference->site + 1 : insn_end(INSN(code, reference->insn));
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
static void scope_code_addresses(struct finder *finder)
{
    const struct code *code = finder->code;
    EACH(struct reference, reference, &finder->found->all) {
        if (reference->scope.kind != SCOPE_UNKNOWN || reference->insn == NONE)
            continue;
        const struct section *section = image_section_at(code->image, reference->target);
        if (section && section->flags & SHF_EXECINSTR)
            reference->scope =
                (struct scope){reference->target, reference->target + 1, SCOPE_SYMBOL};
    }
}

/* A record's pointer leads to code or data. It is never biased, so a relocation that says it is
 * does not describe the linked bytes. */
static int check_record_pointer(const struct code *code, struct reference *pointer)
{
    const struct section *target = image_section_at(code->image, pointer->target);
    const struct scope *scope = &pointer->scope;
    if (!pointer->is_guessed && target && !(target->flags & SHF_EXECINSTR) &&
        !section_holds_data(target))
        return image_damaged(code->image, "a constructor or wrapper points into a loader's table");
    if (pointer->target - scope->start >= MAX(scope->end - scope->start, 1))
        pointer->scope = (struct scope){0};
    return 0;
}

static int check_record_pointers(struct finder *finder)
{
    const struct code *code = finder->code;
    EACH(const uint32_t, index, &code->image->loaded) {
        const struct section *section = &code->image->sections.at[*index];
        for (size_t i = COUNT_BELOW(&finder->found->all, site, section->address);
             section_holds_records(section) && i < finder->found->all.count &&
             finder->found->all.at[i].site < section->address + section->size;
             i++)
            TRY(check_record_pointer(code, &finder->found->all.at[i]));
    }
    return 0;
}

static int by_site(const void *left, const void *right)
{
    const struct reference *a = left, *b = right;
    int order = ORDER(a->site, b->site);
    return order ? order : ORDER(a->field, b->field);
}

void sort_references(reference_vec *references)
{
    SORT(references, by_site);
}

int find_references(struct context *ctx, const struct code *code, struct found_references *found)
{
    struct finder finder = {ctx, code, found};
    bool *is_placed = NEW(ctx, bool, code->input->static_relocs.count);
    *found = (struct found_references){0};
    find_code_references(&finder, is_placed);
    TRY(find_relocated_pointers(&finder, is_placed));
    find_remaining(&finder, is_placed);
    if (code->input->is_non_pie && code->input->guesses_addresses)
        guess_absolute_references(ctx, code, &found->all);
    else if (code->input->is_non_pie)
        find_non_pie_got_slots(&finder);
    if (code->input->static_relocs.count)
        scope_code_addresses(&finder);
    else if (code->input->link && !code->input->guesses_addresses)
        apply_origins(&finder);
    sort_references(&found->all);
    return check_record_pointers(&finder);
}

void drop_references_at(reference_vec *references, const address_vec *sites)
{
    size_t kept = 0;
    uint64_t next = addresses_next(sites, 0);
    EACH(const struct reference, reference, references) {
        if (next < reference->site)
            next = addresses_next(sites, reference->site);
        if (next == reference->site)
            next = addresses_next(sites, next + 1);
        else
            references->at[kept++] = *reference;
    }
    references->count = kept;
}

/* Code may compare a label with a pointer to it, or count from one to another. Where it takes
 * none itself, pointers to labels are only ever jumped through. */
void mark_label_pointers(const struct code *code, reference_vec *references)
{
    EACH(struct reference, reference, references) {
        if (reference->kind != REFERENCE_POINTER || reference->is_guessed ||
            !label_at(code, reference->target))
            continue;
        const struct section *home = image_section_at(code->image, reference->site);
        reference->is_label =
            home && !section_keep_reason(home) &&
            !code->functions.at[function_at(code, reference->target)->family].takes_labels;
    }
}
