#include "rewrite/runtime/imports.h"

#include "support/text.h"

static const char *const asan_imports[IMPORT_COUNT] = {
    [IMPORT_ASAN_INIT] = "__asan_init",
    [IMPORT_ASAN_REGISTER_GLOBALS] = "__asan_register_globals",
    [IMPORT_ASAN_UNREGISTER_GLOBALS] = "__asan_unregister_globals",
    [IMPORT_ASAN_REPORT_ERROR] = "__asan_report_error",
    [IMPORT_ASAN_PRINT] = "__sanitizer_report_error_summary",
    [IMPORT_ERRNO] = "__errno_location",
    [IMPORT_GETAUXVAL] = "getauxval",
    [IMPORT_ASAN_SET_REPORT_CALLBACK] = "__asan_set_error_report_callback",
    [IMPORT_ASAN_GET_REPORT_ADDRESS] = "__asan_get_report_address",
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

static void import(const struct linker *linker, enum runtime_import slot, const char *name)
{
    size_t offset = offsetof(struct runtime_state, imports) + slot * sizeof(uint64_t);
    const struct symbol *own =
        asan_imports[slot] ? symbols_find(&linker->program->image->symbols, name) : NULL;
    if (own) {
        point_slot_at(linker, offset, own->value);
        return;
    }
    uint32_t symbol = dynsym_add(linker->dynsym, name, 0, 0);
    if (slot >= IMPORT_ASAN_THROW || linker->runtime->choice->kind->asan == ASAN_IF_PRESENT)
        linker->runtime->draft->dynamic_symbols.at[symbol].bind = STB_WEAK;
    add_reloc(linker, offset, linker->program->arch->reloc_got_slot, symbol, 0);
}

static uint32_t export(const struct linker *linker, const char *name, uint32_t entry)
{
    return dynsym_add(linker->dynsym, name, linker->code_section,
                      runtime_entry(linker->runtime, entry));
}

/* See runtime_dlopen(). An executable comes before ASan in the search for symbols, and so can
 * serve every library; a library can only redirect its own calls. */
static void bypass_dlopen_wrapper(const struct linker *linker)
{
    const symbol_vec *symbols = &linker->program->image->dynamic_symbols;
    uint32_t replacement = 0;
    if (!linker->program->input->is_library)
        replacement = export(linker, "dlopen", linker->runtime->config.dlopen);
    EACH(struct reloc, reloc, linker->relocs) {
        if (!linker->program->input->is_library || reloc->symbol >= symbols->count ||
            !text_equal(symbols->at[reloc->symbol].name, "dlopen"))
            continue;
        if (!replacement)
            replacement = export(linker, "__postsan_dlopen", linker->runtime->config.dlopen);
        reloc->symbol = replacement;
    }
    if (replacement)
        import(linker, IMPORT_DLMOPEN, "dlmopen");
}

/* See runtime/asan/throw.c. */
static void stand_in_for_throw(const struct linker *linker)
{
    const char *name = "__cxa_throw";
    EACH(const struct symbol, symbol, &linker->program->image->dynamic_symbols)
        if (text_equal(symbol->name, name))
            return;
    export(linker, name, linker->runtime->config.cxa_throw);
    import(linker, IMPORT_ASAN_HANDLE_NO_RETURN, "__asan_handle_no_return");
    import(linker, IMPORT_DLSYM, "dlsym");
    import(linker, IMPORT_DLADDR, "dladdr");
    import(linker, IMPORT_DLCLOSE, "dlclose");
    import(linker, IMPORT_ASAN_THROW, "__interceptor___cxa_throw");
    import(linker, IMPORT_CXX_LIBRARY, "__cxa_begin_catch");
}

static void link_asan(const struct linker *linker)
{
    const bool is_library = linker->program->input->is_library;
    for (enum runtime_import slot = 0;
         slot < (is_library ? IMPORT_ASAN_SET_REPORT_CALLBACK : IMPORT_COUNT); slot++)
        if (asan_imports[slot])
            import(linker, slot, asan_imports[slot]);
    if (!linker->runtime->choice->needed) /* Its builders chose ASan, with its ways and defaults. */
        return;
    if (!symbols_find(&linker->program->image->dynamic_symbols, "dlopen")) {
        bypass_dlopen_wrapper(linker);
        if (!linker->program->input->is_library)
            stand_in_for_throw(linker);
    }
    const char *defaults = "__asan_default_options";
    if (!linker->program->input->is_library &&
        !symbols_find(&linker->program->image->dynamic_symbols, defaults))
        export(linker, defaults, linker->runtime->config.default_options);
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
                      runtime_entry(linker->runtime, linker->runtime->config.start));
    if (runtime->config.load && !input->is_static &&
        input->libc != LIBC_MUSL) /* It has no IFUNC. */
        add_reloc(linker, offsetof(struct runtime_state, loaded),
                  irelative_type(linker->program->arch), 0,
                  runtime_entry(linker->runtime, linker->runtime->config.load));
}
