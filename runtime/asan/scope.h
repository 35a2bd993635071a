/* The files that the dynamic loader has mapped at start-up, in the order in which it searches them
 * for a symbol. Nothing here allocates, or calls a function that ASan wraps. */
#ifndef RUNTIME_ASAN_SCOPE_H
#define RUNTIME_ASAN_SCOPE_H

#include <elf.h>

#include "runtime/compare.h"
#include "runtime/runtime.h"

#pragma GCC visibility push(hidden)

struct module {
    uint64_t bias;
    const Elf64_Phdr *segments;
    uint64_t segment_count;
    const Elf64_Sym *symbols;
    const char *strings;
    const uint32_t *gnu_hash, *hash;
    const Elf64_Versym *versions;
    const Elf64_Verdef *defined_versions;
    const Elf64_Verneed *needed_versions;
    struct {
        const Elf64_Rela *at;
        uint64_t count;
    } relocs[2];
};

struct scope {
    struct module *start, *end;
};

struct definition {
    const struct module *module; /* NULL if there is none. */
    const Elf64_Sym *symbol;
};

/* Fills `modules`, which has room for `room`, and returns how many there are. */
uint64_t scope_read(struct module *modules, uint64_t room);
/* What the loader would bind a reference to. `version` may be NULL, for the default one. */
struct definition scope_find(struct scope scope, const char *name, const char *version);
/* Whether its file keeps it only for old programs, so that dlsym does not find it. */
bool definition_is_retired(struct definition definition);
uint64_t definition_address(struct definition definition);

bool module_holds(const struct module *module, uint64_t address);
uint32_t module_symbol_count(const struct module *module);
/* The next definition of a name in any version, or NULL. `after` is NULL for the first. */
const Elf64_Sym *module_next(const struct module *module, const char *name, const Elf64_Sym *after);
/* The version that a symbol defines or needs, or NULL. */
const char *module_version(const struct module *module, const Elf64_Sym *symbol);
/* Stores a word even in a read-only page. */
void module_store(const struct module *module, const void *place, uint64_t value);

#pragma GCC visibility pop

#endif
