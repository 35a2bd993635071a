#include "analyze/owners/visibility.h"

/* gcc names a global that is not static in every relocation. LLVM's compilers may go through a
 * local alias instead, as clang does with -fno-semantic-interposition. */
static bool is_made_by_gcc(const struct image *image)
{
    const struct section *comment = image_section_named(image, ".comment");
    struct cursor in = {comment ? comment->bytes : NULL,
                        .size = comment && comment->bytes ? comment->size : 0};
    bool names_gcc = false;
    while (in.at < in.size && !in.overrun) {
        const char *tool = cursor_string(&in);
        names_gcc |= strstr(tool, "GCC") != NULL;
        if (strstr(tool, " version ") && !strstr(tool, "GCC"))
            return false;
    }
    return names_gcc;
}

bool sections_mean_statics(const struct code *code, const reference_vec *references)
{
    /* An anchor reaches any global by its section. */
    if (code->arch->anchor_reach || !is_made_by_gcc(code->image))
        return false;
    EACH(const struct reference, reference, references) {
        const struct object *object = object_at(code->objects, reference->target);
        if (reference->kind == REFERENCE_ACCESS && object && !object->is_static &&
            scope_is_section(&reference->scope))
            return false;
    }
    return true;
}

/* Returns false if the function was known to be of another file. */
static bool learn_file(uint32_t *known, uint32_t file)
{
    bool agrees = !file || !*known || file == *known;
    *known = file ? file : *known;
    return agrees;
}

const uint32_t *find_source_files(struct context *ctx, const struct code *code,
                                  const reference_vec *references)
{
    uint32_t *files = NEW(ctx, uint32_t, code->functions.count);
    bool agree = true;
    for (size_t i = 0; i < code->functions.count; i++)
        files[i] = code->functions.at[i].file;
    EACH(const struct block, block, &code->blocks)
        if (block->is_reached && block->callee != NONE)
            agree &= learn_file(&files[block->function],
                                code->functions.at[code->blocks.at[block->callee].function].file);
    EACH(const struct reference, reference, references) {
        const struct object *object = reference->kind == REFERENCE_ACCESS
                                          ? object_at(code->objects, reference->target)
                                          : NULL;
        if (object)
            agree &= learn_file(&files[code->blocks.at[block_of(code, reference->insn)].function],
                                object->file);
    }
    /* A version script or a folding linker makes locals that several files share; any large file
     * that has them soon shows a function which seems to be of two files. */
    if (!agree)
        memset(files, 0, code->functions.count * sizeof *files);
    return files;
}
