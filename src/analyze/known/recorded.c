/* A wrong guess here costs one function its checks, and a missed record breaks the program. So an
 * address counts as recorded unless it is seen to be something else. */
#include "analyze/known/recorded.h"

#include "records/sections.h"

/* How far before a table an indexed operand may point: a byte's worth of entries. */
enum {
    INDEX_BIAS = 256 * sizeof(uint64_t)
};

/* Code of a family refers to data at an address. */
struct use {
    uint64_t address;
    uint32_t family;
    bool is_indexed;
};

struct finder {
    const struct code *code;
    const reference_vec *references;
    VEC(struct use) uses; /* By address; only of the families that jump indirectly. */
    uint64_t *recorded_at;
};

static void record(const struct finder *finder, uint32_t insn, uint64_t site)
{
    uint64_t *first =
        &finder->recorded_at[function_number(finder->code, function_of(finder->code, insn))];
    *first = *first ? *first : site;
}

static bool is_entry(const struct code *code, uint64_t address)
{
    return addresses_next(&code->entries, address) == address;
}

static uint32_t reached_insn_at(const struct code *code, uint64_t address)
{
    uint32_t insn = insn_starting_at(code, address);
    return insn != NONE && insn_is_reached(code, insn) ? insn : NONE;
}

/* The call that returns to an address, which may be its function's end; or NONE. */
static uint32_t call_before(const struct code *code, uint64_t address)
{
    size_t below = key_index_count_below(&code->insn_index, address);
    const struct insn *insn = below ? INSN(code, below - 1) : NULL;
    bool found = insn && insn_is_call(insn) && insn_end(insn) == address &&
                 insn_is_reached(code, (uint32_t)below - 1) && !is_entry(code, address);
    return found ? (uint32_t)below - 1 : NONE;
}

/* Room for a patch: a no-op that runs, or a jump over one. Else NONE. */
static uint32_t sled_at(const struct code *code, uint64_t address)
{
    uint32_t index = reached_insn_at(code, address);
    if (index == NONE)
        return NONE;
    const struct insn *insn = INSN(code, index);
    bool skips_one = insn->flow == FLOW_JUMP && index + 1 < code->insns.count &&
                     SHAPE(code, index + 1)->traits & TRAIT_NO_EFFECT &&
                     insn->target > insn_end(insn) && insn->target < function_of(code, index)->end;
    return insn->traits & TRAIT_NO_EFFECT || skips_one ? index : NONE;
}

/* The instruction that a record of an address concerns, or NONE. An entry leads to its copy, so
 * its address needs no care unless it is there to be patched. */
static uint32_t insn_named(const struct code *code, uint64_t address, bool may_be_patched)
{
    if (is_entry(code, address))
        return may_be_patched ? sled_at(code, address) : NONE;
    uint32_t call = call_before(code, address);
    return call != NONE ? call : reached_insn_at(code, address);
}

static int by_address(const void *left, const void *right)
{
    return ORDER(((const struct use *)left)->address, ((const struct use *)right)->address);
}

static void find_uses(struct context *ctx, struct finder *finder)
{
    const struct code *code = finder->code;
    EACH(const struct reference, reference, finder->references) {
        uint32_t family =
            reference->insn == NONE ? NONE : function_of(code, reference->insn)->family;
        if (family != NONE && code->functions.at[family].jumps_indirectly)
            PUSH(ctx, &finder->uses,
                 (struct use){reference->target, family,
                              SHAPE(code, reference->insn)->index != NO_REGISTER});
    }
    SORT(&finder->uses, by_address);
}

static bool leads_to_code(const struct code *code, const struct reference *pointer)
{
    const struct section *section = image_section_at(code->image, pointer->target - 1);
    return pointer->insn == NONE && section && section->flags & SHF_EXECINSTR;
}

/* The global that holds a pointer, or else the unbroken run of pointers to code around it. */
static struct extent table_around(const struct finder *finder, const struct reference *pointer)
{
    const struct object *object = object_at(finder->code->objects, pointer->site);
    if (object)
        return (struct extent){object->start, object->end};
    const struct reference *first = pointer, *last = pointer;
    while (first != finder->references->at && leads_to_code(finder->code, first - 1) &&
           first[-1].site + first[-1].field == first->site)
        first--;
    while (last != LAST(finder->references) && leads_to_code(finder->code, last + 1) &&
           last->site + last->field == last[1].site)
        last++;
    return (struct extent){first->site, last->site + last->field};
}

/* A switch or a computed goto reads its own table, perhaps from a biased base. */
static bool jumps_through(const struct finder *finder, uint32_t family, struct extent table)
{
    for (size_t i = COUNT_BELOW(&finder->uses, address, table.start - MIN(table.start, INDEX_BIAS));
         i < finder->uses.count && finder->uses.at[i].address < table.end; i++)
        if (finder->uses.at[i].family == family &&
            (finder->uses.at[i].is_indexed || finder->uses.at[i].address >= table.start))
            return true;
    return false;
}

