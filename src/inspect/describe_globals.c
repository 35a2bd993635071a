/* The symbol table names the globals. A compiler's ASan descriptors and postsan's manifest give
 * their redzones, and name those whose symbols were stripped. */
#include "inspect/describe_globals.h"

#include <xxhash.h>

#include "records/asan.h"
#include "records/note.h"
#include "support/text.h"

/* A global as a descriptor or the manifest has it. */
struct guard {
    uint64_t address, size, before, after, origin;
    const char *name, *by, *placement, *bounds;
    bool has_symbol, is_literal;
};

struct finder {
    struct context *ctx;
    const struct binary *binary;
    struct layout *layout;
    VEC(struct guard) guards; /* By address. */
};

static int read_descriptors(struct finder *finder)
{
    asan_global_vec globals = {0};
    TRY(asan_read_globals(finder->binary, &globals));
    EACH(const struct asan_global, global, &globals)
        PUSH(finder->binary->ctx, &finder->guards,
             (struct guard){.address = global->start,
                            .size = global->size,
                            .after = global->padded_size - global->size,
                            .name = global->name,
                            .by = "compiler"});
    return 0;
}

static int read_manifest(struct finder *finder)
{
    const struct note *note;
    struct manifest manifest = {0};
    TRY(note_read(finder->binary->elf, &note));
    if (note)
        TRY(manifest_read(finder->binary->elf, note, &manifest));
    for (size_t i = 0; i < manifest.count; i++) {
        const struct manifest_entry *entry = &manifest.entries[i];
        if (!entry_is_global(entry))
            continue;
        const bool is_literal = entry->flags & ENTRY_LITERAL;
        finder->layout->literals += is_literal && (entry->redzone || entry->flags & ENTRY_BOUNDED);
        bool has_moved = entry->kind == ENTRY_GLOBAL;
        bool fronted = i && entry[-1].kind == ENTRY_FRONT &&
                       entry[-1].address + entry[-1].redzone == entry->address;
        PUSH(finder->binary->ctx, &finder->guards,
             (struct guard){.address = entry->address,
                            .size = entry->size,
                            .before = fronted ? entry[-1].redzone : 0,
                            .after = entry->redzone,
                            .origin = has_moved ? entry->origin : 0,
                            .name = manifest.strings + entry->name,
                            .by = "postsan",
                            .is_literal = is_literal,
                            .placement = placement_name(has_moved),
                            .bounds = entry->flags & ENTRY_POINTER_BOUNDED ? "index,pointer,libc"
                                      : entry->flags & ENTRY_BOUNDED       ? "index"
                                                                           : NULL});
    }
    return 0;
}

/* At one address, postsan's comes first. */
static int by_guard_address(const void *left, const void *right)
{
    const struct guard *a = left, *b = right;
    return a->address == b->address ? ORDER(!a->placement, !b->placement)
                                    : ORDER(a->address, b->address);
}

static void apply_guard(const struct guard *guard, struct layout_global *global)
{
    global->original_address = guard->origin;
    global->placement = guard->placement;
    global->bounds = guard->bounds;
    /* clang's symbol covers the redzone too. A shorter symbol names only a part of the object. */
    if (global->size < guard->size)
        return;
    global->size = guard->size;
    global->redzone_before = guard->before;
    global->redzone_after = guard->after;
    global->redzone_by = guard->before || guard->after ? guard->by : NULL;
}

/* Leaves out what does not lie within its section, as a linker's own marks may not. */
static bool add_global(struct finder *finder, struct layout_global global)
{
    const struct region *section = &finder->binary->sections.at[global.section];
    if (!global.size || !range_fits(global.address - section->address, global.size, section->size))
        return false;
    global.redzone_before = MIN(global.redzone_before, LAYOUT_MAX_SIZE);
    global.redzone_after = MIN(global.redzone_after, LAYOUT_MAX_SIZE);
    global.name = layout_name(finder->ctx, global.name);
    PUSH(finder->ctx, &finder->layout->globals, global);
    return true;
}

/* gold, lld and mold list hidden globals as locals, after some file's symbol. */
static uint32_t file_of(const struct symbol *symbol)
{
    return GELF_ST_VISIBILITY(symbol->other) == STV_DEFAULT ? symbol->file : 0;
}

struct unit {
    const char *file;
    uint64_t hash;
};

