/* What the files of the ELF back end offer each other. */
#ifndef REPAIR_ELF_ELF_H
#define REPAIR_ELF_ELF_H

#include "repair/edits.h"

int repair_dynamic_relocs(struct repair *repair);
int repair_relr(struct repair *repair);

/* The padded section that a symbol belongs to, or NULL. */
const struct records *repair_symbol_home(const struct repair *repair, const struct symbol *symbol);
/* Where a symbol stands after packing. */
uint64_t repair_symbol_value(const struct repair *repair, const struct symbol *symbol);
void repair_symbols(struct repair *repair);

int repair_read_link_relocs(struct repair *repair);
int repair_link_relocs(struct repair *repair);

int repair_debug_info(struct repair *repair);

/* Changes a field of a section's header. */
#define repair_edit_section(repair, index, field, value)                                     \
    repair_edit_field(repair,                                                                \
                      (repair)->binary->elf->header.e_shoff + (index) * sizeof(Elf64_Shdr) + \
                          offsetof(Elf64_Shdr, field),                                       \
                      WORD, value)

#endif
