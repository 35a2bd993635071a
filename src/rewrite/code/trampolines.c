#include "rewrite/code/trampolines.h"

#include "rewrite/code/veneers.h"

struct patcher {
    struct draft *draft;
    const struct copies *copies;
    const struct program *program;
    address_vec read_code; /* Bytes of code that the program reads as data; sorted. */
    uint64_t used_until;   /* Trampolines are added in order of address. */
    uint64_t last_place;
};

/* Where the padding that starts at a function's end stops. */
static uint64_t padding_end(const struct program *program, const struct function *function)
{
    const struct section *section = image_section_at(program->image, function->start);
    uint64_t at = function->end, limit = section->address + section->size;
    if (function != LAST(&program->code->functions))
        limit = MIN(limit, function[1].start);
    if (!function->count ||
        insn_falls_through(SHAPE(program->code, function->first + function->count - 1)))
        return at;
    struct insn insn;
    while (at < limit &&
           program->arch->decode(section->bytes + (at - section->address), limit - at, at, &insn) &&
           insn.traits & TRAIT_PADDING)
        at += insn.length;
    return at == limit ? at : function->end; /* Code with no symbol may start with a no-op. */
}

/* Whether nothing but the function's own direct branches leads to a block. Once a jump stands at
 * the function's entry, those run only in the copy. */
static bool is_private_target(const struct program *program, const struct block *block)
{
    const struct function *function = &program->code->functions.at[block->function];
    const struct function *head = &program->code->functions.at[function->family];
    uint64_t address = insn_address(program->code, block->first);
    if (head->jumps_indirectly || head->is_opaque ||
        addresses_next(&program->code->entries, function->start + 1) < function->end ||
        label_at(program->code, address))
        return false;
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const struct block *inner = &program->code->blocks.at[block_of(program->code, i)];
        if (SHAPE(program->code, i)->flow == FLOW_STOP)
            return false;
        for (uint32_t p = 0;
             i == inner->first && i != function->first && p < predecessor_count(inner); p++)
            if (program->code->blocks.at[block_predecessor(program->code, inner, p)].function !=
                block->function)
                return false;
    }
    return true;
}

/* Whether a jump at an instruction covers nothing that control or data could still need. */
static bool has_room(const struct patcher *patcher, uint32_t first, uint64_t size,
                     bool covers_targets)
{
    const struct program *program = patcher->program;
    const struct function *function = function_of(program->code, first);
    uint64_t start = insn_address(program->code, first), at = insn_end(INSN(program->code, first));
    if (addresses_next(&patcher->read_code, start - MIN(start, sizeof(uint64_t) - 1)) <
            start + size ||
        addresses_next(&program->code->stray_targets, start + 1) < start + size)
        return false;
    for (uint32_t i = first + 1; at < start + size && i < function->first + function->count; i++) {
        const struct insn *insn = INSN(program->code, i);
        const struct block *block = &program->code->blocks.at[block_of(program->code, i)];
        bool may_resume =
            SHAPE(program->code, i - 1)->flow == FLOW_STOP && insn_is_reached(program->code, i - 1);
        if (insn->address != at || may_resume ||
            (block->is_target && block->first == i &&
             !(covers_targets && is_private_target(program, block))) ||
            (!block->is_reached && !(insn->traits & TRAIT_PADDING)))
            return false;
        at = insn_end(insn);
    }
    /* A relay may have taken the padding already. */
    return at >= start + size || (at == function->end && patcher->used_until <= at &&
                                  padding_end(program, function) >= start + size);
}

static struct assembly jump(const struct patcher *patcher, uint64_t from, uint64_t to, bool near)
{
    struct assembly out;
    assembly_start(&out, from);
    patcher->program->arch->emit_branch(&out, NULL, NULL, to, near);
    return out;
}

static void store(struct patcher *patcher, const struct assembly *code)
{
    memcpy(draft_edit(patcher->draft, code->address, code->size), code->bytes, code->size);
    patcher->used_until = MAX(patcher->used_until, assembly_here(code));
}

