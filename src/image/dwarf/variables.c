#include "image/dwarf/variables.h"

#include <dwarf.h>

static bool open_dwarf(struct context *ctx, const struct image *image, struct debug_info *info)
{
    for (enum debug_section i = 0; i < DEBUG_LOC; i++)
        if (!debug_section_read(ctx, debug_section_of(image, i), &info->sections[i]))
            return false;
    return info->sections[DEBUG_INFO].size && debug_info_open(ctx, info);
}

struct definition definition_of(Dwarf_Die *die)
{
    struct definition definition = {.file = debug_declared_file(die)};
    Dwarf_Attribute attribute;
    Dwarf_Word line = 0;
    definition.has_line =
        !dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_line, &attribute), &line);
    definition.line = (uint32_t)line;

    /* After link-time optimization, the unit is that of the entry which has the declaration. */
    Dwarf_CU *unit =
        dwarf_attr_integrate(die, DW_AT_decl_file, &attribute) ? attribute.cu : die->cu;
    Dwarf_Die root;
    if (dwarf_cu_die(unit, &root, NULL, NULL, NULL, NULL, NULL, NULL)) {
        definition.unit = dwarf_diename(&root);
        definition.folder = dwarf_formstring(dwarf_attr(&root, DW_AT_comp_dir, &attribute));
    }
    return definition;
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

static const char *linkage_name(Dwarf_Die *die)
{
    Dwarf_Attribute name;
    if (dwarf_attr_integrate(die, DW_AT_linkage_name, &name) ||
        dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &name))
        return dwarf_formstring(&name);
    return dwarf_diename(die);
}

static void visit_entry(Dwarf_Die *die, const void *argument)
{
    const struct definition_visitor *visitor = argument;
    if (dwarf_tag(die) == DW_TAG_variable && visitor->variable) {
        uint64_t address = address_of_variable(die);
        if (!address)
            return;
        const struct definition definition = definition_of(die);
        visitor->variable(visitor->argument, address, &definition);
    } else if (dwarf_tag(die) == DW_TAG_subprogram && visitor->function) {
        Dwarf_Addr base, start, end;
        for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
            const struct definition definition = definition_of(die);
            visitor->function(visitor->argument, start, &definition);
        }
    } else if (dwarf_tag(die) == DW_TAG_inlined_subroutine && visitor->inlined) {
        const char *name = linkage_name(die);
        Dwarf_Addr base, start, end;
        for (ptrdiff_t at = 0; name && (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
            visitor->inlined(visitor->argument, start, end, name);
    }
}

bool visit_definitions(struct context *ctx, const struct image *image,
                       const struct definition_visitor *visitor)
{
    struct debug_info info = {0};
    if (!open_dwarf(ctx, image, &info))
        return false;
    bool has_entries = false;
    /* Split units are left alone: libdw would look for their files. */
    Dwarf_Off offset = 0, next;
    for (size_t header; !dwarf_nextcu(info.dwarf, offset, &next, &header, NULL, NULL, NULL);
         offset = next) {
        Dwarf_Die root;
        if (dwarf_offdie(info.dwarf, offset + header, &root) && dwarf_haschildren(&root) > 0) {
            has_entries = true;
            debug_visit_entries(&root, visit_entry, visitor);
        }
    }
    return has_entries;
}
