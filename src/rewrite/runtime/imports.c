/* What the embedded runtime imports and exports, and the slots that the loader fills for it. */
#include "rewrite/elf/dynsym.h"
#include "rewrite/stages.h"
#include "support/text.h"

static const char *const asan_imports[IMPORT_COUNT] = {
    [IMPORT_ASAN_INIT] = "__asan_init",
    [IMPORT_ASAN_REGISTER_GLOBALS] = "__asan_register_globals",
    [IMPORT_ASAN_UNREGISTER_GLOBALS] = "__asan_unregister_globals",
    [IMPORT_ASAN_REPORT_ERROR] = "__asan_report_error",
    [IMPORT_ASAN_SET_REPORT_CALLBACK] = "__asan_set_error_report_callback",
    [IMPORT_ASAN_GET_REPORT_ADDRESS] = "__asan_get_report_address",
};

static void add_reloc(struct rewrite *rewrite, size_t offset, uint32_t type, uint32_t symbol,
                      uint64_t addend)
{
    PUSH(rewrite->ctx, &rewrite->relocs,
         (struct reloc){state_address(rewrite, offset), (int64_t)addend, type, symbol,
                        .table = RELOC_TABLE_RELA});
}

static uint32_t irelative_type(const struct arch *arch)
{
    uint32_t type = 0;
    while (arch->classify(type).kind != RELOC_IRELATIVE)
        type++;
    return type;
}

static void point_slot_at(struct rewrite *rewrite, size_t offset, uint64_t address)
{
    store_le(draft_content(rewrite->draft, rewrite->state) + offset, sizeof address, address);
    if (!rewrite->program.is_fixed)
        add_reloc(rewrite, offset, rewrite->program.arch->reloc_relative, 0, address);
}

static void import(struct rewrite *rewrite, struct dynsym *dynsym, enum runtime_import slot,
                   const char *name)
{
    size_t offset = offsetof(struct runtime_state, imports) + slot * sizeof(uint64_t);
    const struct symbol *own =
        asan_imports[slot] ? symbols_find(&rewrite->image->symbols, name) : NULL;
    if (own) {
        point_slot_at(rewrite, offset, own->value);
        return;
    }
    uint32_t symbol = dynsym_add(dynsym, name, 0, 0);
    if (slot >= IMPORT_ASAN_THROW)
        rewrite->draft->dynamic_symbols.at[symbol].bind = STB_WEAK;
    add_reloc(rewrite, offset, rewrite->program.arch->reloc_got_slot, symbol, 0);
}

static uint32_t export(const struct rewrite *rewrite, struct dynsym *dynsym, const char *name,
                       uint32_t entry)
{
    return dynsym_add(dynsym, name, rewrite->copies.section, runtime_entry(rewrite, entry));
}

/* See runtime_dlopen(). An executable comes before ASan in the search for symbols, and so can
 * serve every library; a library can only redirect its own calls. */
static void bypass_dlopen_wrapper(struct rewrite *rewrite, struct dynsym *dynsym)
{
    const symbol_vec *symbols = &rewrite->image->dynamic_symbols;
    uint32_t replacement = 0;
    if (!rewrite->program.is_library)
        replacement = export(rewrite, dynsym, "dlopen", rewrite->config.dlopen);
    EACH(struct reloc, reloc, &rewrite->relocs) {
        if (!rewrite->program.is_library || reloc->symbol >= symbols->count ||
            !text_equal(symbols->at[reloc->symbol].name, "dlopen"))
            continue;
        if (!replacement)
            replacement = export(rewrite, dynsym, "__postsan_dlopen", rewrite->config.dlopen);
        reloc->symbol = replacement;
    }
    if (replacement)
        import(rewrite, dynsym, IMPORT_DLMOPEN, "dlmopen");
}

/* See runtime/asan/throw.c. */
static void stand_in_for_throw(struct rewrite *rewrite, struct dynsym *dynsym)
{
    const char *name = "__cxa_throw";
    EACH(const struct symbol, symbol, &rewrite->image->dynamic_symbols)
        if (text_equal(symbol->name, name))
            return;
    export(rewrite, dynsym, name, rewrite->config.cxa_throw);
    import(rewrite, dynsym, IMPORT_ASAN_HANDLE_NO_RETURN, "__asan_handle_no_return");
    import(rewrite, dynsym, IMPORT_DLSYM, "dlsym");
    import(rewrite, dynsym, IMPORT_DLADDR, "dladdr");
    import(rewrite, dynsym, IMPORT_DLCLOSE, "dlclose");
    import(rewrite, dynsym, IMPORT_ASAN_THROW, "__interceptor___cxa_throw");
    import(rewrite, dynsym, IMPORT_CXX_LIBRARY, "__cxa_begin_catch");
}

static void link_asan(struct rewrite *rewrite, struct dynsym *dynsym)
{
    for (enum runtime_import slot = 0; slot < IMPORT_COUNT; slot++)
        if (asan_imports[slot])
            import(rewrite, dynsym, slot, asan_imports[slot]);
    if (!rewrite->runtime.needed) /* Its builders chose ASan, with its ways and defaults. */
        return;
    if (!symbols_find(&rewrite->image->dynamic_symbols, "dlopen")) {
        bypass_dlopen_wrapper(rewrite, dynsym);
        if (!rewrite->program.is_library)
            stand_in_for_throw(rewrite, dynsym);
    }
    const char *defaults = "__asan_default_options";
    if (!rewrite->program.is_library && !symbols_find(&rewrite->image->dynamic_symbols, defaults))
        export(rewrite, dynsym, defaults, rewrite->config.default_options);
}

void link_runtime(struct rewrite *rewrite, struct dynsym *dynsym)
{
    if (rewrite->runtime.kind->needs_asan_library)
        link_asan(rewrite, dynsym);
    if (!rewrite->program.is_library && !rewrite->program.is_static)
        point_slot_at(rewrite, offsetof(struct runtime_state, preinit),
                      runtime_entry(rewrite, rewrite->config.start));
    if (rewrite->config.load && !rewrite->program.is_static)
        add_reloc(rewrite, offsetof(struct runtime_state, loaded),
                  irelative_type(rewrite->program.arch), 0,
                  runtime_entry(rewrite, rewrite->config.load));
}
