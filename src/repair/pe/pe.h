/* What the files of the PE back end offer each other. */
#ifndef REPAIR_PE_PE_H
#define REPAIR_PE_PE_H

#include "image/pe_tables.h"
#include "repair/edits.h"

/* The back end's own state. */
struct pe_repair {
    struct pe_headers headers;
    uint8_t *sections; /* A copy of the section table, which is written last. */
    /* The sections, by number from 1 and in order, after which the table gains one. */
    index_vec split;
};

static inline uint8_t *pe_section_header(const struct repair *repair, const struct region *section)
{
    const struct pe_repair *pe = repair->own;
    return pe->sections + (size_t)section->index * PE_SECTION_HEADER_SIZE;
}

int repair_base_relocations(struct repair *repair);

/* Shrinks the padded sections, and writes the section table. */
int repair_pe_sections(struct repair *repair);
/* What a section's number becomes by that. */
uint64_t repair_pe_section_number(const struct repair *repair, uint64_t number);

#endif
