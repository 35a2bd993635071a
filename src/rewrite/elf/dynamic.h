/* What the dynamic loader must know of the output: its runtime's library, the hook
 * that starts it, and the relocations and tables in their new places. */
#ifndef REWRITE_ELF_DYNAMIC_H
#define REWRITE_ELF_DYNAMIC_H

#include "analyze/program.h"
#include "rewrite/elf/dynsym.h"
#include "rewrite/elf/search_path.h"

/* How the loader brings in the runtime. */
struct runtime_hooks {
    const string_tag_vec *strings;
    uint64_t start, finish; /* For a library's DT_INIT and DT_FINI. */
    uint64_t start_array;   /* For an executable, and under musl: a slot that holds `start`. */
};

/* Whether write_dynamic_tables() replaces a table of relocations. */
bool is_rebuilt_table(const struct image *image, const struct section *section);

/* Moves the dynamic section to the open segment, if the new tags do not fit where it is.
 * If that takes it out of RELRO, returns the pages that start-up code must write-protect. */
struct extent place_dynamic_section(struct draft *draft, const struct program *program,
                                    const string_tag_vec *strings);

/* Finishes `dynsym`, and writes the relocations and the tags. */
void write_dynamic_tables(const struct program *program, const struct runtime_hooks *hooks,
                          struct dynsym *dynsym, reloc_vec *relocs);
/* All that a file with no dynamic section needs in place of that. */
void edit_relocs_in_place(struct draft *draft, const reloc_vec *relocs);

#endif
