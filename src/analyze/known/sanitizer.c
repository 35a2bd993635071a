/* Files that were compiled with ASan in part. That code and ASan's own runtime read and write
 * shadow memory, which has no shadow, so they must get no checks; and their globals already have
 * redzones, or are not the program's. */
#include "analyze/passes.h"
#include "records/asan.h"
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

static bool is_instrumented(const struct program *program, const struct function *function)
{
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const struct insn *insn = &program->insns.at[i];
        if ((uint64_t)insn->displacement - program->arch->shadow_offset < FRAME_SHADOW_REACH ||
            (insn->traits & TRAIT_WIDE_IMMEDIATE && insn->target == program->arch->shadow_offset) ||
            (insn->flow != FLOW_NEXT &&
             has_prefix(name_called(program, insn), check_prefixes, COUNT_OF(check_prefixes))))
            return true;
    }
    return false;
}

static void find_instrumented_code(struct program *program, struct context *scratch)
{
    bool *is_found = NEW(scratch, bool, program->functions.count);
    EACH(const struct function, function, &program->functions)
        is_found[function->family] |= is_instrumented(program, function);
    EACH(struct function, function, &program->functions)
        if (is_found[function->family])
            doubt_raise(&function->unchecked, REASON_HAS_ASAN, 0);
}

static int pin_instrumented_globals(struct program *program)
{
    asan_global_vec globals = {0};
    TRY(asan_read_globals(binary_of_image(program->image), &globals));
    EACH(const struct asan_global, global, &globals) {
        pin_around(program, global->start, false, REASON_HAS_ASAN, global->descriptor);
        pin_around(program, global->descriptor, false, REASON_HAS_ASAN, global->descriptor);
    }
    EACH(struct object, object, &program->objects)
        if (text_starts(object->name, "__odr_asan"))
            doubt_raise(&object->pinned, REASON_HAS_ASAN, 0);
    return 0;
}

struct runtime_search {
    struct program *program;
    struct context *scratch;
    bool *has_function, *has_object;
    extent_vec pending;
};

static void add_to_runtime(struct runtime_search *search, uint64_t address)
{
    struct program *program = search->program;
    struct function *function = function_at(program, address);
    struct object *object = object_at(program, address);
    if (function && !search->has_function[function - program->functions.at]) {
        search->has_function[function - program->functions.at] = true;
        doubt_raise_first(&function->unchecked, REASON_SANITIZER_RUNTIME, NULL);
        PUSH(search->scratch, &search->pending, (struct extent){function->start, function->end});
    } else if (object && !search->has_object[object - program->objects.at]) {
        search->has_object[object - program->objects.at] = true;
        doubt_raise(&object->pinned, REASON_SANITIZER_RUNTIME, 0);
        PUSH(search->scratch, &search->pending, (struct extent){object->start, object->end});
    }
}

/* A runtime that is linked in: whatever has its names, and all that those refer to. */
static void find_static_runtime(struct program *program, struct context *scratch)
{
    struct runtime_search search = {program,
                                    scratch,
                                    NEW(scratch, bool, program->functions.count),
                                    NEW(scratch, bool, program->objects.count),
                                    {0}};
    EACH(const struct symbol, symbol, &program->image->symbols)
        if (symbol_in_section(symbol) && symbol->size && symbol->type != STT_TLS &&
            has_prefix(symbol->name, runtime_prefixes, COUNT_OF(runtime_prefixes)))
            add_to_runtime(&search, symbol->value);
    while (search.pending.count) {
        struct extent extent = search.pending.at[--search.pending.count];
        for (size_t i = COUNT_BELOW(&program->references, site, extent.start);
             i < program->references.count && program->references.at[i].site < extent.end; i++)
            add_to_runtime(&search, program->references.at[i].target);
        for (size_t i = key_index_count_below(&program->insn_index, extent.start);
             i < program->insns.count && program->insns.at[i].address < extent.end; i++)
            if (insn_is_direct_branch(&program->insns.at[i]))
                add_to_runtime(&search, program->insns.at[i].target);
    }
}

int find_sanitized(struct program *program)
{
    bool uses_asan = false;
    EACH(const struct symbol, symbol, &program->image->symbols)
        uses_asan |= text_starts(symbol->name, "__asan_");
    if (!uses_asan)
        return 0;
    struct context *scratch = context_child(program->ctx);
    if (symbols_find(&program->image->symbols, "__asan_init"))
        find_static_runtime(program, scratch);
    find_instrumented_code(program, scratch);
    context_free(scratch);
    return pin_instrumented_globals(program);
}
