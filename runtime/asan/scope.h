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
    const char *path;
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
    const struct module *start, *end;
};

static inline struct scope scope_of(const struct module *module)
{
    return (struct scope){module, module + 1};
}

static inline const char *next_name(const char *name)
{
    while (*name++)
        continue;
    return name;
}

/* A list has names that are each ended by a zero. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define EACH_NAME(name, list) for (const char *name = (list); *name; name = next_name(name))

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
/* Whether module_redefine() has led it out of its file. */
bool definition_is_replaced(struct definition definition);
uint64_t definition_address(struct definition definition);

bool module_holds(const struct module *module, uint64_t address);
uint32_t module_symbol_count(const struct module *module);
/* The next definition of a name in any version, or NULL. `after` is NULL for the first. */
const Elf64_Sym *module_next(const struct module *module, const char *name, const Elf64_Sym *after);
/* The version that a symbol defines or needs, or NULL. */
const char *module_version(const struct module *module, const Elf64_Sym *symbol);
/* What a name stands for in this file, or 0. */
uint64_t module_address(const struct module *module, const char *name);
/* Address 0 strikes the symbol, since the loader passes over a definition with no value. */
void module_redefine(const struct module *module, const char *name, uint64_t address);
/* Stores a word even in a read-only page. */
void module_store(const struct module *module, const void *place, uint64_t value);

#pragma GCC visibility pop

#endif
