/* What the embedded runtime imports and exports, and the slots that the loader fills for it. */
#ifndef REWRITE_RUNTIME_IMPORTS_H
#define REWRITE_RUNTIME_IMPORTS_H

#include "rewrite/elf/dynsym.h"
#include "rewrite/runtime/config.h"

/* Adds to `dynsym` and `relocs`. `code_section` is the id of the section that holds the runtime. */
void link_runtime(const struct embedded_runtime *runtime, uint32_t code_section,
                  struct dynsym *dynsym, reloc_vec *relocs);

#endif
