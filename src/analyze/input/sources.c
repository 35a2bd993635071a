#include "analyze/input/sources.h"

#include <dwarf.h>

#include "analyze/input/names.h"
#include "image/dwarf/info.h"
#include "support/text.h"

enum {
    DEEPEST_ENTRY = 64,
};

static bool open_dwarf(struct context *ctx, const struct image *image, struct debug_info *info)
{
    EACH(const struct section, section, &image->sections) {
        if (!section_is_debug(section))
            continue;
        const char *name = section->name + (text_starts(section->name, ".z") ? 2 : 1);
        for (enum debug_section i = 0; i < DEBUG_LOC; i++) {
            if (!text_equal(name, debug_section_name(i) + 1))
                continue;
            struct buffer plain = {ctx, (uint8_t *)section->bytes, section->size, 0};
            if (section_is_compressed(section)) {
                plain = (struct buffer){.ctx = ctx};
                if (!section_decompress(section, &plain))
                    return false;
            }
            info->sections[i] = (struct cursor){.bytes = plain.bytes, .size = plain.size};
        }
    }
    return info->sections[DEBUG_INFO].size && debug_info_open(ctx, info);
}

/* After link-time optimization, the unit is that of the entry which has the declaration. */
static void read_source(Dwarf_Die *die, struct source *source)
{
    Dwarf_Attribute attribute;
    Dwarf_Die root;
    Dwarf_CU *unit =
        dwarf_attr_integrate(die, DW_AT_decl_file, &attribute) ? attribute.cu : die->cu;
    if (!dwarf_cu_die(unit, &root, NULL, NULL, NULL, NULL, NULL, NULL) || !dwarf_diename(&root))
        return;
    const char *file = debug_declared_file(die);
    *source = (struct source){file ? file : dwarf_diename(&root), dwarf_diename(&root),
                              dwarf_formstring(dwarf_attr(&root, DW_AT_comp_dir, &attribute))};
}

static uint64_t address_of_variable(Dwarf_Die *die)
{
    Dwarf_Attribute location, indexed;
    Dwarf_Op *steps;
    size_t count;
    Dwarf_Addr address;
    if (!dwarf_attr(die, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &steps, &count) || count != 1)
        return 0;
    if (steps->atom == DW_OP_addr)
        return steps->number;
    bool is_indexed = steps->atom == DW_OP_addrx &&
                      !dwarf_getlocation_attr(&location, steps, &indexed) &&
                      !dwarf_formaddr(&indexed, &address);
    return is_indexed ? address : 0;
}

static void read_entry(const struct program *program, Dwarf_Die *die, struct sources *sources)
{
    if (dwarf_tag(die) == DW_TAG_variable) {
        const struct object *object = object_at(program, address_of_variable(die));
        if (object)
            read_source(die, &sources->of_object[object - program->objects.at]);
    } else if (dwarf_tag(die) == DW_TAG_subprogram) {
        Dwarf_Addr base, start, end;
        for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
            const struct function *function = function_at(program, start);
            if (function && function->start == start)
                read_source(die, &sources->of_function[function - program->functions.at]);
        }
    }
}

static void read_unit(const struct program *program, const Dwarf_Die *root, struct sources *sources)
{
    Dwarf_Die path[DEEPEST_ENTRY] = {*root};
    for (size_t depth = 0;;) {
        read_entry(program, &path[depth], sources);
        if (depth + 1 < DEEPEST_ENTRY && !dwarf_child(&path[depth], &path[depth + 1])) {
            depth++;
            continue;
        }
        while (depth && dwarf_siblingof(&path[depth], &path[depth]))
            depth--;
        if (!depth)
            return;
    }
}

static struct source from_symbol(const struct program *program, uint32_t file)
{
    return (struct source){source_file(program, file), source_file(program, file), NULL};
}

struct sources sources_find(struct context *ctx, const struct program *program)
{
    struct sources sources = {NEW(ctx, struct source, program->objects.count),
                              NEW(ctx, struct source, program->functions.count), false};
    for (size_t i = 0; i < program->objects.count; i++)
        sources.of_object[i] = from_symbol(program, program->objects.at[i].file);
    for (size_t i = 0; i < program->functions.count; i++)
        sources.of_function[i] = from_symbol(program, program->functions.at[i].file);

    struct debug_info info = {0};
    if (!open_dwarf(ctx, program->image, &info))
        return sources;
    /* Split units are left alone: libdw would look for their files. */
    Dwarf_Off offset = 0, next;
    for (size_t header; !dwarf_nextcu(info.dwarf, offset, &next, &header, NULL, NULL, NULL);
         offset = next) {
        Dwarf_Die root;
        if (dwarf_offdie(info.dwarf, offset + header, &root) && dwarf_haschildren(&root) > 0) {
            sources.has_dwarf = true;
            read_unit(program, &root, &sources);
        }
    }
    return sources;
}
