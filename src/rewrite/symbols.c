#include "rewrite/symbols.h"

#include <inttypes.h>
#include <stdio.h>

static void follow_data(const struct draft *draft, const struct plan *plan, struct symbol *symbol)
{
    if (!symbol_in_section(symbol) || symbol->type == STT_SECTION || symbol->type == STT_TLS)
        return;
    const struct section *old = &draft->image->sections.at[symbol->section];
    const struct group *group = plan_group_at(plan, symbol->value);
    const struct object *first = group ? &plan->program->objects->at[group->first] : NULL;
    /* A symbol of no size at a group's very start marks an edge, as __bss_start does. */
    if (group && first->section == symbol->section &&
        (symbol->size || symbol->value > first->start)) {
        symbol->value += plan_shift(plan, group->first);
        symbol->section = plan->areas[group->area].section;
    } else if (!symbol->size || range_fits(symbol->value - old->address, symbol->size, old->size)) {
        symbol->value += draft_section(draft, symbol->section)->address - old->address;
    }
}

struct table {
    struct context *ctx;
    struct buffer names;
    symbol_vec added;
};

static void add_local(struct table *table, struct symbol symbol, const char *name,
                      const char *suffix)
{
    symbol.name_offset = (uint32_t)table->names.size;
    buffer_append(&table->names, name, strlen(name));
    buffer_string(&table->names, suffix);
    symbol.bind = STB_LOCAL;
    symbol.other = STV_DEFAULT;
    PUSH(table->ctx, &table->added, symbol);
}

static void follow_code(const struct copies *copies, struct table *table, struct symbol *symbol)
{
    const struct function *function = function_at(copies->program->code, symbol->value);
    if (symbol->type != STT_FUNC || !symbol_in_section(symbol) || !function ||
        !copies_has(copies, function))
        return;
    if (symbol->name == function->name)
        add_local(table, *symbol, symbol->name, ".original");
    uint64_t end = copies_translate(copies, function, symbol->value + symbol->size);
    symbol->value = copies_translate(copies, function, symbol->value);
    symbol->size = end - symbol->value;
    symbol->section = copies->section;
}

static void add_own_code(const struct copies *copies, struct table *table, const char *name,
                         uint64_t start, uint64_t size)
{
    if (size)
        add_local(table,
                  (struct symbol){
                      .value = start, .size = size, .section = copies->section, .type = STT_FUNC},
                  "__postsan_", name);
}

/* A report then gives the place in the input, where the copy's own address would tell nothing. */
static void name_unnamed_copies(const struct copies *copies, struct table *table)
{
    EACH(const struct function, function, &copies->program->code->functions) {
        if (function->name || !copies_has(copies, function))
            continue;
        char address[sizeof "0xffffffffffffffff"];
        snprintf(address, sizeof address, "%#" PRIx64, function->start);
        uint64_t start = copies_translate(copies, function, function->start);
        add_local(table,
                  (struct symbol){.value = start,
                                  .size = copies_translate(copies, function, function->end) - start,
                                  .section = copies->section,
                                  .type = STT_FUNC},
                  "function_at_", address);
    }
}

/* They describe the input's bytes, and would mislead any tool that trusted them. */
static void drop_static_relocs(struct draft *draft)
{
    const struct image *image = draft->image;
    for (size_t i = 0; i < image->sections.count; i++)
        draft->sections.at[i].is_dropped |=
            static_relocs_target(image, &image->sections.at[i]) != NULL;
}

void move_symbols(struct draft *draft, const struct plan *plan, const struct copies *copies,
                  struct extent runtime)
{
    const struct image *image = draft->image;
    const struct section *section = image_section_typed(image, SHT_SYMTAB);
    struct table table = {draft->ctx, draft_copy_section(draft, section->link), {0}};
    symbol_vec globals = {0};
    add_local(&table, (struct symbol){.type = STT_FILE, .section = SYMBOL_RESERVED | SHN_ABS}, "",
              "");
    add_own_code(copies, &table, "runtime", runtime.start, runtime.end - runtime.start);
    add_own_code(copies, &table, "loops", copies->admissions.start,
                 copies->admissions.end - copies->admissions.start);
    add_own_code(copies, &table, "stubs", copies->stubs.start,
                 copies->detours.end - copies->stubs.start);
    EACH(const struct symbol, old, &image->symbols) {
        struct symbol symbol = *old;
        follow_data(draft, plan, &symbol);
        follow_code(copies, &table, &symbol);
        PUSH(draft->ctx, symbol.bind == STB_LOCAL ? &draft->symbols : &globals, symbol);
    }
    name_unnamed_copies(copies, &table);
    EACH(const struct symbol, symbol, &table.added)
        PUSH(draft->ctx, &draft->symbols, *symbol);
    EACH(const struct symbol, symbol, &globals)
        PUSH(draft->ctx, &draft->symbols, *symbol);
    draft->symbol_table = image_section_index(image, section);
    draft_replace(draft, section->link, &table.names);

    EACH(const struct symbol, old, &image->dynamic_symbols) {
        PUSH(draft->ctx, &draft->dynamic_symbols, *old);
        follow_data(draft, plan, LAST(&draft->dynamic_symbols));
    }
    drop_static_relocs(draft);
}
