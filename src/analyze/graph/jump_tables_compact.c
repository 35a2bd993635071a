/* Compact jump tables, whose small entries count instructions from a place in the function.
 *
 * Their entries could not span a checked copy. So a copy jumps through the original table to the
 * original case, where a trampoline leads back; a case that is missed merely runs unchecked. */
#include "analyze/graph/graph.h"
#include "analyze/graph/jump_tables.h"
#include "records/sections.h"

static bool is_branch_target(const struct code *code, const struct function *function,
                             uint64_t after, uint64_t up_to)
{
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const struct insn *insn = INSN(code, i);
        if (insn_is_direct_branch(insn) && insn->target > after && insn->target <= up_to)
            return true;
    }
    return false;
}

static bool takes_unnamed_constant(const struct code *code, const struct insn *insn)
{
    if (!(insn->traits & TRAIT_PC_RELATIVE) || insn->access)
        return false;
    const struct section *section = image_section_at(code->image, insn->target);
    return section && !(section->flags & SHF_WRITE) && !object_at(code->objects, insn->target) &&
           (section_holds_data(section) || is_marked_as_data(code, insn->target));
}

/* The table that an instruction surely gives the load, or 0. */
static uint64_t sure_table(const struct code *code, const struct function *function, uint32_t load)
{
    for (uint32_t i = load; i-- > function->first;) {
        const struct insn *insn = INSN(code, i);
        if (!insn_falls_through(insn) || insn_is_call(insn))
            break;
        if (!(insn->changes & register_bit(SHAPE(code, load)->base)))
            continue;
        bool is_sure = takes_unnamed_constant(code, insn) &&
                       !is_branch_target(code, function, insn->address, insn_address(code, load));
        return is_sure ? insn->target : 0;
    }
    return 0;
}

static bool is_case(struct code *code, const struct jump_table *table, uint32_t entry)
{
    uint64_t target = table_target(code, table, entry);
    /* Compilers aim a case that cannot happen at the function's end. */
    if (target == function_at(code, insn_address(code, table->jump))->end)
        return true;
    return insn_starting_at(code, target) != NONE &&
           family_of(code, function_at(code, target)) == table->family;
}

static bool add_table(struct code *code, struct jump_table table, uint64_t address)
{
    table.address = address;
    if (!is_case(code, &table, 0))
        return false;
    PUSH(code->ctx, &code->tables, table);
    return true;
}

/* An address that was taken far away, as before a loop, is most likely in the same register. */
static void guess_tables(struct code *code, const struct function *function,
                         const struct insn *load, struct jump_table table)
{
    bool found = false;
    table.is_confirmed = false;
    for (int any_register = 0; any_register < 2 && !found; any_register++)
        for (uint32_t i = function->first; i < function->first + function->count; i++)
            if ((any_register || SHAPE(code, i)->result == load->base) &&
                takes_unnamed_constant(code, INSN(code, i)))
                found |= add_table(code, table, INSN(code, i)->target);
    suspect_hidden_targets(code, table.family);
}

static void read_switch(struct code *code, const struct function *function, uint32_t jump,
                        address_vec *bases)
{
    const uint8_t target = SHAPE(code, jump)->source;
    uint32_t sum = jump - 1;
    while (sum > function->first && SHAPE(code, sum)->flow == FLOW_NEXT &&
           !(SHAPE(code, sum)->changes & register_bit(target)))
        sum--;
    if (sum - function->first + 1 < DISPATCH_LENGTH || SHAPE(code, sum)->result != target)
        return;
    const uint32_t first = sum + 1 - DISPATCH_LENGTH;
    struct insn insns[DISPATCH_LENGTH];
    struct dispatch dispatch;
    insns_read(&code->insns, first, DISPATCH_LENGTH, insns);
    if (insn_end(insns) != insns[1].address || insn_end(insns + 1) != insn_address(code, sum) ||
        !code->arch->read_dispatch(insns, insn_bytes(code, insns), &dispatch))
        return;
    PUSH(code->ctx, bases, insns[dispatch.base].address);
    const uint64_t sure = sure_table(code, function, first + dispatch.load);
    struct jump_table table = {.family = family_of(code, function),
                               .form = dispatch.form,
                               .jump = jump,
                               .is_confirmed = true};
    if (!sure || !add_table(code, table, sure))
        guess_tables(code, function, &insns[dispatch.load], table);
}

static int by_address(const void *left, const void *right)
{
    const struct jump_table *a = left, *b = right;
    int order = ORDER(a->address, b->address);
    order = order ? order : ORDER(b->is_confirmed, a->is_confirmed);
    return order ? order : ORDER(a->jump, b->jump);
}

/* A table ends by the next sure one, object or input section, or where it leaves its function. */
static void measure(struct code *code, struct jump_table *table, uint64_t limit)
{
    size_t next = objects_starting_below(code->objects, table->address);
    if (next < code->objects->count)
        limit = MIN(limit, code->objects->at[next].start);
    limit = MIN(limit, addresses_next(&code->input->data_marks, table->address + 1));
    while (table->address + (uint64_t)table->form.width * table->count < limit &&
           is_case(code, table, table->count))
        table->count++;
}

address_vec find_compact_tables(struct code *code)
{
    address_vec bases = {0};
    EACH(const struct function, function, &code->functions)
        for (uint32_t i = function->first + 1; i < function->first + function->count; i++)
            if (SHAPE(code, i)->flow == FLOW_JUMP_INDIRECT)
                read_switch(code, function, i, &bases);

    SORT(&code->tables, by_address);
    uint64_t limit = UINT64_MAX, sure = UINT64_MAX;
    for (size_t i = code->tables.count; i--;) {
        struct jump_table *table = &code->tables.at[i];
        limit = table->address < sure ? sure : limit;
        measure(code, table, limit);
        sure = table->is_confirmed ? table->address : sure;
    }
    addresses_sort(&bases);
    return bases;
}
