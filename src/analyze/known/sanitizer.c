#include "analyze/known/sanitizer.h"

#include "image/dwarf/variables.h"
#include "support/text.h"

/* A frame's shadow is written at constant offsets from the shadow of its base. */
enum {
    FRAME_SHADOW_REACH = 1 << 14
};

static const char *const runtime_prefixes[] = {
    "__asan",         "__lsan",           "__ubsan",     "__sanitizer",       "__sancov",
    "__interceptor_", "___interceptor_",  "_ZN6__asan",  "_ZN6__lsan",        "_ZN7__ubsan",
    "_ZN8__sancov",   "_ZN11__sanitizer", "_ZNK6__asan", "_ZNK11__sanitizer", "_ZN14__interception",
};

/* What instrumented code calls, and a program that merely uses ASan's interface does not. */
static const char *const check_prefixes[] = {
    "__asan_report_load", "__asan_report_store", "__asan_report_exp_", "__asan_load",
    "__asan_store",       "__asan_check_",       "__asan_stack_",      "__asan_set_shadow_",
    "__asan_alloca",      "__asan_register_",    "__asan_unregister_",
};

static bool has_prefix(const char *name, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; name && i < count; i++)
        if (text_starts(name, prefixes[i]))
            return true;
    return false;
}

bool is_sanitizer_name(const char *name)
{
    return has_prefix(name, runtime_prefixes, COUNT_OF(runtime_prefixes));
}

static bool is_instrumented(const struct code *code, const struct function *function)
{
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const struct insn *insn = INSN(code, i);
        if ((uint64_t)insn->displacement - code->arch->shadow_offset < FRAME_SHADOW_REACH ||
            (insn->traits & TRAIT_WIDE_IMMEDIATE && insn->target == code->arch->shadow_offset) ||
            (insn->flow != FLOW_NEXT &&
             has_prefix(name_called(code, insn), check_prefixes, COUNT_OF(check_prefixes))))
            return true;
    }
    return false;
}

struct runtime_search {
    const struct code *code;
    struct context *scratch;
    bool *has_function, *has_object;
    extent_vec pending;
};

static void add_to_runtime(struct runtime_search *search, uint64_t address)
{
    const struct code *code = search->code;
    const struct function *function = function_at(code, address);
    const struct object *object = object_at(code->objects, address);
    if (function && !search->has_function[function - code->functions.at]) {
        search->has_function[function - code->functions.at] = true;
        PUSH(search->scratch, &search->pending, (struct extent){function->start, function->end});
    } else if (object && !search->has_object[object - code->objects->at]) {
        search->has_object[object - code->objects->at] = true;
        PUSH(search->scratch, &search->pending, (struct extent){object->start, object->end});
    }
}

/* A runtime that is linked in: whatever has its names, and all that those refer to. */
static void find_static_runtime(const struct code *code, const reference_vec *references,
                                struct sanitized *sanitized)
{
    struct runtime_search search = {code,
                                    context_child(code->ctx),
                                    sanitized->is_runtime_function,
                                    sanitized->is_runtime_object,
                                    {0}};
    EACH(const struct symbol, symbol, &code->image->symbols)
        if (symbol_in_section(symbol) && symbol->size && symbol->type != STT_TLS &&
            is_sanitizer_name(symbol->name))
            add_to_runtime(&search, symbol->value);
    while (search.pending.count) {
        struct extent extent = search.pending.at[--search.pending.count];
        for (size_t i = COUNT_BELOW(references, site, extent.start);
             i < references->count && references->at[i].site < extent.end; i++)
            add_to_runtime(&search, references->at[i].target);
        for (size_t i = key_index_count_below(&code->insn_index, extent.start);
             i < code->insns.count && insn_address(code, i) < extent.end; i++)
            if (insn_is_direct_branch(SHAPE(code, i)))
                add_to_runtime(&search, INSN(code, i)->target);
    }
    context_free(search.scratch);
}

struct unit_search {
    const struct code *code;
    const char **unit_of; /* By function. One unit has one pointer, whatever its name. */
};

static void place_function(void *argument, uint64_t start, const struct definition *definition)
{
    const struct unit_search *search = argument;
    const struct function *function = function_at(search->code, start);
    if (function && function->start == start)
        search->unit_of[function_number(search->code, function)] = definition->unit;
}

static bool has_key(const address_vec *keys, uint64_t key)
{
    return key && addresses_next(keys, key) == key;
}

/* A function that has no checks in a unit that has is meant to have none, as by
 * no_sanitize_address. Its unit is known from DWARF, from its symbol if it is static, and else from
 * the functions on both sides of it. */
static void spread_over_units(const struct code *code, bool *is_instrumented)
{
    struct context *scratch = context_child(code->ctx);
    size_t count = code->functions.count;
    struct unit_search search = {code, NEW(scratch, const char *, count)};
    visit_definitions(
        scratch, code->image,
        &(struct definition_visitor){.function = place_function, .argument = &search});
    bool *has_checks = NEW(scratch, bool, count + 2); /* From index 1. */
    address_vec units = {0}, files = {0};
    for (size_t i = 0; i < count; i++) {
        has_checks[i + 1] = is_instrumented[code->functions.at[i].family];
        if (!has_checks[i + 1])
            continue;
        /* gcc puts its constructors beside every unit's main(), away from their own. */
        const char *name = code->functions.at[i].name;
        has_checks[i + 1] = !name || !text_starts(name, "_sub_");
        PUSH(scratch, &units, (uintptr_t)search.unit_of[i]);
        PUSH(scratch, &files, code->functions.at[i].file);
    }
    addresses_sort(&units);
    addresses_sort(&files);
    for (size_t i = 0; i < count; i++) {
        const struct function *function = &code->functions.at[i];
        if (search.unit_of[i])
            is_instrumented[function->family] |= has_key(&units, (uintptr_t)search.unit_of[i]);
        is_instrumented[function->family] |=
            has_key(&files, function->file) ||
            (!search.unit_of[i] && has_checks[i] && has_checks[i + 2]);
    }
    context_free(scratch);
}

int find_sanitized(const struct code *code, const reference_vec *references,
                   struct sanitized *sanitized)
{
    *sanitized = (struct sanitized){0};
    EACH(const struct symbol, symbol, &code->image->symbols)
        sanitized->uses_asan |= text_starts(symbol->name, "__asan_");
    if (!sanitized->uses_asan)
        return 0;
    sanitized->is_runtime_function = NEW(code->ctx, bool, code->functions.count);
    sanitized->is_runtime_object = NEW(code->ctx, bool, code->objects->count);
    sanitized->is_instrumented = NEW(code->ctx, bool, code->functions.count);
    if (symbols_find(&code->image->symbols, "__asan_init"))
        find_static_runtime(code, references, sanitized);
    EACH(const struct function, function, &code->functions)
        sanitized->is_instrumented[function->family] |= is_instrumented(code, function);
    spread_over_units(code, sanitized->is_instrumented);
    return asan_read_globals(binary_of_image(code->input->image), &sanitized->globals);
}
