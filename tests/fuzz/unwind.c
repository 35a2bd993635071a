/* The input is read both as an .eh_frame section and as one function's exception table. */
#include "harness.h"
#include "image/dwarf/eh_frame.h"

static void walk(struct cursor instructions)
{
    for (struct cfi_step step; cfi_next(&instructions, &step);)
        if (step.bytes + step.size > instructions.bytes + instructions.size)
            abort();
}

/* What a reader hands out must lie in its input; ASan judges the copy. */
static void touch(struct context *ctx, struct cursor part)
{
    context_copy(ctx, part.bytes, part.size);
}

int fuzz_target(const struct trial *trial)
{
    const struct table_reader reader = {{trial->input->bytes, trial->input->size, 0, false},
                                        0x2000};
    struct unwind_table table = {0};
    if (unwind_read(trial->ctx, reader, &table)) {
        EACH(const struct cie, cie, &table.cies)
            walk(cie->instructions);
        EACH(const struct fde, fde, &table.fdes)
            walk(fde->instructions);
    }
    struct lsda lsda = {0};
    if (lsda_read(trial->ctx, reader, 0x1000, &lsda)) {
        touch(trial->ctx, lsda.actions);
        touch(trial->ctx, lsda.specifications);
    }
    return 0;
}
