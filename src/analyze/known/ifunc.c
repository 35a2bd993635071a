/* Marks the resolvers, and then all that marked functions call. If one of them calls through a
 * pointer, any function whose address a marked one can obtain is marked too. */
#include "analyze/known/ifunc.h"
#include "analyze/code/retpoline.h"
#include "support/text.h"

/* ASan's library calls these before it has mapped its shadow. */
static const char *const option_hooks[] = {"__asan_default_options", "__lsan_default_options",
                                           "__ubsan_default_options", "__sanitizer_on_print"};

/* What a table that has lost its symbol is taken to span. */
enum {
    UNNAMED_TABLE_SIZE = 4096
};

struct pointer {
    uint64_t site, target;
};

/* Where the search found an address. It follows one from code into a GOT slot, and from either
 * into a global, but no further. */
enum holder {
    IN_CODE,
    IN_GOT,
    IN_GLOBAL,
};

struct search {
    const struct code *code;
    const reference_vec *references;
    struct context *scratch;
    bool *is_early;               /* By function. */
    index_vec found;              /* The early functions, in the order of marking. */
    VEC(struct pointer) pointers; /* By site. Only an indirect call needs them. */
};

static void mark_early(struct search *search, uint64_t address)
{
    const struct function *function = function_at(search->code, address);
    if (!function)
        return;
    uint32_t number = function_number(search->code, function);
    if (!search->is_early[number])
        PUSH(search->scratch, &search->found, number);
    search->is_early[number] = true;
}

/* Returns whether the function calls through a pointer. */
static bool mark_callees(struct search *search, const struct function *function)
{
    const struct code *code = search->code;
    bool calls_indirectly = false;
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const struct insn *insn = INSN(code, i);
        const struct import *import = import_called(code, insn);
        if (import)
            mark_early(search, import->definition);
        else if (insn_is_direct_branch(insn))
            mark_early(search, insn->target);
        else
            calls_indirectly |= insn->flow == FLOW_CALL_INDIRECT ||
                                insn->flow == FLOW_JUMP_INDIRECT ||
                                insn_is_disguised_jump(code, insn);
    }
    return calls_indirectly;
}

static int by_site(const void *left, const void *right)
{
    return ORDER(((const struct pointer *)left)->site, ((const struct pointer *)right)->site);
}

/* Lists every place that holds an address. The references are not enough: they leave out
 * relocations against a function or a dynamic symbol, which never need patching. */
static void list_pointers(struct search *search)
{
    const struct code *code = search->code;
    const struct image *image = code->image;
    EACH(const struct reference, reference, search->references)
        PUSH(search->scratch, &search->pointers,
             (struct pointer){reference->site, reference->target});
    EACH(const struct reloc, reloc, &code->input->static_relocs) {
        const struct symbol *symbol = &image->symbols.at[reloc->symbol];
        if (symbol->type == STT_FUNC)
            PUSH(search->scratch, &search->pointers,
                 (struct pointer){reloc->address, symbol->value});
    }
    EACH(const struct reloc, reloc, &image->relocs)
        if (reloc->symbol && symbol_in_section(&image->dynamic_symbols.at[reloc->symbol]))
            PUSH(search->scratch, &search->pointers,
                 (struct pointer){reloc->address, image->dynamic_symbols.at[reloc->symbol].value});
    SORT(&search->pointers, by_site);
}

static void mark_pointed_to(struct search *search, uint64_t start, uint64_t end, enum holder in);

/* If `target` is a function or its PLT entry, marks the function. If it is a global or a GOT slot,
 * goes on to the addresses that are stored there. */
static void mark_target(struct search *search, uint64_t target, enum holder in)
{
    const struct code *code = search->code;
    const struct import *import =
        import_called(code, &(struct insn){.flow = FLOW_CALL, .target = target});
    mark_early(search, import ? import->definition : target);
    const struct object *object = object_at(code->objects, target);
    if (object && in != IN_GLOBAL)
        mark_pointed_to(search, object->start, object->end, IN_GLOBAL);
    else if (in == IN_CODE && address_is_in_got(code->input, target))
        mark_pointed_to(search, target, target + 1, IN_GOT);
    else if (!object && in != IN_GLOBAL && code->image->is_stripped && !function_at(code, target))
        mark_pointed_to(search, target, target + UNNAMED_TABLE_SIZE, IN_GLOBAL);
}

/* Follows each address that is stored in [start, end). */
static void mark_pointed_to(struct search *search, uint64_t start, uint64_t end, enum holder in)
{
    for (size_t i = COUNT_BELOW(&search->pointers, site, start);
         i < search->pointers.count && search->pointers.at[i].site < end; i++)
        mark_target(search, search->pointers.at[i].target, in);
}

/* The large code model makes every call through an offset from the GOT. */
static void mark_got_offsets(struct search *search, const struct function *function, uint64_t got)
{
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const struct insn *insn = INSN(search->code, i);
        if (insn->traits & TRAIT_WIDE_IMMEDIATE)
            mark_target(search, got + insn->target, IN_CODE);
    }
}

const bool *find_early_code(const struct code *code, const reference_vec *references)
{
    struct search search = {code, references, context_child(code->ctx),
                            .is_early = NEW(code->ctx, bool, code->functions.count)};
    EACH(const struct symbol, symbol, &code->image->symbols)
        if (symbol_in_section(symbol) &&
            (symbol->type == STT_GNU_IFUNC || TEXT_AMONG(symbol->name, option_hooks)))
            mark_early(&search, symbol->value);
    EACH(const struct reloc, reloc, &code->image->relocs)
        if (code->arch->classify(reloc->type).kind == RELOC_IRELATIVE)
            mark_early(&search, (uint64_t)reloc->addend);

    /* A resolver takes the addresses of the functions that it chooses between, but those run much
     * later. So taking an address counts only once some early function calls through a pointer. */
    const struct symbol *got = code->input->landmarks.symbols[LANDMARK_GOT];
    bool calls_indirectly = false;
    for (size_t next = 0, scanned = 0; next < search.found.count;) {
        calls_indirectly |= mark_callees(&search, &code->functions.at[search.found.at[next++]]);
        if (calls_indirectly && !scanned)
            list_pointers(&search);
        for (; calls_indirectly && scanned < next; scanned++) {
            const struct function *function = &code->functions.at[search.found.at[scanned]];
            mark_pointed_to(&search, function->start, function->end, IN_CODE);
            if (got)
                mark_got_offsets(&search, function, got->value);
        }
    }
    context_free(search.scratch);
    return search.is_early;
}
