/* Where indirect jumps may go: the cases of jump tables, and labels whose address is taken. */
#include "analyze/passes.h"
#include "records/sections.h"

uint32_t family_of(const struct program *program, const struct function *function)
{
    struct function *functions = program->functions.at;
    uint32_t member = (uint32_t)(function - functions);
    while (functions[member].family != member)
        member = functions[member].family = functions[functions[member].family].family;
    return member;
}

static void join_families(struct program *program, const struct function *a,
                          const struct function *b)
{
    struct function *head = &program->functions.at[family_of(program, a)];
    struct function *other = &program->functions.at[family_of(program, b)];
    head->jumps_indirectly |= other->jumps_indirectly;
    other->family = head->family;
}

/* As named by compilers, by clang's -fbasic-block-sections, and by BOLT. */
static bool is_fragment(const struct function *function)
{
    const char *suffix = function->name ? strchr(function->name, '.') : NULL;
    return !function->name || (suffix && (strstr(suffix, ".cold") || strstr(suffix, ".__part.") ||
                                          strstr(suffix, ".warm")));
}

static void find_families(struct program *program)
{
    EACH(struct function, function, &program->functions) {
        for (uint32_t i = function->first; i < function->first + function->count; i++) {
            const struct insn *insn = &program->insns.at[i];
            if (insn_jumps_anywhere(program, insn))
                program->functions.at[family_of(program, function)].jumps_indirectly = true;
            if ((insn->flow != FLOW_JUMP && insn->flow != FLOW_BRANCH) ||
                (insn->target >= function->start && insn->target < function->end))
                continue;
            const struct function *other = function_at(program, insn->target);
            if (other && (insn->target != other->start || (other->name && is_fragment(other))))
                join_families(program, function, other);
        }
    }
}

static bool family_jumps(const struct program *program, const struct function *function)
{
    return program->functions.at[family_of(program, function)].jumps_indirectly;
}

uint64_t table_target(const struct program *program, const struct jump_table *table, uint32_t entry)
{
    const struct table_form form =
        table->form.width ? table->form
                          : (struct table_form){table->address, .width = table->entry_size};
    const uint8_t *bytes =
        image_bytes_at(program->image, table->address + (uint64_t)form.width * entry, form.width);
    if (!bytes)
        return 0;
    uint64_t value = load_le(bytes, form.width);
    value = form.is_unsigned ? value : (uint64_t)sign_extend(value, form.width * 8U);
    return form.base + (value << form.shift);
}

/* Compilers aim a case that cannot happen at the end of the function or of its cold fragment. */
static bool is_in_or_after_code(const struct program *program, uint64_t address)
{
    const struct section *section = image_section_at(program->image, address - 1);
    return function_at(program, address) || (section && section->flags & SHF_EXECINSTR);
}

static bool could_be_case(const struct program *program, const struct function *function,
                          uint64_t address)
{
    const struct function *other = function_at(program, address);
    if (address == function->end)
        return true;
    return other && insn_starting_at(program, address) != NONE &&
           (family_of(program, other) == family_of(program, function) || is_fragment(other));
}

static void consider_table(struct program *program, const struct reference *reference)
{
    const struct function *function = function_at(program, reference->site);
    const struct section *section = image_section_at(program->image, reference->target);
    struct jump_table table = {.address = reference->target, .entry_size = sizeof(int32_t)};
    /* The large code model's entries are twice as wide. As an entry of its own, the upper half of
     * one would lead into the table. */
    const uint8_t *first = image_bytes_at(program->image, table.address, sizeof(int64_t));
    uint64_t wide = first ? load_le(first, sizeof(int64_t)) : 0;
    if (first && (int64_t)wide == sign_extend(wide, 32))
        table.entry_size = sizeof(int64_t);
    if (!family_jumps(program, function) || !section || section->flags & SHF_WRITE ||
        !section_holds_data(section) || object_at(program, table.address) ||
        !could_be_case(program, function, table_target(program, &table, 0)))
        return;
    table.family = (uint32_t)(function - program->functions.at);
    PUSH(program->ctx, &program->tables, table);
}

static int by_table_address(const void *left, const void *right)
{
    const struct jump_table *a = left, *b = right;
    int order = ORDER(a->address, b->address);
    return order ? order : ORDER(a->family, b->family);
}

/* A table's bound is not needed: it ends by the next table, or where entries stop being code. */
static void measure_tables(struct program *program)
{
    SORT(&program->tables, by_table_address);
    size_t kept = 0;
    EACH(const struct jump_table, table, &program->tables) {
        if (kept && program->tables.at[kept - 1].address == table->address)
            join_families(program, &program->functions.at[program->tables.at[kept - 1].family],
                          &program->functions.at[table->family]);
        else
            program->tables.at[kept++] = *table;
    }
    program->tables.count = kept;

    EACH(struct jump_table, table, &program->tables) {
        const struct function *function = &program->functions.at[table->family];
        uint64_t limit = table == LAST(&program->tables) ? UINT64_MAX : table[1].address;
        for (; table->address + table->entry_size * (uint64_t)table->count < limit;
             table->count++) {
            uint64_t target = table_target(program, table, table->count);
            if (!target || !is_in_or_after_code(program, target))
                break;
            const struct function *other = function_at(program, target);
            if (other && other->name && target != function->end &&
                could_be_case(program, function, target))
                join_families(program, function, other);
        }
    }
}

static void consider_label(struct program *program, const struct reference *reference)
{
    const struct function *function = function_at(program, reference->target);
    if (function && reference->target != function->start && family_jumps(program, function) &&
        insn_starting_at(program, reference->target) != NONE)
        PUSH(program->ctx, &program->labels, (struct label){.address = reference->target});
}

static int by_label_address(const void *left, const void *right)
{
    return ORDER(((const struct label *)left)->address, ((const struct label *)right)->address);
}

static void find_tables(struct program *program)
{
    EACH(const struct reference, reference, &program->references)
        if (reference->kind == REFERENCE_ADDRESS && reference->field == FIELD_PC_RELATIVE)
            consider_table(program, reference);
    measure_tables(program);
}

void find_indirect_targets(struct program *program)
{
    find_resumed_code(program);
    find_families(program);
    (program->arch->read_dispatch ? find_compact_tables : find_tables)(program);
    EACH(const struct reference, reference, &program->references)
        if (reference->kind != REFERENCE_ACCESS)
            consider_label(program, reference);

    SORT(&program->labels, by_label_address);
    size_t kept = 0;
    EACH(const struct label, label, &program->labels)
        if (!kept || program->labels.at[kept - 1].address != label->address)
            program->labels.at[kept++] = *label;
    program->labels.count = kept;
    EACH(struct function, function, &program->functions)
        function->family = family_of(program, function);
    EACH(struct jump_table, table, &program->tables)
        table->family = program->functions.at[table->family].family;
}
