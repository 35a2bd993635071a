/* Mapping symbols, which some ABIs require wherever code gives way to data or data to code. */
#include "analyze/passes.h"

void find_mapping_symbols(struct program *program)
{
    const struct image *image = program->image;
    if (!program->arch->mapping_of)
        return;
    EACH(const struct symbol, symbol, &image->symbols) {
        if (!symbol_in_section(symbol) ||
            !section_occupies_memory(&image->sections.at[symbol->section]))
            continue;
        enum mapping mapping = program->arch->mapping_of(symbol->name);
        if (mapping == MAPPING_DATA)
            PUSH(program->ctx, &program->data_marks, symbol->value);
        else if (mapping == MAPPING_CODE)
            PUSH(program->ctx, &program->code_marks, symbol->value);
    }
    addresses_sort(&program->data_marks);
    addresses_sort(&program->code_marks);
}

static uint64_t last_mark(const address_vec *marks, uint64_t address)
{
    size_t after = vec_count_below(marks->at, marks->count, sizeof *marks->at, address + 1);
    return after ? marks->at[after - 1] : 0;
}

bool is_marked_as_data(const struct program *program, uint64_t address)
{
    if (!program->data_marks.count)
        return false;
    uint64_t mark = last_mark(&program->data_marks, address);
    if (mark <= last_mark(&program->code_marks, address))
        return false;
    /* A linker's own code may have no mark. */
    const struct function *function = function_at(program, address);
    return function ? mark >= function->start
                    : image_section_at(program->image, mark) ==
                          image_section_at(program->image, address);
}
