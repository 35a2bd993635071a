/* Decides which of ASan's wrappers a process uses, before any of its constructors runs.
 *
 * A wrapper stands before whatever else has its name, and calls the one function that dlsym gave it
 * at start-up. That is wrong if there was none, if callers want different versions, or if the name
 * belongs to another library than the one ASan knows. The loader cannot be told to pass over a
 * definition, so such a wrapper is struck from ASan's symbol table in memory, and the references
 * that were already bound to it are bound again. From then on the loader itself gives each caller,
 * a later plugin too, the function that it would have had without ASan. */
#include <linux/auxvec.h>

#include "runtime/asan/forks.h"
#include "runtime/asan/internals.h"
#include "runtime/asan/limits.h"
#include "runtime/asan/stand_ins.h"

#if defined __x86_64__
#define IS_SLOT(type) \
    ((type) == R_X86_64_GLOB_DAT || (type) == R_X86_64_JUMP_SLOT || (type) == R_X86_64_64)
#elif defined __aarch64__
#define IS_SLOT(type) \
    ((type) == R_AARCH64_GLOB_DAT || (type) == R_AARCH64_JUMP_SLOT || (type) == R_AARCH64_ABS64)
#endif

/* Lists of names, each ended by a zero. These are in the order of their import slots. */
#define LOADERS_ALLOCATOR "malloc\0calloc\0realloc\0free\0"
#define OTHER_ALLOCATION \
    "memalign\0aligned_alloc\0posix_memalign\0valloc\0pvalloc\0malloc_usable_size\0"
#define USERS_OF_ASANS_HEAP                                                                      \
    "__libc_memalign\0strdup\0__strdup\0strndup\0__strndup\0wcsdup\0realpath\0mallinfo\0malloc_" \
    "stats\0"
/* dlopen's wrapper searches its own RUNPATH and refuses RTLD_DEEPBIND. qsort's makes further
 * comparisons, backtrace's adds a frame, mallopt's fails, and mlock's does nothing. reallocarray
 * needs none. */
#define UNFAITHFUL "dlopen\0qsort\0qsort_r\0backtrace\0mallopt\0mlock\0munlock\0reallocarray\0"

struct process {
    struct scope all;
    struct scope before, after; /* The files on either side of ASan's library. */
    struct module *asan;
    const struct module *libc; /* NULL unless it is glibc. */
};

void runtime_start_program(int argc, char **argv, char **environment);

/* Whether a function is from glibc, or from the compiler's runtime or C++ library. */
static bool is_standard(struct definition real)
{
    const char *version = real.module ? module_version(real.module, real.symbol) : NULL;
    return version && (text_after(version, "GLIBC") || text_after(version, "GCC_") ||
                       text_after(version, "CXXABI_"));
}

static bool has_one_meaning(struct definition real, const char *name)
{
    for (const Elf64_Sym *other = NULL; (other = module_next(real.module, name, other)) != NULL;)
        if (other->st_value != real.symbol->st_value)
            return false;
    return !definition_is_retired(real);
}

static void settle(const struct process *process, const char *name)
{
    const struct definition real = scope_find(process->after, name, NULL);
    /* The old memcpy differs only for overlapping blocks, which C forbids. */
    if (!is_standard(real) || !(has_one_meaning(real, name) || text_equal(name, "memcpy"))) {
        module_redefine(process->asan, name, 0);
        return;
    }
    const uint64_t wrapper = module_address(process->asan, name);
    const uint64_t stand_in =
        wrapper ? stand_in_for(name, wrapper, real.module->bias + real.symbol->st_value) : 0;
    if (stand_in)
        module_redefine(process->asan, name, stand_in);
}

/* The name of a function that ASan's library defines, if it starts so. */
static const char *function_named(const struct module *asan, uint32_t index, const char *prefix)
{
    const Elf64_Sym *symbol = &asan->symbols[index];
    const char *name = asan->strings + symbol->st_name;
    return symbol->st_shndx != SHN_UNDEF && text_after(name, prefix) ? name : NULL;
}

static void settle_wrappers(const struct process *process)
{
    const uint32_t count = module_symbol_count(process->asan);
    for (uint32_t i = 0; i < count; i++) {
        const char *alias = function_named(process->asan, i, "__interceptor_");
        const char *name = alias ? text_after(alias, "__interceptor_") : NULL;
        if (name && module_next(process->asan, name, NULL))
            settle(process, name);
    }
    EACH_NAME(name, UNFAITHFUL)
        module_redefine(process->asan, name, 0);
}

static const char *operator_named(const struct module *asan, uint32_t index)
{
    const char *name = function_named(asan, index, "_Zn");
    return name ? name : function_named(asan, index, "_Zd");
}

/* The C++ library's forms of new and delete call whichever form a program has replaced, and in the
 * end malloc. ASan's do not, but its reports name their caller. So they serve if none is replaced.
 */
static void settle_operators(const struct process *process)
{
    const uint32_t count = module_symbol_count(process->asan);
    bool are_standard = !runtime_state()->has_other_allocator;
    for (uint32_t i = 0; i < count; i++) {
        const char *name = operator_named(process->asan, i);
        are_standard &= !name || (!scope_find(process->before, name, NULL).module &&
                                  is_standard(scope_find(process->after, name, NULL)));
    }
    for (uint32_t i = 0; i < count; i++) {
        const char *name = operator_named(process->asan, i);
        if (name && are_standard)
            settle(process, name);
        else if (name)
            module_redefine(process->asan, name, 0);
    }
}

/* What would serve a name if neither the executable nor ASan did. */
static struct definition displaced(const struct process *process, const char *name)
{
    const struct definition preloaded =
        scope_find((struct scope){process->before.start + 1, process->before.end}, name, NULL);
    return preloaded.module ? preloaded : scope_find(process->after, name, NULL);
}

