/* The globals that must stay in place for reasons that no patchable reference shows. */
#include "analyze/owners/steps.h"
#include "records/sections.h"
#include "support/text.h"

/* Vtables, VTTs, construction vtables, type records and names, and guard variables. Pointers to a
 * vtable aim inside it or at its very end, and programs do not index any of them. */
static bool is_compiler_made(const char *name)
{
    return (text_starts(name, "_ZT") && name[3] && strchr("VTCIS", name[3])) ||
           text_starts(name, "_ZGV");
}

/* clang puts a constant string whose address does not matter among the literals, where the linker
 * may store it as the tail of a longer one. No text has a byte of 0xff, but jump tables end so. */
static bool may_be_tail(const struct code *code, const struct object *object, unsigned width)
{
    const struct section *section = &code->image->sections.at[object->section];
    uint64_t size = object->end - object->start, offset = object->start - section->address;
    if (!section->bytes || section->flags & SHF_WRITE || (size | object->start) % width ||
        offset < width || object_at(code->objects, object->start - 1))
        return false;
    const uint8_t *text = section->bytes + offset - width;
    uint64_t length = 0;
    while (length <= size && load_le(text + length, width))
        length += width;
    return length == size && text[width - 1] != 0xff;
}

void pin_by_kind(const struct code *code, struct constraints *constraints)
{
    EACH(const struct object, object, code->objects) {
        const char *kept = section_keep_reason(&code->image->sections.at[object->section]);
        if (kept)
            pin_in_kept_section(constraints, object, kept);
        else if (is_compiler_made(object->name))
            pin_object(constraints, object, REASON_COMPILER_MADE, 0);
        for (unsigned width = 1; width <= 4; width *= 2)
            if (may_be_tail(code, object, width))
                pin_object(constraints, object, REASON_STRING_TAIL, 0);
    }
}

void pin_unpatchable_targets(const struct found_references *found, struct constraints *constraints)
{
    EACH(const struct unpatchable, use, &found->unpatchable)
        pin_range(constraints, use->targets.start, use->targets.end, use->reason, use->site);
}

void pin_sanitized(const struct code *code, struct constraints *constraints,
                   const struct sanitized *sanitized)
{
    if (!sanitized->uses_asan)
        return;
    for (size_t i = 0; i < code->objects->count; i++)
        if (sanitized->is_runtime_object[i])
            pin_object(constraints, &code->objects->at[i], REASON_SANITIZER_RUNTIME, 0);
    EACH(const struct asan_global, global, &sanitized->globals) {
        pin_around(constraints, global->start, false, REASON_HAS_ASAN, global->descriptor);
        pin_around(constraints, global->descriptor, false, REASON_HAS_ASAN, global->descriptor);
    }
    EACH(const struct object, object, code->objects)
        if (text_starts(object->name, "__odr_asan"))
            pin_object(constraints, object, REASON_HAS_ASAN, 0);
}

static void pin_scanned_data(const struct code *code, struct constraints *constraints,
                             uint64_t site)
{
    EACH(const struct object, object, code->objects)
        if (code->image->sections.at[object->section].flags & SHF_WRITE)
            pin_object(constraints, object, REASON_DATA_SCAN, site);
}

/* The pointers in these tables are offsets, which are copied as they are. */
static void pin_unwind_targets(const struct code *code, struct constraints *constraints)
{
    EACH(const struct cie, cie, &code->input->unwind.cies)
        pin_around(constraints, cie->personality, false, REASON_UNWIND_TABLES, cie->address);
    for (size_t i = 0; i < code->input->unwind.fdes.count; i++) {
        uint64_t table = code->input->unwind.fdes.at[i].lsda;
        EACH(const uint64_t, type, &code->input->lsdas[i].types)
            pin_around(constraints, *type, false, REASON_UNWIND_TABLES, table);
    }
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
static void pin_labelled_sets(const struct code *code, struct constraints *constraints)
{
    static const char *const words[] = {"start", "begin", "stop", "end"};
    struct context *scratch = context_child(code->ctx);
    VEC(struct edge) edges = {0};
    EACH(const struct symbol, symbol, &code->image->symbols) {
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
            objects_starting_below(code->objects, last->symbol->value) >
                objects_starting_below(code->objects, first->symbol->value) + 1)
            pin_range(constraints, first->symbol->value, last->symbol->value, REASON_DATA_SCAN, 0);
    }
    context_free(scratch);
}

/* Another file may find a global through an exported label that has no size, and would go on
 * finding its old place. */
static void pin_exported_labels(const struct code *code, struct constraints *constraints)
{
    EACH(const struct symbol, symbol, &code->image->dynamic_symbols)
        if (symbol_in_section(symbol) && !symbol->size && symbol->type <= STT_OBJECT &&
            !is_standard_marker(symbol->name))
            pin_around(constraints, symbol->value, false, REASON_MAYBE_UNNAMED, 0);
}

/* Such as a function in a data section, or an export that .symtab lacks or gives another size. */
static void pin_overlapped_by(const struct code *code, struct constraints *constraints,
                              const symbol_vec *symbols)
{
    EACH(const struct symbol, symbol, symbols) {
        if (!symbol_occupies_memory(code->image, symbol))
            continue;
        const struct object *object = object_at(code->objects, symbol->value);
        if (!object || object->section != symbol->section || symbol->type == STT_SECTION ||
            symbol->size > object->end - symbol->value)
            pin_range(constraints, symbol->value, symbol->value + symbol->size, REASON_OVERLAPPED,
                      0);
    }
}

static void pin_overlapped(const struct code *code, struct constraints *constraints)
{
    pin_overlapped_by(code, constraints, &code->image->symbols);
    pin_overlapped_by(code, constraints, &code->image->dynamic_symbols);
    EACH(const struct reloc, reloc, &code->image->relocs) {
        const struct object *object = object_at(code->objects, reloc->address);
        uint64_t size = reloc->table == RELOC_TABLE_RELR ? sizeof(uint64_t)
                                                         : code->arch->classify(reloc->type).width;
        if (!object || size > object->end - reloc->address)
            pin_range(constraints, reloc->address, reloc->address + size, REASON_OVERLAPPED, 0);
    }
}

void pin_hazards(const struct code *code, struct constraints *constraints, struct data_scan scan)
{
    pin_unwind_targets(code, constraints);
    if (scan.is_found)
        pin_scanned_data(code, constraints, scan.site);
    EACH(const struct probe, probe, &code->input->probes)
        pin_around(constraints, probe->semaphore, false, REASON_SEMAPHORE, probe->address);
    pin_labelled_sets(code, constraints);
    pin_exported_labels(code, constraints);
    pin_overlapped(code, constraints);
}
