/* The lookup follows the gABI, with GNU's hash table and symbol versions. dlsym cannot serve: it
 * allocates, hides old versions, and matches versions by other rules than a relocation does. */
#include "runtime/asan/scope.h"

#include <asm/mman.h>
#include <asm/unistd.h>

#define VERSION_HIDDEN 0x8000

/* The start of struct dl_phdr_info. */
struct mapping {
    uint64_t bias;
    const char *name;
    const Elf64_Phdr *segments;
    uint16_t segment_count;
};

struct listing {
    struct module *modules;
    uint64_t room, count;
};

static const Elf64_Phdr *segment_holding(const struct module *module, uint32_t type,
                                         uint64_t address)
{
    for (uint64_t i = 0; i < module->segment_count; i++) {
        const Elf64_Phdr *segment = &module->segments[i];
        if (segment->p_type == type && address - module->bias - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

bool module_holds(const struct module *module, uint64_t address)
{
    return segment_holding(module, PT_LOAD, address);
}

static void read_tag(struct module *module, const Elf64_Dyn *entry)
{
    /* glibc adds the bias to some of these in place, if the section is writable. */
    const uint64_t value = entry->d_un.d_val;
    const void *table = runtime_pointer(module_holds(module, value) ? value : module->bias + value);
    if (entry->d_tag == DT_SYMTAB)
        module->symbols = table;
    else if (entry->d_tag == DT_STRTAB)
        module->strings = table;
    else if (entry->d_tag == DT_GNU_HASH)
        module->gnu_hash = table;
    else if (entry->d_tag == DT_HASH)
        module->hash = table;
    else if (entry->d_tag == DT_VERSYM)
        module->versions = table;
    else if (entry->d_tag == DT_VERDEF)
        module->defined_versions = table;
    else if (entry->d_tag == DT_VERNEED)
        module->needed_versions = table;
    else if (entry->d_tag == DT_RELA || entry->d_tag == DT_JMPREL)
        module->relocs[entry->d_tag == DT_JMPREL].at = table;
    else if (entry->d_tag == DT_RELASZ || entry->d_tag == DT_PLTRELSZ)
        module->relocs[entry->d_tag == DT_PLTRELSZ].count = value / sizeof(Elf64_Rela);
}

static int list_module(const struct mapping *mapping, size_t size, struct listing *listing)
{
    (void)size;
    if (listing->count++ >= listing->room)
        return 0;
    struct module *module = &listing->modules[listing->count - 1];
    *module = (struct module){mapping->bias, mapping->name, mapping->segments,
                              .segment_count = mapping->segment_count};
    uint64_t relative_count = 0;
    for (uint64_t i = 0; i < module->segment_count; i++) {
        const Elf64_Dyn *entry = runtime_pointer(module->bias + module->segments[i].p_vaddr);
        for (; module->segments[i].p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++) {
            read_tag(module, entry);
            relative_count = entry->d_tag == DT_RELACOUNT ? entry->d_un.d_val : relative_count;
        }
    }
    if (relative_count <= module->relocs[0].count) { /* They name no symbol. */
        module->relocs[0].at += relative_count;
        module->relocs[0].count -= relative_count;
    }
    return 0;
}

uint64_t scope_read(struct module *modules, uint64_t room)
{
    typedef int (*visitor)(const struct mapping *, size_t, struct listing *);
    struct listing listing = {modules, room, 0};
    IMPORTED(int (*)(visitor, struct listing *), IMPORT_ITERATE_FILES)(list_module, &listing);
    return listing.count;
}

static uint32_t gnu_hash(const char *name)
{
    uint32_t hash = 5381;
    while (*name)
        hash = hash * 33 + (uint8_t)*name++;
    return hash;
}

static uint32_t sysv_hash(const char *name)
{
    uint32_t hash = 0;
    while (*name) {
        hash = (hash << 4) + (uint8_t)*name++;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    return hash;
}

/* GNU's table has the counts of its buckets, unhashed symbols and filter words, a shift, the
 * filter, the buckets, and a word for each hashed symbol whose low bit ends a chain. */
static const uint32_t *gnu_buckets(const uint32_t *table)
{
    return table + 4 + 2 * (size_t)table[2];
}

static bool ends_gnu_chain(const uint32_t *table, uint32_t index)
{
    return gnu_buckets(table)[table[0] + index - table[1]] & 1;
}

static uint32_t first_in_chain(const struct module *module, const char *name)
{
    if (module->gnu_hash)
        return module->gnu_hash[0]
                   ? gnu_buckets(module->gnu_hash)[gnu_hash(name) % module->gnu_hash[0]]
                   : 0;
    return module->hash && module->hash[0] ? module->hash[2 + sysv_hash(name) % module->hash[0]]
                                           : 0;
}

static uint32_t next_in_chain(const struct module *module, uint32_t index)
{
    if (module->gnu_hash)
        return ends_gnu_chain(module->gnu_hash, index) ? 0 : index + 1;
    return module->hash[2 + module->hash[0] + index];
}

uint32_t module_symbol_count(const struct module *module)
{
    if (!module->gnu_hash)
        return module->hash ? module->hash[1] : 0;
    uint32_t last = 0;
    for (uint32_t i = 0; i < module->gnu_hash[0]; i++)
        if (gnu_buckets(module->gnu_hash)[i] > last)
            last = gnu_buckets(module->gnu_hash)[i];
    while (last && !ends_gnu_chain(module->gnu_hash, last))
        last++;
    return last + 1;
}

const Elf64_Sym *module_next(const struct module *module, const char *name, const Elf64_Sym *after)
{
    uint32_t index = after ? next_in_chain(module, (uint32_t)(after - module->symbols))
                           : first_in_chain(module, name);
    for (; index; index = next_in_chain(module, index)) {
        const Elf64_Sym *symbol = &module->symbols[index];
        if (symbol->st_value && symbol->st_shndx != SHN_UNDEF &&
            ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
            text_equal(module->strings + symbol->st_name, name))
            return symbol;
    }
    return NULL;
}

static Elf64_Versym version_number(const struct module *module, const Elf64_Sym *symbol)
{
    return module->versions ? module->versions[symbol - module->symbols] : VER_NDX_GLOBAL;
}

static const void *linked(const void *record, uint32_t offset)
{
    return offset ? (const char *)record + offset : NULL;
}

const char *module_version(const struct module *module, const Elf64_Sym *symbol)
{
    const unsigned number = version_number(module, symbol) % VERSION_HIDDEN;
    if (number <= VER_NDX_GLOBAL)
        return NULL;
    for (const Elf64_Verdef *own = module->defined_versions; own; own = linked(own, own->vd_next)) {
        const Elf64_Verdaux *name = linked(own, own->vd_aux);
        if (own->vd_ndx == number && name)
            return module->strings + name->vda_name;
    }
    for (const Elf64_Verneed *file = module->needed_versions; file;
         file = linked(file, file->vn_next))
        for (const Elf64_Vernaux *need = linked(file, file->vn_aux); need;
             need = linked(need, need->vna_next))
            if (need->vna_other % VERSION_HIDDEN == number)
                return module->strings + need->vna_name;
    return NULL;
}

static bool serves(const struct module *module, const Elf64_Sym *symbol, const char *version)
{
    const char *own = version ? module_version(module, symbol) : NULL;
    return own ? text_equal(own, version) : version_number(module, symbol) < VERSION_HIDDEN;
}

struct definition scope_find(struct scope scope, const char *name, const char *version)
{
    for (const struct module *module = scope.start; module < scope.end; module++) {
        const Elf64_Sym *oldest = NULL;
        for (const Elf64_Sym *symbol = NULL;
             (symbol = module_next(module, name, symbol)) != NULL;) {
            if (serves(module, symbol, version))
                return (struct definition){module, symbol};
            if (version_number(module, symbol) == (VERSION_HIDDEN | (VER_NDX_GLOBAL + 1)))
                oldest = symbol;
        }
        if (oldest && !version) /* It is what files from before versions were linked against. */
            return (struct definition){module, oldest};
    }
    return (struct definition){0};
}

bool definition_is_retired(struct definition definition)
{
    return version_number(definition.module, definition.symbol) >= VERSION_HIDDEN;
}

bool definition_is_replaced(struct definition definition)
{
    return definition.module && ELF64_ST_TYPE(definition.symbol->st_info) == STT_FUNC &&
           !module_holds(definition.module, definition.module->bias + definition.symbol->st_value);
}

uint64_t definition_address(struct definition definition)
{
    if (!definition.module)
        return 0;
    const uint64_t address = definition.module->bias + definition.symbol->st_value;
    if (ELF64_ST_TYPE(definition.symbol->st_info) != STT_GNU_IFUNC)
        return address;
    /* AArch64's resolvers take the hardware's capabilities, and x86-64's nothing. */
    return ((uint64_t(*)(uint64_t, const void *))runtime_pointer(address))(
        runtime_state()->hardware, NULL);
}

uint64_t module_address(const struct module *module, const char *name)
{
    return definition_address(scope_find(scope_of(module), name, NULL));
}

void module_redefine(const struct module *module, const char *name, uint64_t address)
{
    for (const Elf64_Sym *symbol = NULL; (symbol = module_next(module, name, symbol)) != NULL;)
        module_store(module, &symbol->st_value, address ? address - module->bias : 0);
}

void module_store(const struct module *module, const void *place, uint64_t value)
{
    const uint64_t address = (uint64_t)place, size = runtime_state()->page_size;
    const uint64_t page = address & -size;
    const Elf64_Phdr *load = segment_holding(module, PT_LOAD, address);
    if (!load)
        return;
    /* The loader rounds both ends of RELRO down. */
    const bool is_writable =
        load->p_flags & PF_W && !segment_holding(module, PT_GNU_RELRO, page + size - 1);
    const uint64_t access = PROT_READ | (load->p_flags & PF_X ? PROT_EXEC : 0);
    if (!is_writable && runtime_syscall(__NR_mprotect, page, size, access | PROT_WRITE, 0))
        return;
    __builtin_memcpy(runtime_pointer(address), &value, sizeof value);
    if (!is_writable)
        runtime_syscall(__NR_mprotect, page, size, access, 0);
}
