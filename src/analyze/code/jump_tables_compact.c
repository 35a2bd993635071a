/* Compact jump tables, whose small entries count instructions from a place in the function.
 *
 * Their entries could not span a checked copy. So a copy jumps through the original table to the
 * original case, where a trampoline leads back; a case that is missed merely runs unchecked. */
#include "analyze/passes.h"
#include "records/sections.h"

enum {
    DROPPED = UINT8_MAX /* In reference.field. */
};

static bool is_branch_target(const struct program *program, const struct function *function,
                             uint64_t after, uint64_t up_to)
{
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const struct insn *insn = &program->insns.at[i];
        if (insn_is_direct_branch(insn) && insn->target > after && insn->target <= up_to)
            return true;
    }
    return false;
}

static bool takes_unnamed_constant(const struct program *program, const struct insn *insn)
{
    if (!(insn->traits & TRAIT_PC_RELATIVE) || insn->access)
        return false;
    const struct section *section = image_section_at(program->image, insn->target);
    return section && !(section->flags & SHF_WRITE) && !object_at(program, insn->target) &&
           (section_holds_data(section) || is_marked_as_data(program, insn->target));
}

/* The instruction that surely gives the load its table, or NULL. */
static const struct insn *sure_source(const struct program *program,
                                      const struct function *function, const struct insn *load)
{
    const struct insn *first = &program->insns.at[function->first];
    for (const struct insn *insn = load; insn-- > first;) {
        if (!insn_falls_through(insn) || insn_is_call(insn))
            break;
        if (!(insn->changes & register_bit(load->base)))
            continue;
        bool is_sure = takes_unnamed_constant(program, insn) &&
                       !is_branch_target(program, function, insn->address, load->address);
        return is_sure ? insn : NULL;
    }
    return NULL;
}

static bool is_case(const struct program *program, const struct jump_table *table, uint32_t entry)
{
    uint64_t target = table_target(program, table, entry);
    /* Compilers aim a case that cannot happen at the function's end. */
    if (target == function_at(program, program->insns.at[table->jump].address)->end)
        return true;
    return insn_starting_at(program, target) != NONE &&
           family_of(program, function_at(program, target)) == table->family;
}

static bool add_table(struct program *program, struct jump_table table, uint64_t address)
{
    table.address = address;
    if (!is_case(program, &table, 0))
        return false;
    PUSH(program->ctx, &program->tables, table);
    return true;
}

/* The address was taken far away, as before a loop. It is most likely still in the same register.
 */
static void guess_tables(struct program *program, const struct function *function,
                         const struct insn *load, struct jump_table table)
{
    const struct insn *first = &program->insns.at[function->first];
    bool found = false;
    table.is_confirmed = false;
    for (int any_register = 0; any_register < 2 && !found; any_register++)
        for (const struct insn *insn = first; insn < first + function->count; insn++)
            if ((any_register || insn->result == load->base) &&
                takes_unnamed_constant(program, insn))
                found |= add_table(program, table, insn->target);
    suspect_hidden_targets(program, table.family);
}

/* The table's base is neither a label nor a global, so it needs no reference. */
static void drop_reference(struct program *program, const struct insn *insn)
{
    size_t i = COUNT_BELOW(&program->references, site, insn->address);
    if (i < program->references.count && program->references.at[i].site == insn->address)
        program->references.at[i].field = DROPPED;
}

static void read_switch(struct program *program, const struct function *function, uint32_t jump)
{
    const struct insn *last = &program->insns.at[jump], *sum = last - 1;
    const struct insn *first = &program->insns.at[function->first];
    while (sum > first && sum->flow == FLOW_NEXT && !(sum->changes & register_bit(last->source)))
        sum--;
    struct dispatch dispatch;
    const struct insn *insns = sum + 1 - DISPATCH_LENGTH;
    if (sum - first + 1 < DISPATCH_LENGTH || sum->result != last->source ||
        insn_end(insns) != insns[1].address || insn_end(insns + 1) != sum->address ||
        !program->arch->read_dispatch(insns, insn_bytes(program, insns), &dispatch))
        return;
    drop_reference(program, &insns[dispatch.base]);
    const struct insn *load = &insns[dispatch.load], *source = sure_source(program, function, load);
    struct jump_table table = {.family = family_of(program, function),
                               .form = dispatch.form,
                               .jump = jump,
                               .is_confirmed = true};
    if (!source || !add_table(program, table, source->target))
        guess_tables(program, function, load, table);
}

static int by_address(const void *left, const void *right)
{
    const struct jump_table *a = left, *b = right;
    int order = ORDER(a->address, b->address);
    order = order ? order : ORDER(b->is_confirmed, a->is_confirmed);
    return order ? order : ORDER(a->jump, b->jump);
}

/* A table ends by the next sure one, object or input section, or where it leaves its function. */
static void measure(struct program *program, struct jump_table *table, uint64_t limit)
{
    size_t next = objects_starting_below(program, table->address);
    if (next < program->objects.count)
        limit = MIN(limit, program->objects.at[next].start);
    limit = MIN(limit, addresses_next(&program->data_marks, table->address + 1));
    while (table->address + (uint64_t)table->form.width * table->count < limit &&
           is_case(program, table, table->count))
        table->count++;
}

void find_compact_tables(struct program *program)
{
    EACH(const struct function, function, &program->functions)
        for (uint32_t i = function->first + 1; i < function->first + function->count; i++)
            if (program->insns.at[i].flow == FLOW_JUMP_INDIRECT)
                read_switch(program, function, i);
    size_t kept = 0;
    EACH(const struct reference, reference, &program->references)
        if (reference->field != DROPPED)
            program->references.at[kept++] = *reference;
    program->references.count = kept;

    SORT(&program->tables, by_address);
    uint64_t limit = UINT64_MAX, sure = UINT64_MAX;
    for (size_t i = program->tables.count; i--;) {
        struct jump_table *table = &program->tables.at[i];
        limit = table->address < sure ? sure : limit;
        measure(program, table, limit);
        sure = table->is_confirmed ? table->address : sure;
    }
}
