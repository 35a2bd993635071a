/* Things that programs do which no reference shows, and the globals that must stay put for them. */
#include "analyze/passes.h"
#include "records/sections.h"
#include "support/text.h"

static const char *const start_markers[] = {"__data_start", "data_start"};
static const char *const other_markers[] = {
    "__bss_start", "__bss_start__", "_edata",  "edata", "_end",        "end",
    "__end__",     "_etext",        "__etext", "etext", "__bss_end__", "_bss_end__",
};

bool is_standard_marker(const char *name)
{
    return TEXT_AMONG(name, start_markers) || TEXT_AMONG(name, other_markers);
}

bool is_clone_table_marker(const char *name)
{
    return text_equal(name, "__TMC_LIST__") || text_equal(name, "__TMC_END__");
}

/* The pointers in these tables are offsets, which are copied as they are. */
static void pin_unwind_targets(struct program *program)
{
    EACH(const struct cie, cie, &program->unwind.cies)
        pin_around(program, cie->personality, false, REASON_UNWIND_TABLES, cie->address);
    for (size_t i = 0; i < program->unwind.fdes.count; i++) {
        uint64_t table = program->unwind.fdes.at[i].lsda;
        EACH(const uint64_t, type, &program->lsdas[i].types)
            pin_around(program, *type, false, REASON_UNWIND_TABLES, table);
    }
}

/* Whether a function takes a section's end and also its start, as a walk over a linker set does.
 * In a static glibc, one such set ends at __data_start. */
static bool walks_section_to(const struct program *program, const struct function *function,
                             uint64_t end)
{
    const struct section *section = image_section_at(program->image, end - 1);
    if (!section || section->address + section->size != end || !section_keep_reason(section))
        return false;
    for (size_t i = COUNT_BELOW(&program->references, site, function->start);
         i < program->references.count && program->references.at[i].site < function->end; i++)
        if (program->references.at[i].target == section->address)
            return true;
    return false;
}

/* Where the file takes the address of a marker, or 0. A global that starts at the same address is
 * the likelier meaning, unless the linker's records say otherwise. */
static uint64_t marker_taken_at(const struct program *program, const char *name)
{
    const struct image *image = program->image;
    const struct symbol *marker = symbols_find(&image->symbols, name);
    EACH(const struct reloc, reloc, &image->relocs)
        if (reloc->symbol && text_equal(image->dynamic_symbols.at[reloc->symbol].name, name))
            return reloc->address;
    if (!marker || marker->size)
        return 0;
    EACH(const struct reloc, reloc, &program->static_relocs)
        if (&image->symbols.at[reloc->symbol] == marker)
            return reloc->address;
    EACH(const struct reference, reference, &program->references) {
        if (reference->target - marker->value >= 8 || reference->kind == REFERENCE_ACCESS)
            continue;
        /* Without the linker's records, a GOT slot does not say which name it is for. */
        if (reference->scope.kind != SCOPE_UNKNOWN &&
            (program->static_relocs.count || !address_is_in_got(program, reference->site)))
            continue;
        const struct function *function = function_at(program, reference->site);
        if (function && function->name && text_ends(function->name, "register_tm_clones"))
            continue;
        if (function && walks_section_to(program, function, reference->target))
            continue;
        bool is_bare = !object_at(program, reference->target) &&
                       reference->site != reference->target &&
                       (reference->target == marker->value || reference->insn != NONE);
        if (is_bare || (reference->target == marker->value && text_equal(name, "__bss_start")))
            return reference->site;
    }
    return 0;
}

/* A compiler may bias a scan's start by a word, onto __dso_handle. Returns where a function that
 * also takes _end takes that address, or 0. */
static uint64_t biased_scan_at(const struct program *program)
{
    const struct symbol *start = symbols_find(&program->image->symbols, "__data_start");
    const struct symbol *end = symbols_find(&program->image->symbols, "_end");
    const struct function *takes_start = NULL, *takes_end = NULL;
    if (!start || !end || object_at(program, start->value + sizeof(uint64_t)))
        return 0;
    EACH(const struct reference, reference, &program->references) {
        if (reference->kind != REFERENCE_ADDRESS || reference->insn == NONE ||
            reference->scope.kind != SCOPE_UNKNOWN)
            continue;
        if (reference->target == start->value + sizeof(uint64_t))
            takes_start = function_of(program, reference->insn);
        else if (reference->target == end->value && !object_at(program, end->value))
            takes_end = function_of(program, reference->insn);
        if (takes_start && takes_start == takes_end)
            return reference->site;
    }
    return 0;
}

static bool links_collector(const struct image *image)
{
    EACH(const struct symbol, symbol, &image->symbols)
        if (text_equal(symbol->name, "GC_init") || text_starts(symbol->name, "GC_malloc"))
            return true;
    return false;
}

