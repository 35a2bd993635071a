/* Adding to the dynamic symbol table, which means sorting it and rebuilding what indexes it. */
#ifndef REWRITE_ELF_DYNSYM_H
#define REWRITE_ELF_DYNSYM_H

#include "rewrite/elf/output_file.h"

struct dynsym {
    struct draft *draft;
    uint32_t table; /* The section's id. */
    struct buffer strings;
};

struct dynsym dynsym_begin(struct draft *draft);

/* Adds a global function with no version, and returns its index. It is an import if `section` is 0.
 */
uint32_t dynsym_add(struct dynsym *dynsym, const char *name, uint32_t section, uint64_t value);

/* Moves the table, its strings, hashes and versions to the open segment, and renumbers `relocs`. */
void dynsym_finish(struct dynsym *dynsym, reloc_vec *relocs);

#endif
