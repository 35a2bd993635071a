#include "layout/thread_locals.h"

static int by_extent(const void *left, const void *right)
{
    const struct thread_local *a = left, *b = right;
    int order = ORDER(a->start, b->start);
    order = order ? order : ORDER(b->size, a->size);
    return order ? order : strcmp(a->name, b->name);
}

static thread_local_vec read_symbols(struct context *ctx, const struct program *program,
                                     const GElf_Phdr *block)
{
    const struct image *image = program->image;
    const bool *ignored = program->is_ignored_thread_local;
    thread_local_vec all = {0};
    const uint64_t base = 0 - align_up(block->p_memsz, MAX(block->p_align, 1));
    EACH(const struct symbol, symbol, &image->symbols)
        if (symbol->type == STT_TLS && symbol->size && symbol_in_section(symbol) &&
            range_fits(symbol->value, symbol->size, block->p_memsz))
            PUSH(ctx, &all,
                 (struct thread_local){base + symbol->value, symbol->size, symbol->name,
                                       ignored && ignored[symbol - image->symbols.at]});
    SORT(&all, by_extent);
    return all;
}

thread_local_vec find_thread_locals(struct context *ctx, const struct program *program)
{
    thread_local_vec found = {0};
    const GElf_Phdr *block = image_segment_typed(program->image, PT_TLS);
    if (!block || !program->arch->thread_use || program->input->is_library ||
        block->p_memsz > INT32_MAX / 2 || block->p_align > program->arch->page_size ||
        block->p_align & (block->p_align - 1) || block->p_vaddr % MAX(block->p_align, 1))
        return found;
    struct context *scratch = context_child(ctx);
    const thread_local_vec all = read_symbols(scratch, program, block);
    for (size_t i = 0; i < all.count;) {
        struct thread_local global = all.at[i];
        for (; i < all.count && all.at[i].start - global.start < global.size; i++) {
            global.size = MAX(global.size, all.at[i].start - global.start + all.at[i].size);
            global.is_ignored |= all.at[i].is_ignored;
        }
        if (!global.is_ignored)
            PUSH(ctx, &found, global);
    }
    context_free(scratch);
    return found;
}
