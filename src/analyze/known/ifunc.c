/* Code that the dynamic loader runs before any start-up code: IFUNC resolvers and what they call.
 */
#include "analyze/passes.h"

struct pointer {
    uint64_t site, target;
};

/* Where an address stands. Code may lead to a GOT slot, and either may lead to a global. */
enum holder {
    IN_CODE,
    IN_GOT,
    IN_GLOBAL,
};

struct search {
    struct program *program;
    struct context *scratch;
    index_vec found;
    VEC(struct pointer) pointers; /* Sorted, and empty until they are needed. */
};

static void mark_early(struct search *search, uint64_t address)
{
    struct function *function = function_at(search->program, address);
    if (function && !function->is_early) {
        function->is_early = true;
        PUSH(search->scratch, &search->found, (uint32_t)(function - search->program->functions.at));
    }
}

/* Returns whether the function calls through a pointer. */
static bool mark_callees(struct search *search, const struct function *function)
{
    const struct program *program = search->program;
    bool calls_indirectly = false;
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const struct insn *insn = &program->insns.at[i];
        const struct import *import = import_called(program, insn);
        if (import)
            mark_early(search, import->definition);
        else if (insn_is_direct_branch(insn))
            mark_early(search, insn->target);
        else
            calls_indirectly |= insn->flow == FLOW_CALL_INDIRECT ||
                                insn->flow == FLOW_JUMP_INDIRECT ||
                                insn_is_disguised_jump(program, insn);
    }
    return calls_indirectly;
}

static int by_site(const void *left, const void *right)
{
    return ORDER(((const struct pointer *)left)->site, ((const struct pointer *)right)->site);
}

/* The references, and the addresses that are none since they follow their symbol by themselves. */
static void list_pointers(struct search *search)
{
    const struct program *program = search->program;
    const struct image *image = program->image;
    EACH(const struct reference, reference, &program->references)
        PUSH(search->scratch, &search->pointers,
             (struct pointer){reference->site, reference->target});
    EACH(const struct reloc, reloc, &program->static_relocs) {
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

/* Marks the function at an address or behind its PLT entry, or follows what is stored there. */
static void mark_target(struct search *search, uint64_t target, enum holder in)
{
    const struct program *program = search->program;
    const struct import *import =
        import_called(program, &(struct insn){.flow = FLOW_CALL, .target = target});
    mark_early(search, import ? import->definition : target);
    const struct object *object = object_at(program, target);
    if (object && in != IN_GLOBAL)
        mark_pointed_to(search, object->start, object->end, IN_GLOBAL);
    else if (in == IN_CODE && address_is_in_got(program, target))
        mark_pointed_to(search, target, target + 1, IN_GOT);
}

/* Marks the functions whose addresses lie in [start, end). */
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
        const struct insn *insn = &search->program->insns.at[i];
        if (insn->traits & TRAIT_WIDE_IMMEDIATE)
            mark_target(search, got + insn->target, IN_CODE);
    }
}

void find_early_code(struct program *program)
{
    struct search search = {.program = program, .scratch = context_child(program->ctx)};
    EACH(const struct symbol, symbol, &program->image->symbols)
        if (symbol->type == STT_GNU_IFUNC && symbol_in_section(symbol))
            mark_early(&search, symbol->value);
    EACH(const struct reloc, reloc, &program->image->relocs)
        if (program->arch->classify(reloc->type).kind == RELOC_IRELATIVE)
            mark_early(&search, (uint64_t)reloc->addend);

    /* The addresses that a resolver takes are normally its answers, which run much later. They
     * count only once some early function calls through a pointer. */
    const struct symbol *got = symbols_find(&program->image->symbols, "_GLOBAL_OFFSET_TABLE_");
    bool calls_indirectly = false;
    for (size_t next = 0, scanned = 0; next < search.found.count;) {
        calls_indirectly |= mark_callees(&search, &program->functions.at[search.found.at[next++]]);
        if (calls_indirectly && !scanned)
            list_pointers(&search);
        for (; calls_indirectly && scanned < next; scanned++) {
            const struct function *function = &program->functions.at[search.found.at[scanned]];
            mark_pointed_to(&search, function->start, function->end, IN_CODE);
            if (got)
                mark_got_offsets(&search, function, got->value);
        }
    }
    context_free(search.scratch);
}
