#include "image/lief/lief.h"

#include <LIEF/MachO.h>
#include <LIEF/PE.h>
#include <stdio.h>

enum {
    PE_MAGIC_64 = 0x20b,
    MACHO_OBJECT = 1,
};
#define MACHO_MAGIC_64 0xfeedfacfU
#define MACHO_CHAINED_FIXUPS 0x80000034U

const int lief_is_built_in = 1;

static void add(struct lief_region *regions, uint32_t *count, const char *name,
                struct lief_region region)
{
    snprintf(region.name, sizeof region.name, "%s", name);
    if (*count < LIEF_MOST_REGIONS)
        regions[*count] = region;
    ++*count;
}

void lief_read_pe(const char *path, struct lief_answer *answer)
{
    const Pe_Binary_t *pe = pe_parse(path);
    if (!pe)
        return;
    answer->machine = pe->header.machine;
    answer->is_64_bit = (int)pe->optional_header.magic == PE_MAGIC_64;
    answer->base = pe->optional_header.imagebase;
    for (Pe_Section_t **at = pe->sections; *at; at++)
        add(answer->sections, &answer->section_count, (*at)->name,
            (struct lief_region){.address = answer->base + (*at)->virtual_address,
                                 .size = (*at)->virtual_size,
                                 .offset = (*at)->offset,
                                 .file_size = (*at)->size,
                                 .align = pe->optional_header.section_alignment,
                                 .flags = (*at)->characteristics});
    /* LIEF logs a section table that it cannot read, and goes on. */
    answer->complete = answer->section_count == pe->header.numberof_sections;
}

void lief_read_macho(const char *path, struct lief_answer *answer)
{
    Macho_Binary_t **slices = macho_parse(path);
    if (!slices || !slices[0])
        return;
    const Macho_Binary_t *macho = slices[0];
    answer->machine = (uint32_t)macho->header.cpu_type;
    answer->is_64_bit = macho->header.magic == MACHO_MAGIC_64;
    answer->is_object = (int)macho->header.file_type == MACHO_OBJECT;
    for (Macho_Segment_t **at = macho->segments; *at; at++)
        add(answer->segments, &answer->segment_count, (*at)->name,
            (struct lief_region){.address = (*at)->virtual_address,
                                 .size = (*at)->virtual_size,
                                 .offset = (*at)->file_offset,
                                 .file_size = (*at)->file_size,
                                 .align = 1,
                                 .flags = (*at)->init_protection,
                                 .section_count = (*at)->numberof_sections});
    for (Macho_Section_t **at = macho->sections; *at; at++)
        add(answer->sections, &answer->section_count, (*at)->name,
            (struct lief_region){.address = (*at)->virtual_address,
                                 .size = (*at)->size,
                                 .offset = (*at)->offset,
                                 /* Zero-filled sections, and a dSYM's, have no offset. */
                                 .file_size = (*at)->offset ? (*at)->size : 0,
                                 .align = (*at)->alignment < 64 ? 1ULL << (*at)->alignment : 0});
    uint32_t commands = 0;
    for (Macho_Command_t **at = macho->commands; *at; at++, commands++)
        if ((uint32_t)(*at)->command == MACHO_CHAINED_FIXUPS)
            answer->fixups_command = (*at)->offset;
    answer->complete = commands == macho->header.nb_cmds;
}