static void pin_scanned_data(struct program *program)
{
    uint64_t site = marker_taken_at(program, "__data_start");
    site = site ? site : marker_taken_at(program, "data_start");
    site = site ? site : biased_scan_at(program);
    if (!site && marker_taken_at(program, "_end"))
        site = marker_taken_at(program, "__bss_start");
    if (!site && !links_collector(program->image))
        return;
    EACH(struct object, object, &program->objects)
        if (program->image->sections.at[object->section].flags & SHF_WRITE)
            doubt_raise(&object->pinned, REASON_DATA_SCAN, site);
    /* The collector also reads across the redzones of other files. */
    EACH(struct function, function, &program->functions)
        if (function->name && text_starts(function->name, "GC_"))
            doubt_raise(&function->unchecked, REASON_DATA_SCAN, site);
}

/* Finds `word` in a name, and gives the name without it; else NULL. */
static const char *without_word(struct context *ctx, const char *name, const char *word)
{
    const char *at = strstr(name, word);
    return at ? context_format(ctx, "%.*s%s", (int)(at - name), name, at + strlen(word)) : NULL;
}

struct edge {
    const char *stem;
    bool is_end;
    const struct symbol *symbol;
};

static int by_stem(const void *left, const void *right)
{
    const struct edge *a = left, *b = right;
    int order = strcmp(a->stem, b->stem);
    order = order ? order : ORDER(a->symbol->value, b->symbol->value);
    return order ? order : ORDER(a->is_end, b->is_end);
}

/* A linker script or an assembly file may put a set of globals between two labels, such as
 * table_start and table_end, for the program to walk. */
static void pin_labelled_sets(struct program *program)
{
    static const char *const words[] = {"start", "begin", "stop", "end"};
    struct context *scratch = context_child(program->ctx);
    VEC(struct edge) edges = {0};
    EACH(const struct symbol, symbol, &program->image->symbols) {
        if (symbol->size || symbol->type > STT_OBJECT || !symbol_in_section(symbol) ||
            is_standard_marker(symbol->name))
            continue;
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            const char *stem = without_word(scratch, symbol->name, words[i]);
            if (stem)
                PUSH(scratch, &edges, (struct edge){stem, i >= 2, symbol});
        }
    }
    SORT(&edges, by_stem);
    for (size_t i = 1; i < edges.count; i++) {
        const struct edge *first = &edges.at[i - 1], *last = &edges.at[i];
        if (!first->is_end && last->is_end && text_equal(first->stem, last->stem) &&
            first->symbol->section == last->symbol->section &&
            objects_starting_below(program, last->symbol->value) >
                objects_starting_below(program, first->symbol->value) + 1)
            pin_range(program, first->symbol->value, last->symbol->value, REASON_DATA_SCAN, 0);
    }
    context_free(scratch);
}

/* Another file may find a global through an exported label that has no size, and would go on
 * finding its old place. */
static void pin_exported_labels(struct program *program)
{
    EACH(const struct symbol, symbol, &program->image->dynamic_symbols)
        if (symbol_in_section(symbol) && !symbol->size && symbol->type <= STT_OBJECT &&
            !is_standard_marker(symbol->name))
            pin_around(program, symbol->value, false, REASON_MAYBE_UNNAMED, 0);
}

/* Such as a function in a data section, or an export that .symtab lacks or gives another size. */
static void pin_overlapped_by(struct program *program, const symbol_vec *symbols)
{
    EACH(const struct symbol, symbol, symbols) {
        if (!symbol_occupies_memory(program->image, symbol))
            continue;
        const struct object *object = object_at(program, symbol->value);
        if (!object || object->section != symbol->section || symbol->type == STT_SECTION ||
            symbol->size > object->end - symbol->value)
            pin_range(program, symbol->value, symbol->value + symbol->size, REASON_OVERLAPPED, 0);
    }
}

static void pin_overlapped(struct program *program)
{
    pin_overlapped_by(program, &program->image->symbols);
    pin_overlapped_by(program, &program->image->dynamic_symbols);
    EACH(const struct reloc, reloc, &program->image->relocs) {
        const struct object *object = object_at(program, reloc->address);
        uint64_t size = reloc->table == RELOC_TABLE_RELR
                            ? sizeof(uint64_t)
                            : program->arch->classify(reloc->type).width;
        if (!object || size > object->end - reloc->address)
            pin_range(program, reloc->address, reloc->address + size, REASON_OVERLAPPED, 0);
    }
}

void find_hazards(struct program *program)
{
    pin_unwind_targets(program);
    pin_scanned_data(program);
    pin_labelled_sets(program);
    pin_exported_labels(program);
    pin_overlapped(program);
}