/* A short jump to a long one in the padding after `host`. */
static bool add_relay(struct patcher *patcher, uint32_t first, const struct function *host,
                      uint64_t to)
{
    const struct program *program = patcher->program;
    struct assembly far = jump(patcher, MAX(host->end, patcher->used_until), to, false);
    struct assembly near = jump(patcher, insn_address(program->code, first), far.address, true);
    if (far.out_of_range || near.out_of_range || !has_room(patcher, first, near.size, false) ||
        (near.address < far.address && assembly_here(&near) > far.address) ||
        assembly_here(&far) > padding_end(program, host) ||
        addresses_next(&program->code->stray_targets, host->end) < assembly_here(&far))
        return false;
    store(patcher, &far);
    store(patcher, &near);
    return true;
}

static void add_trampoline(struct patcher *patcher, uint64_t address)
{
    const struct program *program = patcher->program;
    const struct copies *copies = patcher->copies;
    if (copies_destination(copies, address) == address ||
        function_is_early(program, function_at(program->code, address)))
        return;
    const struct function *function = function_at(program->code, address);
    if (function->is_adrift && address != function->start)
        return; /* Its bytes may be misread. */
    uint32_t first = insn_starting_at(program->code, address);
    bool is_entry = address == function->start;
    /* What follows the marker may be a target too; the jump then serves both. */
    if (SHAPE(program->code, first)->traits & TRAIT_LANDING) {
        address = insn_end(INSN(program->code, first++));
        if (address >= function->end || insn_starting_at(program->code, address) != first)
            return;
    }
    if (address == patcher->last_place)
        return;
    patcher->last_place = address;
    uint64_t to = copies_destination(copies, address);
    struct assembly far = jump(patcher, address, to, false);
    if (far.out_of_range && program->arch->branch_reach) {
        assembly_start(&far, address);
        emit_veneer(program, &far, NULL, NULL, address, to);
        if (!far.out_of_range && has_room(patcher, first, far.size, false) &&
            (is_entry || !program->code->functions.at[function->family].is_opaque))
            store(patcher, &far);
    } else if (!far.out_of_range && has_room(patcher, first, far.size, is_entry))
        store(patcher, &far);
    else if (function == program->code->functions.at ||
             !add_relay(patcher, first, function - 1, to))
        add_relay(patcher, first, function, to);
}

/* A label that code counts from may have unknown targets just after it, which a jump would cover
 * unless all instructions have one size. */
static bool hides_nothing(const struct program *program, const struct function *function)
{
    return program->arch->has_one_insn_size ||
           !program->code->functions.at[function->family].hides_targets;
}

void add_trampolines(struct draft *draft, const struct copies *copies)
{
    const struct program *program = copies->program;
    struct context *scratch = context_child(program->ctx);
    struct patcher patcher = {.draft = draft, .copies = copies, .program = program};
    address_vec places = {0};
    EACH(const uint64_t, entry, &program->code->entries)
        PUSH(scratch, &places, *entry);
    EACH(const struct jump_table, table, &program->code->tables)
        for (uint32_t entry = 0; table->form.width && entry < table->count; entry++)
            PUSH(scratch, &places, table_target(program->code, table, entry));
    EACH(const struct label, label, &program->code->labels)
        if (label->is_jumped_to && label->is_taken_by_code &&
            hides_nothing(program, function_at(program->code, label->address)))
            PUSH(scratch, &places, label->address);
    EACH(const struct reference, reference, program->references) {
        const struct function *function = function_at(program->code, reference->target);
        if (function && reference->kind == REFERENCE_ACCESS)
            PUSH(scratch, &patcher.read_code, reference->target);
        else if (function && reference->kind == REFERENCE_POINTER && !reference->is_label &&
                 label_at(program->code, reference->target) && hides_nothing(program, function))
            PUSH(scratch, &places, reference->target);
    }
    addresses_sort(&places);
    addresses_sort(&patcher.read_code);
    EACH(const uint64_t, address, &places)
        add_trampoline(&patcher, *address);
    context_free(scratch);
}
