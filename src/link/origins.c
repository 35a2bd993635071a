/* A linker rewrites a reference to a static as "output section + offset", which forgets what it
 * meant. The object file still has "input section + offset", and the map joins the two.
 *
 * A map's names are not unique, and a file may have changed since. So nothing is taken on trust: an
 * input section counts only if its bytes are the linked ones, and a reference only if the linked
 * value, less the object's addend, is where the map puts the section that the object names. */
#include "link/origins.h"

#include "link/inputs.h"
#include "support/text.h"

enum {
    /* Linkers relax the instructions this near a relocated field. */
    RELAXATION_REACH = 16,
};

/* A section of an object, which some placement may be. */
struct input_section {
    const struct section *section;
    struct image *object;
    uint32_t relocs; /* Its relocation section, or 0. */
};
typedef VEC(struct input_section) input_section_vec;

/* What a relocation came to in the linked file: its symbol's value plus its addend. */
struct field_value {
    uint64_t site, value;
};

struct named_extent {
    uint64_t start, end;
    const char *name;
};

struct gathering {
    struct context *ctx, *scratch;
    struct image *linked;
    const struct arch *arch;
    struct evidence *evidence;
    placement_vec placements; /* By address. */
    bool has_emitted_relocs;
    VEC(struct field_value) vague;    /* Of those, the ones that name no object; by site. */
    VEC(struct named_extent) globals; /* By address. */
    input_section_vec kept;
    reloc_vec relocs; /* Of the input section at hand. */
};

static bool is_data(const struct section *section)
{
    return (section->flags & (SHF_ALLOC | SHF_EXECINSTR | SHF_TLS)) == SHF_ALLOC;
}

