#include "analyze/sources.h"

#include "analyze/names.h"
#include "image/dwarf/variables.h"

struct finder {
    const struct program *program;
    struct sources *sources;
};

static void set_source(struct source *source, const struct definition *definition)
{
    if (definition->unit)
        *source = (struct source){definition->file ? definition->file : definition->unit,
                                  definition->unit, definition->folder};
}

static void place_object(void *argument, uint64_t address, const struct definition *definition)
{
    const struct finder *finder = argument;
    const struct program *program = finder->program;
    const struct object *object = object_at(program->objects, address);
    if (object)
        set_source(&finder->sources->of_object[object - program->objects->at], definition);
}

static void place_function(void *argument, uint64_t start, const struct definition *definition)
{
    const struct finder *finder = argument;
    const struct program *program = finder->program;
    const struct function *function = function_at(program->code, start);
    if (function && function->start == start)
        set_source(&finder->sources->of_function[function - program->code->functions.at],
                   definition);
}

static struct source from_symbol(const struct program *program, uint32_t file)
{
    return (struct source){source_file(program, file), source_file(program, file), NULL};
}

struct sources sources_find(struct context *ctx, const struct program *program)
{
    struct sources sources = {NEW(ctx, struct source, program->objects->count),
                              NEW(ctx, struct source, program->code->functions.count), false};
    for (size_t i = 0; i < program->objects->count; i++)
        sources.of_object[i] = from_symbol(program, program->objects->at[i].file);
    for (size_t i = 0; i < program->code->functions.count; i++)
        sources.of_function[i] = from_symbol(program, program->code->functions.at[i].file);

    struct finder finder = {program, &sources};
    sources.has_dwarf = visit_definitions(
        ctx, program->image,
        &(struct definition_visitor){place_object, place_function, .argument = &finder});
    return sources;
}