/* Another allocator has entry points of its own, whose blocks meet malloc's. It keeps the heap. */
static void yield_heap(const struct process *process)
{
    uint64_t *slot = &runtime_state()->imports[IMPORT_MALLOC];
    EACH_NAME(name, LOADERS_ALLOCATOR)
        *slot++ = definition_address(displaced(process, name));
    EACH_NAME(name, LOADERS_ALLOCATOR OTHER_ALLOCATION USERS_OF_ASANS_HEAP)
        module_redefine(process->asan, name, 0);
}

/* A plugin that is opened with RTLD_DEEPBIND, and dlsym on libc's handle, find libc's allocator
 * first. Its names must lead to the same heap. */
static void take_heap(const struct process *process, const struct module *libc)
{
    module_redefine(process->asan, "aligned_alloc", module_address(process->asan, "memalign"));
    EACH_NAME(name, OTHER_ALLOCATION)
        if (module_address(process->asan, name))
            module_redefine(libc, name, module_address(process->asan, name));
    module_redefine(libc, "__libc_memalign", module_address(process->asan, "memalign"));
    module_redefine(libc, "__libc_valloc", module_address(process->asan, "valloc"));
    module_redefine(libc, "__libc_pvalloc", module_address(process->asan, "pvalloc"));
    EACH_NAME(name, "malloc\0__libc_malloc\0")
        module_redefine(libc, name, (uint64_t)runtime_malloc);
    EACH_NAME(name, "calloc\0__libc_calloc\0")
        module_redefine(libc, name, (uint64_t)runtime_calloc);
    EACH_NAME(name, "realloc\0__libc_realloc\0")
        module_redefine(libc, name, (uint64_t)runtime_realloc);
    EACH_NAME(name, "free\0cfree\0__libc_free\0")
        module_redefine(libc, name, (uint64_t)runtime_free);
}

static void bind_again(const struct process *process, const struct module *module,
                       const Elf64_Rela *reloc)
{
    const void *slot = runtime_pointer(module->bias + reloc->r_offset);
    const Elf64_Sym *symbol = &module->symbols[ELF64_R_SYM(reloc->r_info)];
    uint64_t old;
    if (!IS_SLOT(ELF64_R_TYPE(reloc->r_info)) || !ELF64_R_SYM(reloc->r_info) || reloc->r_addend)
        return;
    __builtin_memcpy(&old, slot, sizeof old);
    const bool was_libcs = process->libc && module_holds(process->libc, old);
    if (!was_libcs && !module_holds(process->asan, old))
        return;
    const struct definition found = scope_find(
        was_libcs ? scope_of(process->libc) : (struct scope){process->asan, process->all.end},
        module->strings + symbol->st_name, module_version(module, symbol));
    if (was_libcs && !definition_is_replaced(found))
        return;
    const uint64_t now = definition_address(found);
    if (now != old && (now || ELF64_ST_BIND(symbol->st_info) == STB_WEAK))
        module_store(module, slot, now);
}

/* libFuzzer gives its callback to the UBSan that is linked in with it, which ASan never asks. */
static void pass_on_death_callback(const struct process *process)
{
    void (*set)(void *) =
        runtime_pointer(module_address(process->asan, "__sanitizer_set_death_callback"));
    if (runtime_config.on_death && set)
        set(runtime_at(runtime_config.on_death));
}

static void bind_process(const struct process *process)
{
    const struct definition allocator = displaced(process, "malloc");
    const bool is_other =
        allocator.module && (!is_standard(allocator) || allocator.module < process->asan);
    runtime_state()->has_other_allocator = is_other;
    pass_on_death_callback(process);
    if (process->libc) {
        read_internals(process->asan, process->libc);
        guard_forks(process->asan, process->libc, process->all);
        hold_back_limits(process->libc);
    }
    settle_wrappers(process);
    settle_operators(process);
    if (is_other)
        yield_heap(process);
    else if (allocator.module)
        take_heap(process, allocator.module);
    module_redefine(process->asan, "__asan_version_mismatch_check_v8",
                    (uint64_t)notice_compiled_asan);
    for (const struct module *module = process->all.start; module < process->all.end; module++)
        for (unsigned table = 0; table < 2 && module != process->asan; table++)
            for (uint64_t i = 0; i < module->relocs[table].count; i++)
                bind_again(process, module, &module->relocs[table].at[i]);
}

/* Runs in place of runtime_start() in an executable to which the rewrite has added ASan. */
void runtime_start_program(int argc, char **argv, char **environment)
{
    struct runtime_state *state = runtime_state();
    IMPORTED(void (*)(void), IMPORT_ASAN_INIT)();
    /* ASan's failed lookups leave a message on its heap. The second call frees it. */
    for (int call = 0; call < 2; call++)
        IMPORTED(const char *(*)(void), IMPORT_DLERROR)();
    state->hardware = IMPORTED(uint64_t(*)(uint64_t), IMPORT_GETAUXVAL)(AT_HWCAP);
    state->page_size = IMPORTED(uint64_t(*)(uint64_t), IMPORT_GETAUXVAL)(AT_PAGESZ);

    const uint64_t count = scope_read(NULL, 0);
    struct module *first = __builtin_alloca(count * sizeof *first), *end = first + count;
    scope_read(first, count);
    const struct scope all = {first, end};
    const struct module *libc = scope_find(all, "__libc_init_first", NULL).module;
    for (struct module *module = first + 1; module < end; module++)
        if (module_holds(module, state->imports[IMPORT_ASAN_REGISTER_GLOBALS]))
            bind_process(&(struct process){all, {first, module}, {module + 1, end}, module, libc});
    runtime_start(argc, argv, environment);
}