static int by_first_word(const void *left, const void *right)
{
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* GNU ld keeps those of clang's literals, with their sizes. */
static bool is_private_label(const struct symbol *symbol)
{
    return symbol->bind == STB_LOCAL && text_starts(symbol->name, ".L");
}

static int read_linked(struct gathering *g)
{
    struct image *linked = g->linked;
    TRY(image_read_symbols(linked));
    EACH(const struct symbol, symbol, &linked->symbols)
        if (symbol->type != STT_SECTION && symbol_in_section(symbol) && !is_private_label(symbol) &&
            is_data(&linked->sections.at[symbol->section]))
            PUSH(g->scratch, &g->globals,
                 (struct named_extent){symbol->value, symbol->value + symbol->size, symbol->name});
    SORT(&g->globals, by_first_word);

    EACH(const struct section, table, &linked->sections) {
        if (!section_holds_relas(table) || table->flags & SHF_ALLOC ||
            table->info >= linked->sections.count ||
            !(linked->sections.at[table->info].flags & SHF_ALLOC))
            continue;
        g->has_emitted_relocs = true;
        reloc_vec relocs = {0};
        TRY(image_read_rela(linked, image_section_index(linked, table), RELOC_TABLE_STATIC,
                            &relocs));
        EACH(const struct reloc, reloc, &relocs) {
            const struct symbol *symbol = &linked->symbols.at[reloc->symbol];
            if (reloc->symbol && (!symbol->size || is_private_label(symbol)) &&
                symbol->bind == STB_LOCAL && symbol_in_section(symbol) &&
                is_data(&linked->sections.at[symbol->section]))
                PUSH(g->scratch, &g->vague,
                     (struct field_value){reloc->address, symbol->value + (uint64_t)reloc->addend});
        }
    }
    SORT(&g->vague, by_first_word);
    return 0;
}

/* Sections that take no memory have addresses in a map too, and linkers rebuild unwind tables. */
static bool is_copied_to_memory(const struct image *linked, const struct placement *placement)
{
    static const char *const others[] = {".debug", ".zdebug", ".comment",  ".stab",   ".note",
                                         ".rel",   ".tbss",   ".eh_frame", ".sframe", ".gnu.build"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (text_starts(placement->section, others[i]))
            return false;
    return placement->size && image_section_at(linked, placement->address);
}

static int by_name_and_size(const void *left, const void *right)
{
    const struct section *a = ((const struct input_section *)left)->section;
    const struct section *b = ((const struct input_section *)right)->section;
    return a->size != b->size ? ORDER(a->size, b->size) : strcmp(a->name, b->name);
}

static input_section_vec list_input_sections(struct context *ctx, const image_vec *objects)
{
    input_section_vec candidates = {0};
    EACH(struct image *const, object, objects) {
        size_t first = candidates.count, count = (*object)->sections.count;
        const struct section *sections = (*object)->sections.at;
        for (size_t i = 0; i < count; i++)
            PUSH(ctx, &candidates, (struct input_section){&sections[i], *object, 0});
        for (uint32_t i = 0; i < count; i++)
            if (section_holds_relas(&sections[i]) && sections[i].info < count)
                candidates.at[first + sections[i].info].relocs = i;
    }
    SORT(&candidates, by_name_and_size);
    return candidates;
}

static size_t first_input_section_like(const input_section_vec *candidates,
                                       const struct input_section *key)
{
    size_t low = 0;
    for (size_t high = candidates->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (by_name_and_size(&candidates->at[middle], key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool has_linked_bytes(const struct gathering *g, const struct section *section,
                             uint64_t address)
{
    const uint8_t *linked = image_bytes_at(g->linked, address, section->size);
    if (!linked || !section->bytes)
        return false;
    size_t next = 0;
    for (uint64_t at = 0; at < section->size; at++) {
        if (linked[at] == section->bytes[at])
            continue;
        while (next < g->relocs.count && g->relocs.at[next].address + RELAXATION_REACH <= at)
            next++;
        if (next == g->relocs.count || g->relocs.at[next].address > at + RELAXATION_REACH)
            return false;
    }
    return true;
}

/* Where the linker could not emit relocations, a field that is a plain number is read back. What
 * any other kind of field yields fails the checks that follow. */
static bool find_linked_value(const struct gathering *g, const struct reloc *reloc, uint64_t site,
                              uint64_t *value)
{
    if (g->has_emitted_relocs) {
        size_t i = COUNT_BELOW(&g->vague, site, site);
        if (i == g->vague.count || g->vague.at[i].site != site)
            return false;
        *value = g->vague.at[i].value;
        return true;
    }
    struct reloc_form form = g->arch->classify(reloc->type);
    bool is_relative = form.kind == RELOC_PC_RELATIVE || form.kind == RELOC_VIA_GOT;
    const uint8_t *field = image_bytes_at(g->linked, site, form.width);
    if (!field || !form.width || (!is_relative && form.kind != RELOC_ABSOLUTE))
        return false;
    *value = load_le(field, form.width);
    if (is_relative)
        *value = site + (uint64_t)sign_extend(*value, 8U * form.width);
    return true;
}

static bool find_global(const struct gathering *g, const char *name, uint64_t address,
                        struct origin *origin)
{
    for (size_t i = COUNT_BELOW(&g->globals, start, address);
         i < g->globals.count && g->globals.at[i].start == address; i++) {
        const struct named_extent *global = &g->globals.at[i];
        if (text_starts(global->name, name) && strchr("@", global->name[strlen(name)])) {
            origin->start = global->start;
            origin->end = global->end;
            return true;
        }
    }
    return false;
}

/* The string or constant at an offset of a mergeable section, which the linker placed by itself. */
static bool find_merged(const struct gathering *g, const struct section *section, uint64_t offset,
                        uint64_t address, struct origin *origin)
{
    const uint64_t unit = MAX(section->entry_size, 1);
    const bool is_string = section->flags & SHF_STRINGS;
    uint64_t start = offset - offset % unit, end = start;
    do {
        if (!section->bytes || !range_fits(end, unit, section->size))
            return false;
        end += unit;
    } while (is_string && load_le(section->bytes + end - unit, MIN(unit, 8)));
    while (is_string && start && load_le(section->bytes + start - unit, MIN(unit, 8)))
        start -= unit;
    origin->start = address - (offset - start);
    origin->end = origin->start + (end - start);
    const uint8_t *linked = image_bytes_at(g->linked, origin->start, end - start);
    if (!linked || memcmp(linked, section->bytes + start, end - start) != 0)
        return false;
    PUSH(g->ctx, &g->evidence->found.constants,
         (struct constant){origin->start, origin->end, section->align, .is_string = is_string});
    return true;
}

static bool is_placed_at(const struct gathering *g, const char *file, const struct section *section,
                         uint64_t address)
{
    for (size_t i = COUNT_BELOW(&g->placements, address, address);
         i < g->placements.count && g->placements.at[i].address == address; i++) {
        const struct placement *placement = &g->placements.at[i];
        if (placement->size == section->size && text_equal(placement->section, section->name) &&
            text_equal(placement->file, file))
            return true;
    }
    return !section->size; /* Not every map lists those. */
}

static bool find_origin(const struct gathering *g, const char *file, const struct image *object,
                        const struct reloc *reloc, struct origin *origin)
{
    const struct symbol *symbol = &object->symbols.at[reloc->symbol];
    uint64_t value;
    if (!reloc->symbol || !find_linked_value(g, reloc, origin->site, &value))
        return false;
    uint64_t address = value - (uint64_t)reloc->addend;
    bool is_local = symbol->bind == STB_LOCAL;
    if ((!is_local || symbol->size) && find_global(g, symbol->name, address, origin))
        return true;
    /* A linker may drop a label such as .L.str, even one with a size. */
    if (!is_local || !symbol_in_section(symbol) || !is_data(&object->sections.at[symbol->section]))
        return false;
    const struct section *section = &object->sections.at[symbol->section];
    if (section->flags & SHF_MERGE)
        return symbol->type == STT_SECTION
                   ? find_merged(g, section, (uint64_t)reloc->addend, value, origin)
                   : find_merged(g, section, symbol->value, address, origin);
    origin->start = address - symbol->value;
    origin->end = origin->start + section->size;
    return is_placed_at(g, file, section, origin->start);
}

static bool has_symbols(const struct input_section *input)
{
    const uint32_t index = image_section_index(input->object, input->section);
    EACH(const struct symbol, symbol, &input->object->symbols)
        if (symbol->section == index && symbol->type != STT_SECTION && symbol->name[0] != '$' &&
            !is_private_label(symbol))
            return true;
    return false;
}

/* With -fdata-sections, a constant that linkers cannot merge has a section named for its label. */
static void note_constant(const struct gathering *g, const struct input_section *input,
                          uint64_t address)
{
    const struct section *section = input->section;
    const bool is_single =
        text_starts(section->name, ".rodata..L") || text_starts(section->name, ".data.rel.ro..L");
    if (!(section->flags & SHF_MERGE) &&
        (is_single || (text_equal(section->name, ".rodata") && !has_symbols(input))))
        PUSH(g->ctx, &g->evidence->found.constants,
             (struct constant){address, address + section->size, section->align, !is_single,
                               .is_string = strstr(section->name, "..L.str") != NULL});
}

/* Returns whether the input section is what lies at the placement. */
static bool try_input_section(struct gathering *g, const struct placement *placement,
                              const struct input_section *input)
{
    if (!(input->section->flags & SHF_ALLOC) || input->section->type == SHT_NOBITS)
        return true;
    g->relocs = (reloc_vec){0};
    if (input->relocs &&
        image_read_rela(input->object, input->relocs, RELOC_TABLE_STATIC, &g->relocs))
        return false;
    SORT(&g->relocs, by_first_word);
    if (!has_linked_bytes(g, input->section, placement->address))
        return false;
    note_constant(g, input, placement->address);
    EACH(const struct reloc, reloc, &g->relocs) {
        struct origin origin = {.site = placement->address + reloc->address};
        if (reloc->address < placement->size &&
            find_origin(g, placement->file, input->object, reloc, &origin))
            PUSH(g->ctx, &g->evidence->found.origins, origin);
    }
    return true;
}

static bool try_input_sections(struct gathering *g, const struct placement *placement,
                               const input_section_vec *candidates)
{
    const struct section wanted = {.name = placement->section, .size = placement->size};
    const struct input_section key = {.section = &wanted};
    bool is_found = false;
    uint64_t align = 1;
    for (size_t i = first_input_section_like(candidates, &key);
         i < candidates->count && !by_name_and_size(&candidates->at[i], &key); i++) {
        const struct section *section = candidates->at[i].section;
        if (!try_input_section(g, placement, &candidates->at[i]))
            continue;
        is_found = true;
        align = MAX(align, is_data(section) ? section->align : UINT64_MAX);
    }
    if (is_found && align != UINT64_MAX)
        PUSH(g->ctx, &g->evidence->found.alignments,
             (struct aligned_extent){placement->address, placement->address + placement->size,
                                     align});
    return is_found;
}

static bool needs_evidence(const struct gathering *g, const struct placement *placement)
{
    if (!g->has_emitted_relocs)
        return image_bytes_at(g->linked, placement->address, placement->size) != NULL;
    size_t i = COUNT_BELOW(&g->vague, site, placement->address);
    return i < g->vague.count && g->vague.at[i].site - placement->address < placement->size;
}

/* A mergeable section has no relocations. Where nothing is left of one, GNU ld lists it with its
 * old size, over whatever follows. */
static bool is_mergeable(const input_section_vec *candidates, const char *name)
{
    EACH(const struct input_section, input, candidates)
        if (input->section->flags & SHF_MERGE && text_equal(input->section->name, name))
            return true;
    return false;
}

/* Takes the placements of one file. */
static void read_file(struct gathering *g, struct inputs *inputs, const struct placement *first,
                      const struct placement *end)
{
    struct context *ctx = context_child(g->scratch);
    image_vec objects = inputs_open(inputs, ctx, first->file);
    input_section_vec candidates = list_input_sections(ctx, &objects);
    const input_section_vec *known = objects.count ? &candidates : &g->kept;
    bool is_explained = true;
    for (const struct placement *placement = first; placement < end; placement++)
        if (!try_input_sections(g, placement, known) && is_explained &&
            needs_evidence(g, placement))
            is_explained = is_mergeable(known, placement->section);
    string_vec *list = objects.count ? &g->evidence->disagreed : &g->evidence->missing;
    if (!is_explained)
        PUSH(g->ctx, list, context_format(g->ctx, "%s", first->file));
    context_free(ctx);
}

static int by_file(const void *left, const void *right)
{
    const struct placement *a = left, *b = right;
    int order = strcmp(a->file, b->file);
    return order ? order : ORDER(a->address, b->address);
}

/* Two input sections can both fit one placement. Only what they agree on stands. */
static void drop_conflicts(origin_vec *origins)
{
    SORT(origins, by_first_word);
    size_t count = 0;
    for (size_t i = 0, next; i < origins->count; i = next) {
        const struct origin origin = origins->at[i];
        bool is_agreed = true;
        for (next = i; next < origins->count && origins->at[next].site == origin.site; next++)
            is_agreed &=
                origins->at[next].start == origin.start && origins->at[next].end == origin.end;
        if (is_agreed)
            origins->at[count++] = origin;
    }
    origins->count = count;
}

int evidence_gather(struct context *ctx, struct image *linked, const placement_vec *map,
                    const char *kept, struct evidence *evidence)
{
    struct gathering g = {ctx, linked->ctx, linked, arch_find(linked->header.e_machine),
                          .evidence = evidence};
    if (!g.arch)
        return 0; /* The rewrite says so. */
    TRY(read_linked(&g));
    placement_vec wanted = {0};
    EACH(const struct placement, placement, map) {
        if (!is_copied_to_memory(linked, placement))
            continue;
        PUSH(g.scratch, &g.placements, *placement);
        if (needs_evidence(&g, placement) || is_data(image_section_at(linked, placement->address)))
            PUSH(g.scratch, &wanted, *placement);
    }
    SORT(&g.placements, by_first_word);
    SORT(&wanted, by_file);
    EACH(const struct placement, placement, &g.placements)
        PUSH(ctx, &evidence->found.input_sections,
             (struct extent){placement->address, placement->address + placement->size});

    struct inputs inputs = {.ctx = g.scratch, .machine = linked->header.e_machine};
    inputs_read_kept(&inputs, kept);
    g.kept = list_input_sections(g.scratch, &inputs.kept);
    for (size_t i = 0, end; i < wanted.count; i = end) {
        for (end = i; end < wanted.count && text_equal(wanted.at[end].file, wanted.at[i].file);)
            end++;
        read_file(&g, &inputs, wanted.at + i, wanted.at + end);
    }
    SORT(&evidence->found.alignments, by_first_word);
    SORT(&evidence->found.constants, by_first_word);
    drop_conflicts(&evidence->found.origins);
    return 0;
}
