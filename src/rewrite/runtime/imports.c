#include "rewrite/runtime/imports.h"

#include "support/text.h"

static const char *const import_names[IMPORT_COUNT] = {
    [IMPORT_ASAN_INIT] = "__asan_init",
    [IMPORT_ASAN_REGISTER_GLOBALS] = "__asan_register_globals",
    [IMPORT_ASAN_UNREGISTER_GLOBALS] = "__asan_unregister_globals",
    [IMPORT_ASAN_REPORT_ERROR] = "__asan_report_error",
    [IMPORT_ASAN_PRINT] = "__sanitizer_report_error_summary",
    [IMPORT_ERRNO] = "__errno_location",
    [IMPORT_GETAUXVAL] = "getauxval",
    [IMPORT_ASAN_SET_REPORT_CALLBACK] = "__asan_set_error_report_callback",
    [IMPORT_ASAN_GET_REPORT_ADDRESS] = "__asan_get_report_address",
    [IMPORT_MALLOC] = "__interceptor_malloc",
    [IMPORT_CALLOC] = "__interceptor_calloc",
    [IMPORT_REALLOC] = "__interceptor_realloc",
    [IMPORT_FREE] = "__interceptor_free",
    [IMPORT_DLERROR] = "dlerror",
    [IMPORT_ITERATE_FILES] = "dl_iterate_phdr",
    [IMPORT_DLMOPEN] = "dlmopen",
};

/* What a program may define for ASan's library to call, apart from its default options. */
static const char *const hook_names[] = {
    "__asan_default_suppressions",
    "__asan_on_error",
    "__lsan_default_options",
    "__lsan_default_suppressions",
    "__lsan_is_turned_off",
    "__ubsan_default_options",
    "__sanitizer_report_error_summary",
    "__sanitizer_on_print",
    "__sanitizer_malloc_hook",
    "__sanitizer_free_hook",
};

struct linker {
    const struct program *program;
    const struct embedded_runtime *runtime;
    uint32_t code_section;
    struct dynsym *dynsym;
    reloc_vec *relocs;
};

static void add_reloc(const struct linker *linker, size_t offset, uint32_t type, uint32_t symbol,
                      uint64_t addend)
{
    PUSH(linker->program->ctx, linker->relocs,
         (struct reloc){state_address(linker->runtime, offset), (int64_t)addend, type, symbol,
                        .table = RELOC_TABLE_RELA});
}

static uint32_t irelative_type(const struct arch *arch)
{
    uint32_t type = 0;
    while (arch->classify(type).kind != RELOC_IRELATIVE)
        type++;
    return type;
}

static void point_slot_at(const struct linker *linker, size_t offset, uint64_t address)
{
    store_le(draft_content(linker->runtime->draft, linker->runtime->state) + offset, sizeof address,
             address);
    if (!linker->program->input->is_non_pie)
        add_reloc(linker, offset, linker->program->arch->reloc_relative, 0, address);
}

static void import(const struct linker *linker, enum runtime_import slot)
{
    const struct runtime_choice *choice = linker->runtime->choice;
    const char *name = import_names[slot];
    size_t offset = offsetof(struct runtime_state, imports) + slot * sizeof(uint64_t);
    const struct symbol *own = choice->kind->asan == ASAN_NEEDED && !choice->library
                                   ? symbols_find(&linker->program->image->symbols, name)
                                   : NULL;
    if (own) { /* ASan is linked in. */
        point_slot_at(linker, offset, own->value);
        return;
    }
    uint32_t symbol = dynsym_add(linker->dynsym, name, 0, 0);
    if (choice->kind->asan == ASAN_IF_PRESENT)
        linker->runtime->draft->dynamic_symbols.at[symbol].bind = STB_WEAK;
    add_reloc(linker, offset, linker->program->arch->reloc_got_slot, symbol, 0);
}

/* It takes the place of a definition that the file exports already. */
static uint32_t export(const struct linker *linker, const char *name, uint32_t entry)
{
    symbol_vec *symbols = &linker->runtime->draft->dynamic_symbols;
    const uint64_t address = runtime_entry(linker->runtime, entry);
    const struct symbol *old = symbols_find(symbols, name);
    if (!old)
        return dynsym_add(linker->dynsym, name, linker->code_section, address);
    struct symbol *symbol = &symbols->at[old - symbols->at];
    symbol->section = linker->code_section;
    symbol->value = address;
    symbol->size = 0;
    return (uint32_t)(symbol - symbols->at);
}