/* By the index of each file symbol. The sum does not depend on the order of the names. */
static const struct unit *find_units(const struct finder *finder, const symbol_vec *symbols)
{
    struct unit *units = NEW(finder->binary->ctx, struct unit, symbols->count);
    EACH(const struct symbol, symbol, symbols) {
        uint32_t file = file_of(symbol);
        if (!file || (symbol->type != STT_OBJECT && symbol->type != STT_FUNC))
            continue;
        units[file].hash += XXH3_64bits(symbol->name, strlen(symbol->name));
    }
    for (size_t i = 1; i < symbols->count; i++)
        if (symbols->at[i].type == STT_FILE)
            units[i].file = layout_name(finder->ctx, symbols->at[i].name);
    return units;
}

static void add_symbols(struct finder *finder, const symbol_vec *symbols)
{
    const struct image *image = finder->binary->elf;
    const GElf_Phdr *tls = image_segment_typed(image, PT_TLS);
    const struct unit *units = find_units(finder, symbols);
    EACH(const struct symbol, symbol, symbols) {
        if ((symbol->type != STT_OBJECT && symbol->type != STT_TLS) || !symbol_in_section(symbol) ||
            !(image->sections.at[symbol->section].flags & SHF_ALLOC))
            continue;
        /* A thread-local's value is an offset in the TLS segment; it is shown in the template. */
        struct layout_global global = {
            .name = symbol->name,
            .file = units[file_of(symbol)].file,
            .unit = units[file_of(symbol)].hash,
            .section = symbol->section - 1,
            .address = symbol->value + (symbol->type == STT_TLS && tls ? tls->p_vaddr : 0),
            .size = symbol->size,
        };
        size_t index = COUNT_BELOW(&finder->guards, address, global.address);
        struct guard *guard = index < finder->guards.count ? &finder->guards.at[index] : NULL;
        if (guard && (guard->address != global.address || symbol->type == STT_TLS))
            guard = NULL;
        if (guard && guard->is_literal)
            continue;
        if (guard)
            apply_guard(guard, &global);
        if (add_global(finder, global) && guard && global.size == guard->size)
            guard->has_symbol = true;
    }
}

static void add_nameless_guards(struct finder *finder)
{
    EACH(const struct guard, guard, &finder->guards) {
        const struct region *section = binary_section_at(finder->binary, guard->address);
        bool repeated = guard > finder->guards.at && guard[-1].address == guard->address;
        if (!section || guard->has_symbol || guard->is_literal || repeated)
            continue;
        struct layout_global global = {
            .name = guard->name,
            .section = (uint64_t)(section - finder->binary->sections.at),
            .address = guard->address,
            .size = guard->size,
        };
        apply_guard(guard, &global);
        add_global(finder, global);
    }
}

static int by_place(const void *left, const void *right)
{
    const struct layout_global *a = left, *b = right;
    if (a->section != b->section)
        return ORDER(a->section, b->section);
    if (a->address != b->address)
        return ORDER(a->address, b->address);
    return a->size == b->size ? strcmp(a->name, b->name) : ORDER(b->size, a->size);
}

/* Of symbols that overlap, the one that reaches furthest is followed by the padding. */
static void find_padding(const struct finder *finder)
{
    struct layout_global *globals = finder->layout->globals.at, *furthest = NULL;
    size_t count = finder->layout->globals.count;
    uint64_t reached = 0;
    for (size_t i = 0; i < count; i++) {
        struct layout_global *global = &globals[i];
        const struct region *section = &finder->binary->sections.at[global->section];
        uint64_t end = global->address - section->address + global->size + global->redzone_after;
        if (!furthest || furthest->section != global->section || end > reached) {
            furthest = global;
            reached = end;
        }
        uint64_t next = section->size;
        if (i + 1 < count && global[1].section == global->section) {
            next = global[1].address - section->address;
            next -= MIN(next, global[1].redzone_before);
        }
        if (reached < next &&
            section_is_padding(&finder->binary->elf->sections.at[global->section + 1],
                               section->address + reached, section->address + next))
            furthest->padding = next - reached;
    }
}

int describe_globals(struct context *ctx, const struct binary *binary, struct layout *layout)
{
    struct image *image = binary->elf;
    struct finder finder = {.ctx = ctx, .binary = binary, .layout = layout};
    TRY(image_read_symbols(image));
    TRY(read_descriptors(&finder));
    TRY(read_manifest(&finder));
    SORT(&finder.guards, by_guard_address);
    layout->globals_from = image->symbols.count           ? ".symtab"
                           : image->dynamic_symbols.count ? ".dynsym"
                                                          : "no symbol table";
    add_symbols(&finder, image->symbols.count ? &image->symbols : &image->dynamic_symbols);
    add_nameless_guards(&finder);
    SORT(&layout->globals, by_place);
    find_padding(&finder);
    return 0;
}
