/* ASan names frames from the files that dl_iterate_phdr() lists, and the originals lack the checked
 * code. So ASan's calls of that function, and no one else's, are led here and see the copies. */
#include <sys/mman.h>

#include "runtime/loader/loader.h"

static module_iterator *real_iterate;
/* Set if ASan is part of the program, whose own calls cannot be told from ASan's. */
static int (*is_reporting)(void);

struct iteration {
    module_visitor *visit;
    void *data;
    struct dl_phdr_info program;
    size_t size;
};

/* ASan reads the first module from /proc/self/exe, whatever its name. So that one is shown as
 * empty, and the program comes again at the end. */
static int visit_copy(struct dl_phdr_info *module, size_t size, void *argument)
{
    struct iteration *iteration = argument;
    struct dl_phdr_info shown = {0};
    size = size < sizeof shown ? size : sizeof shown;
    memcpy(&shown, module, size);
    const char *copy = modules_copy_named(module->dlpi_name);
    if (copy && !*module->dlpi_name) {
        iteration->program = shown;
        iteration->program.dlpi_name = copy;
        iteration->size = size;
        shown.dlpi_phnum = 0;
    } else if (copy) {
        shown.dlpi_name = copy;
    }
    return iteration->visit(&shown, size, iteration->data);
}

/* dl_iterate_phdr() lists the namespace of its caller, and an audit library has one to itself. The
 * loader does not know the first instance, and takes it for part of the program. */
int call_iterator(module_iterator *iterate, module_visitor *visit, void *data)
{
    volatile int status = iterate(visit, data); /* It must be no tail call. */
    return status;
}

static int iterate_copies(module_visitor *visit, void *data)
{
    if (is_reporting && !is_reporting())
        return session.call_from_outside(real_iterate, visit, data);
    struct iteration iteration = {visit, data, .size = 0};
    int status = session.call_from_outside(real_iterate, visit_copy, &iteration);
    return status || !iteration.size ? status : visit(&iteration.program, iteration.size, data);
}

static uint64_t dynamic_value(const struct link_map *map, int64_t tag)
{
    for (const Elf64_Dyn *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader relocates the entries of a dynamic section only if that is writable. */
static const void *dynamic_table(const struct link_map *map, int64_t tag)
{
    uint64_t address = dynamic_value(map, tag);
    return pointer_to(address && address < map->l_addr ? address + map->l_addr : address);
}

static const char *symbol_name(const struct link_map *map, const Elf64_Sym *symbol)
{
    const char *strings = dynamic_table(map, DT_STRTAB);
    return strings ? strings + symbol->st_name : "";
}

/* The address of a function that a module exports, by its GNU hash table, or 0. */
static uintptr_t find_function(const struct link_map *map, const char *name)
{
    const Elf64_Sym *symbols = dynamic_table(map, DT_SYMTAB);
    const struct {
        uint32_t bucket_count, first_symbol, filter_words, shift;
        uint64_t filter[];
    } *table = dynamic_table(map, DT_GNU_HASH);
    if (!table || !table->bucket_count)
        return 0;
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    for (uint32_t i = buckets[hash % table->bucket_count]; i; i++) {
        if (symbols[i].st_shndx != SHN_UNDEF && text_equal(symbol_name(map, &symbols[i]), name))
            return map->l_addr + symbols[i].st_value;
        if (buckets[table->bucket_count + i - table->first_symbol] & 1)
            break;
    }
    return 0;
}

static void rebind(const struct link_map *map, int64_t table, int64_t size, uint64_t page_size)
{
    const Elf64_Sym *symbols = dynamic_table(map, DT_SYMTAB);
    const Elf64_Rela *relocs = dynamic_table(map, table);
    for (size_t i = 0; relocs && i < dynamic_value(map, size) / sizeof *relocs; i++) {
        const uintptr_t slot = map->l_addr + relocs[i].r_offset, page = slot & -page_size;
        const uint64_t symbol = ELF64_R_SYM(relocs[i].r_info);
        if (!symbol || !text_equal(symbol_name(map, &symbols[symbol]), "dl_iterate_phdr"))
            continue;
        const bool is_sealed = !is_writable(slot);
        if (is_sealed && SYSTEM(mprotect, page, page_size, PROT_READ | PROT_WRITE))
            continue;
        *(uintptr_t *)pointer_to(slot) = (uintptr_t)iterate_copies;
        if (is_sealed)
            SYSTEM(mprotect, page, page_size, PROT_READ);
    }
}

/* NOLINTBEGIN(performance-no-int-to-ptr): the addresses come from symbol tables. */
void redirect_symbolizer(const struct link_map *program, uint64_t page_size)
{
    const struct link_map *asan = program;
    while (asan && !find_function(asan, "__asan_report_present"))
        asan = asan->l_next;
    for (const struct link_map *map = asan; map && !real_iterate; map = map->l_next)
        real_iterate = (module_iterator *)find_function(map, "dl_iterate_phdr");
    if (!asan || !real_iterate)
        return;
    if (asan == program)
        is_reporting = (int (*)(void))find_function(asan, "__asan_report_present");
    rebind(asan, DT_JMPREL, DT_PLTRELSZ, page_size);
    rebind(asan, DT_RELA, DT_RELASZ, page_size);
}
/* NOLINTEND(performance-no-int-to-ptr) */