/* See runtime_dlopen(). */
static void bypass_dlopen_wrapper(const struct linker *linker)
{
    const symbol_vec *symbols = &linker->program->image->dynamic_symbols;
    uint32_t replacement = 0;
    if (symbols_find(symbols, "dlopen"))
        return;
    EACH(struct reloc, reloc, linker->relocs) {
        if (reloc->symbol >= symbols->count ||
            !text_equal(symbols->at[reloc->symbol].name, "dlopen"))
            continue;
        if (!replacement)
            replacement = export(linker, "__postsan_dlopen", linker->runtime->config.dlopen);
        reloc->symbol = replacement;
    }
    if (replacement)
        import(linker, IMPORT_DLMOPEN);
}

/* The linker exports a hook only if it sees the library that calls it. */
static void export_hooks(const struct linker *linker)
{
    const struct image *image = linker->program->image;
    for (size_t i = 0; i < COUNT_OF(hook_names); i++) {
        const struct symbol *hook = symbols_find(&image->symbols, hook_names[i]);
        if (hook && hook->type == STT_FUNC && !symbols_find(&image->dynamic_symbols, hook->name))
            dynsym_add(linker->dynsym, hook->name, hook->section, hook->value);
    }
    export(linker, OPTIONS_HOOK, linker->runtime->config.default_options);
}

/* ASan's library calls these by name, and must reach its own, not those of libFuzzer's UBSan. */
static void hide_rival_exports(const struct linker *linker)
{
    if (!symbols_find(&linker->program->image->symbols, FUZZER_DEATH_HOOK))
        return;
    EACH(struct symbol, symbol, &linker->runtime->draft->dynamic_symbols)
        if (symbol_in_section(symbol) && (text_equal(symbol->name, "__sanitizer_set_report_path") ||
                                          text_starts(symbol->name, "__sanitizer_internal_") ||
                                          strstr(symbol->name, "__interceptor_")))
            symbol->other = STV_HIDDEN;
}

static void link_asan(const struct linker *linker)
{
    const bool is_library = linker->program->input->is_library;
    /* If it was built with ASan, its builders chose that, with its ways and defaults. */
    const bool is_added = linker->runtime->choice->needed;
    const enum runtime_import end = is_library ? IMPORT_ASAN_SET_REPORT_CALLBACK
                                    : is_added ? IMPORT_DLMOPEN
                                               : IMPORT_MALLOC;
    for (enum runtime_import slot = 0; slot < end; slot++)
        import(linker, slot);
    if (is_added && is_library)
        bypass_dlopen_wrapper(linker);
    if (!is_added || is_library)
        return;
    export_hooks(linker);
    hide_rival_exports(linker);
    for (unsigned i = 0; i < COUNT_OF(allocator_names); i++) /* See runtime/asan/stand_ins.h. */
        export(linker, allocator_names[i], linker->runtime->config.allocator[i]);
}

void link_runtime(const struct embedded_runtime *runtime, uint32_t code_section,
                  struct dynsym *dynsym, reloc_vec *relocs)
{
    const struct linker *linker =
        &(struct linker){runtime->program, runtime, code_section, dynsym, relocs};
    if (linker->runtime->choice->kind->asan)
        link_asan(linker);
    const struct input *input = runtime->program->input;
    if (!input->is_static && (!input->is_library || input->libc == LIBC_MUSL))
        point_slot_at(linker, offsetof(struct runtime_state, preinit),
                      runtime_entry(runtime, runtime->choice->needed && !input->is_library
                                                 ? runtime->config.start_program
                                                 : runtime->config.start));
    if (runtime->config.load && !input->is_static &&
        input->libc != LIBC_MUSL) /* It has no IFUNC. */
        add_reloc(linker, offsetof(struct runtime_state, loaded),
                  irelative_type(linker->program->arch), 0,
                  runtime_entry(linker->runtime, linker->runtime->config.load));
}