static void find_pointers(const struct finder *finder)
{
    const struct code *code = finder->code;
    struct extent table = {0};
    EACH(const struct reference, pointer, finder->references) {
        const struct section *home =
            leads_to_code(code, pointer) ? image_section_at(code->image, pointer->site) : NULL;
        if (!home || section_only_names_code(home))
            continue;
        uint32_t insn = insn_named(code, pointer->target, section_is_foreign(home));
        if (insn == NONE)
            continue;
        if (pointer->site >= table.end)
            table = table_around(finder, pointer);
        if (section_keep_reason(home) ||
            !jumps_through(finder, function_of(code, insn)->family, table))
            record(finder, insn, pointer->site);
    }
}

static void find_operands(const struct finder *finder)
{
    const struct code *code = finder->code;
    EACH(const struct reference, reference, finder->references) {
        uint32_t insn = reference->insn == NONE ? NONE : reached_insn_at(code, reference->target);
        if (insn != NONE && !is_entry(code, reference->target) &&
            insn_is_reached(code, reference->insn) &&
            function_of(code, reference->insn)->family != function_of(code, insn)->family)
            record(finder, insn, reference->site);
    }
}

/* Where a slot leads if it holds a distance from itself. The low half of a wide one will do. */
static uint64_t offset_target(const struct section *section, uint64_t slot)
{
    if (!range_fits(slot - section->address, sizeof(int32_t), section->size))
        return 0;
    uint64_t value = load_le(section->bytes + (slot - section->address), sizeof(int32_t));
    return slot + (uint64_t)sign_extend(value, 32);
}

/* Whether a slot may hold such a distance: the linker's records, if there are any, say so, and it
 * is not the entry of a jump table, which counts from elsewhere. */
static bool may_hold_offset(const struct code *code, uint64_t slot)
{
    const reloc_vec *relocs = &code->input->static_relocs;
    size_t i = COUNT_BELOW(relocs, address, slot);
    if (relocs->count && (i == relocs->count || relocs->at[i].address != slot ||
                          code->arch->classify(relocs->at[i].type).kind == RELOC_ABSOLUTE))
        return false;
    size_t after = COUNT_BELOW(&code->tables, address, slot + 1);
    const struct jump_table *table = after ? &code->tables.at[after - 1] : NULL;
    return !table || slot - table->address >= (uint64_t)table->count * table->entry_size;
}

/* Whether a slot near this one leads into the same function, as the rest of a record would. */
static bool has_partner(const struct code *code, const struct section *section, uint64_t slot,
                        const struct function *function)
{
    for (uint64_t other = slot - 8; other <= slot + 8; other += sizeof(int32_t)) {
        uint64_t target = offset_target(section, other);
        if (other != slot && function_at(code, target) == function &&
            insn_starting_at(code, target) != NONE)
            return true;
    }
    return false;
}

/* A distance needs no dynamic relocation, so any number may be one. Among ordinary data it must
 * lead to a return address or a sled. Constants are the most of that data, and need more still. */
static uint32_t insn_at_offset(const struct code *code, const struct section *section,
                               uint64_t slot, bool is_foreign)
{
    uint64_t target = offset_target(section, slot);
    if (is_foreign)
        return insn_named(code, target, true);
    uint32_t insn = call_before(code, target);
    insn = insn != NONE ? insn : sled_at(code, target);
    if (insn == NONE || section->flags & SHF_WRITE)
        return insn;
    bool is_likely = !object_at(code->objects, slot) &&
                     has_partner(code, section, slot, function_of(code, insn));
    return is_likely ? insn : NONE;
}

static void find_offsets(const struct finder *finder, const struct section *section)
{
    const struct code *code = finder->code;
    bool is_foreign = section_is_foreign(section);
    if (!section->bytes || !section_holds_data(section) || section_only_names_code(section) ||
        (!is_foreign && section_keep_reason(section)))
        return;
    uint64_t low = code->functions.at[0].start, span = LAST(&code->functions)->end - low;
    /* XRay's table, for one, is not aligned. */
    uint64_t step = is_foreign ? MIN(section->align, sizeof(int32_t)) : sizeof(int32_t);
    for (uint64_t slot = align_up(section->address, step); slot < section->address + section->size;
         slot += step) {
        if (offset_target(section, slot) - low > span)
            continue;
        uint32_t insn = insn_at_offset(code, section, slot, is_foreign);
        if (insn != NONE && may_hold_offset(code, slot))
            record(finder, insn, slot);
    }
}

const uint64_t *find_recorded_addresses(struct context *ctx, const struct code *code,
                                        const reference_vec *references)
{
    struct finder finder = {code, references,
                            .recorded_at = NEW(ctx, uint64_t, code->functions.count)};
    if (!code->insns.count)
        return finder.recorded_at;
    struct context *scratch = context_child(ctx);
    find_uses(scratch, &finder);
    find_operands(&finder);
    find_pointers(&finder);
    EACH(const uint32_t, index, &code->image->loaded)
        find_offsets(&finder, &code->image->sections.at[*index]);
    context_free(scratch);
    return finder.recorded_at;
}
