/* Where indirect jumps may go: the cases of jump tables, and labels whose address is taken. */
#include "analyze/graph/jump_tables.h"
#include "analyze/code/retpoline.h"
#include "analyze/graph/graph.h"
#include "records/sections.h"

uint32_t family_of(struct code *code, const struct function *function)
{
    struct function *functions = code->functions.at;
    uint32_t member = (uint32_t)(function - functions);
    while (functions[member].family != member)
        member = functions[member].family = functions[functions[member].family].family;
    return member;
}

static void join_families(struct code *code, const struct function *a, const struct function *b)
{
    struct function *head = &code->functions.at[family_of(code, a)];
    struct function *other = &code->functions.at[family_of(code, b)];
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

static bool is_surely_fragment(const struct function *function)
{
    return function->name ? is_fragment(function) : function->starts_in_frame;
}

static void find_families(struct code *code)
{
    EACH(struct function, function, &code->functions) {
        for (uint32_t i = function->first; i < function->first + function->count; i++) {
            if (SHAPE(code, i)->flow == FLOW_NEXT || insn_is_call(SHAPE(code, i)))
                continue;
            const struct insn *insn = INSN(code, i);
            if (insn_jumps_anywhere(code, insn))
                code->functions.at[family_of(code, function)].jumps_indirectly = true;
            if ((insn->flow != FLOW_JUMP && insn->flow != FLOW_BRANCH) ||
                (insn->target >= function->start && insn->target < function->end))
                continue;
            const struct function *other = function_at(code, insn->target);
            if (other && (insn->target != other->start || is_surely_fragment(other)))
                join_families(code, function, other);
        }
    }
}

static bool family_jumps(struct code *code, const struct function *function)
{
    return code->functions.at[family_of(code, function)].jumps_indirectly;
}

/* Compilers aim a case that cannot happen at the end of the function or of its cold fragment. */
static bool is_in_or_after_code(const struct code *code, uint64_t address)
{
    const struct section *section = image_section_at(code->image, address - 1);
    return function_at(code, address) || (section && section->flags & SHF_EXECINSTR);
}

static bool could_be_case(struct code *code, const struct function *function, uint64_t address)
{
    const struct function *other = function_at(code, address);
    if (address == function->end)
        return true;
    return other && insn_starting_at(code, address) != NONE &&
           (family_of(code, other) == family_of(code, function) || is_fragment(other));
}

static void consider_table(struct code *code, const struct reference *reference)
{
    const struct function *function = function_at(code, reference->site);
    const struct section *section = image_section_at(code->image, reference->target);
    struct jump_table table = {.address = reference->target, .entry_size = sizeof(int32_t)};
    /* The large code model's entries are twice as wide. As an entry of its own, the upper half of
     * one would lead into the table. */
    const uint8_t *first = image_bytes_at(code->image, table.address, sizeof(int64_t));
    uint64_t wide = first ? load_le(first, sizeof(int64_t)) : 0;
    if (first && (int64_t)wide == sign_extend(wide, 32))
        table.entry_size = sizeof(int64_t);
    if (!family_jumps(code, function) || !section || section->flags & SHF_WRITE ||
        !section_holds_data(section) || object_at(code->objects, table.address) ||
        !could_be_case(code, function, table_target(code, &table, 0)))
        return;
    table.family = (uint32_t)(function - code->functions.at);
    PUSH(code->ctx, &code->tables, table);
}

static int by_table_address(const void *left, const void *right)
{
    const struct jump_table *a = left, *b = right;
    int order = ORDER(a->address, b->address);
    return order ? order : ORDER(a->family, b->family);
}

/* A table's bound is not needed: it ends by the next table, or where entries stop being code. */
static void measure_tables(struct code *code)
{
    SORT(&code->tables, by_table_address);
    size_t kept = 0;
    EACH(const struct jump_table, table, &code->tables) {
        if (kept && code->tables.at[kept - 1].address == table->address)
            join_families(code, &code->functions.at[code->tables.at[kept - 1].family],
                          &code->functions.at[table->family]);
        else
            code->tables.at[kept++] = *table;
    }
    code->tables.count = kept;

    EACH(struct jump_table, table, &code->tables) {
        const struct function *function = &code->functions.at[table->family];
        uint64_t limit = table == LAST(&code->tables) ? UINT64_MAX : table[1].address;
        for (; table->address + table->entry_size * (uint64_t)table->count < limit;
             table->count++) {
            uint64_t target = table_target(code, table, table->count);
            if (!target || !is_in_or_after_code(code, target))
                break;
            const struct function *other = function_at(code, target);
            if (other && (other->name || (other->starts_in_frame && target == other->start)) &&
                target != function->end && could_be_case(code, function, target))
                join_families(code, function, other);
        }
    }
}

static void consider_label(struct code *code, const struct reference *reference)
{
    const struct function *function = function_at(code, reference->target);
    if (function && reference->target != function->start && family_jumps(code, function) &&
        insn_starting_at(code, reference->target) != NONE)
        PUSH(code->ctx, &code->labels, (struct label){.address = reference->target});
}

static int by_label_address(const void *left, const void *right)
{
    return ORDER(((const struct label *)left)->address, ((const struct label *)right)->address);
}

static void find_tables(struct code *code, const reference_vec *references)
{
    EACH(const struct reference, reference, references)
        if (reference->kind == REFERENCE_ADDRESS && reference->field == FIELD_PC_RELATIVE)
            consider_table(code, reference);
    measure_tables(code);
}

address_vec find_jump_tables(struct code *code, const reference_vec *references)
{
    address_vec bases = {0};
    find_families(code);
    if (code->arch->read_dispatch)
        bases = find_compact_tables(code);
    else
        find_tables(code, references);
    EACH(struct function, function, &code->functions)
        function->family = family_of(code, function);
    EACH(struct jump_table, table, &code->tables)
        table->family = code->functions.at[table->family].family;
    return bases;
}

void find_labels(struct code *code, const reference_vec *references)
{
    EACH(const struct reference, reference, references)
        if (reference->kind != REFERENCE_ACCESS)
            consider_label(code, reference);

    SORT(&code->labels, by_label_address);
    size_t kept = 0;
    EACH(const struct label, label, &code->labels)
        if (!kept || code->labels.at[kept - 1].address != label->address)
            code->labels.at[kept++] = *label;
    code->labels.count = kept;
}
