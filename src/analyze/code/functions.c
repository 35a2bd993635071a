/* The functions of a file, from its symbols and unwind records. */
#include <dwarf.h>

#include "analyze/code/build.h"

static const struct section *code_section_at(const struct code *code, uint64_t address)
{
    const struct section *section = image_section_at(code->image, address);
    bool is_code = section && section->bytes && section->flags & SHF_EXECINSTR;
    return is_code && !section_is_plt(section) ? section : NULL;
}

static void add_extent(struct code *code, uint64_t start, uint64_t size,
                       const struct symbol *symbol)
{
    const struct section *section = code_section_at(code, start);
    if (!section || start % code->arch->insn_align)
        return;
    struct function function = {.start = start};
    function.end = start + MIN(size, section->address + section->size - start);
    if (symbol) {
        function.name = symbol->name;
        if (GELF_ST_VISIBILITY(symbol->other) == STV_DEFAULT)
            function.file = symbol->file;
    }
    PUSH(code->ctx, &code->functions, function);
    PUSH(code->ctx, &code->entries, start);
}

/* Of several names for one place, the first after sorting is the plainest. */
static int by_start(const void *left, const void *right)
{
    const struct function *a = left, *b = right;
    int order = ORDER(a->start, b->start);
    order = order ? order : ORDER(!a->name, !b->name);
    if (order || !a->name || !b->name)
        return order;
    order = ORDER(strspn(a->name, "_."), strspn(b->name, "_."));
    order = order ? order : ORDER(strlen(a->name), strlen(b->name));
    return order ? order : strcmp(a->name, b->name);
}

static void merge_overlaps(struct code *code)
{
    size_t kept = 0;
    EACH(const struct function, next, &code->functions) {
        struct function *last = kept ? &code->functions.at[kept - 1] : NULL;
        if (!last || (next->start >= last->end && next->start != last->start)) {
            code->functions.at[kept++] = *next;
            continue;
        }
        last->end = MAX(last->end, next->end);
        if (next->name && next->file != last->file) /* Identical code, folded into one. */
            last->file = 0;
    }
    code->functions.count = kept;
}

/* Start-up code and some assembly have no size. Such a function is read up to the next one; as
 * with any other, only what control reaches is taken for code. */
static void extend_unsized(struct code *code)
{
    EACH(struct function, function, &code->functions) {
        if (function->end > function->start)
            continue;
        const struct section *section = code_section_at(code, function->start);
        function->end = section->address + section->size;
        if (function != LAST(&code->functions))
            function->end = MIN(function->end, function[1].start);
    }
}

static bool can_translate(const struct cie *cie, const struct fde *fde, const struct lsda *lsda)
{
    struct cursor in = fde->instructions;
    for (struct cfi_step step; cfi_next(&in, &step);)
        continue;
    EACH(const struct call_site, site, &lsda->sites)
        if (site->start < fde->start || site->end > fde->end || site->end < site->start ||
            (site->landing_pad &&
             (site->landing_pad < fde->start || site->landing_pad >= fde->end)))
            return false;
    /* Debuggers and unwinders know a signal trampoline by its very bytes. */
    return !in.overrun && !cie->is_signal_frame && !lsda->has_own_base;
}

/* A called function starts with the frame that its CIE describes. */
static bool starts_in_frame(const struct fde *fde)
{
    struct cursor in = fde->instructions;
    struct cfi_step step;
    return cfi_next(&in, &step) &&
           (step.opcode == DW_CFA_def_cfa || step.opcode == DW_CFA_def_cfa_offset ||
            step.opcode == DW_CFA_def_cfa_register || step.opcode == DW_CFA_def_cfa_expression);
}

static void read_unwind_records(struct code *code)
{
    for (size_t i = 0; i < code->input->unwind.fdes.count; i++) {
        const struct fde *fde = &code->input->unwind.fdes.at[i];
        const struct lsda *lsda = &code->input->lsdas[i];
        struct function *function = editable_function_at(code, fde->start);
        if (function && (fde->end > function->end ||
                         !can_translate(&code->input->unwind.cies.at[fde->cie], fde, lsda)))
            doubt_raise(&function->uncopyable, REASON_ODD_UNWIND, 0);
        if (function)
            function->has_unwind = true;
        if (function && function->start == fde->start)
            function->starts_in_frame = starts_in_frame(fde);
        EACH(const struct call_site, site, &lsda->sites)
            if (site->landing_pad)
                PUSH(code->ctx, &code->entries, site->landing_pad);
    }
}

void find_functions(struct code *code)
{
    EACH(const struct symbol, symbol, &code->image->symbols)
        if ((symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC) &&
            symbol_in_section(symbol))
            add_extent(code, symbol->value, symbol->size, symbol);
    EACH(const struct fde, fde, &code->input->unwind.fdes)
        if (!code->input->unwind.cies.at[fde->cie].is_signal_frame) /* It starts one byte early. */
            add_extent(code, fde->start, fde->end - fde->start, NULL);
    SORT(&code->functions, by_start);
    merge_overlaps(code);
    extend_unsized(code);
    code->function_index = KEY_INDEX(code->ctx, &code->functions, start);
    EACH(const struct fde, fde, &code->input->unwind.fdes) {
        struct function *function = editable_function_at(code, fde->end - 1);
        if (function && fde->start < function->start)
            doubt_raise(&function->uncopyable, REASON_ODD_UNWIND, 0);
    }
    read_unwind_records(code);
    addresses_sort(&code->entries);
    for (uint32_t i = 0; i < code->functions.count; i++)
        code->functions.at[i].family = i;
}
