#include "rewrite/code/address_map.h"

static void add_section(struct context *ctx, struct code_map *map, const struct section *section)
{
    const struct program *program = map->copies->program;
    uint64_t at = section->address, end = section->address + section->size;
    size_t first = map->spans.count;
    for (size_t i = COUNT_BELOW(&program->code->functions, start, at);
         i < program->code->functions.count && program->code->functions.at[i].start < end; i++) {
        const struct function *function = &program->code->functions.at[i];
        if (!copies_has(map->copies, function))
            continue;
        if (at < function->start)
            PUSH(ctx, &map->spans, (struct span){at, function->start, 0, NULL});
        at = i + 1 < program->code->functions.count ? MIN(function[1].start, end) : end;
        if (at - function->end >= section->align) /* More than padding. */
            at = function->end;
        PUSH(ctx, &map->spans, (struct span){function->start, at, 0, function});
    }
    if (at < end)
        PUSH(ctx, &map->spans, (struct span){at, end, 0, NULL});

    for (size_t i = map->spans.count; i-- > first;) {
        struct span *span = &map->spans.at[i];
        bool runs_on = span != LAST(&map->spans) && span->function && span[1].function;
        span->run_end = runs_on ? span[1].run_end : span->end;
    }
}

struct code_map code_map_new(struct context *ctx, const struct copies *copies)
{
    struct code_map map = {.copies = copies};
    const struct image *image = copies->program->image;
    EACH(const uint32_t, index, &image->loaded)
        if (image->sections.at[*index].flags & SHF_EXECINSTR)
            add_section(ctx, &map, &image->sections.at[*index]);
    return map;
}

const struct span *code_span_at(struct code_map *map, uint64_t address)
{
    if (map->recent && address >= map->recent->start && address < map->recent->end)
        return map->recent;
    size_t after = COUNT_BELOW(&map->spans, start, address + 1);
    if (!after || address >= map->spans.at[after - 1].end)
        return NULL;
    return map->recent = &map->spans.at[after - 1];
}

static uint64_t translate(const struct code_map *map, const struct span *span, uint64_t address)
{
    return span && span->function ? copies_translate(map->copies, span->function, address)
                                  : address;
}

uint64_t code_start(struct code_map *map, uint64_t address)
{
    return translate(map, code_span_at(map, address), address);
}

uint64_t code_end(struct code_map *map, uint64_t address)
{
    return translate(map, code_span_at(map, address - 1), address);
}

/* Where nothing that was copied follows a call, the copy has a jump after it. */
uint64_t code_return(struct code_map *map, uint64_t address)
{
    const struct program *program = map->copies->program;
    const struct span *span = code_span_at(map, address - 1);
    uint64_t end = translate(map, span, address);
    if (!span || !span->function)
        return end;
    const uint32_t after = insns_below(program->code, span->function, address);
    const uint32_t last = span->function->first + after - 1;
    const struct extent call =
        after && insn_is_call(SHAPE(program->code, last))
            ? copies_own_bytes(map->copies, insn_address(program->code, last))
            : (struct extent){0, 0};
    return call.end ? call.end : end;
}

uint64_t code_within_call(struct code_map *map, uint64_t address, uint64_t otherwise)
{
    const struct program *program = map->copies->program;
    const struct span *span = code_span_at(map, address);
    if (!span || !span->function || insn_starting_at(program->code, address) != NONE)
        return otherwise;
    uint32_t after = insns_below(program->code, span->function, address);
    uint32_t index = span->function->first + after - 1;
    if (!after || !insn_is_call(SHAPE(program->code, index)) ||
        insn_end(INSN(program->code, index)) != address + 1 ||
        !insn_is_reached(program->code, index))
        return otherwise;
    return code_return(map, address + 1) - 1;
}

bool code_inner_range(struct code_map *map, struct code_range *range)
{
    const struct copies *copies = map->copies;
    const struct code *code = copies->program->code;
    const struct span *span = code_span_at(map, range->start);
    if (!span || !span->function || range->end < range->start || range->end >= span->function->end)
        return false;
    const uint32_t first = insn_starting_at(code, range->start);
    const uint32_t end = insn_starting_at(code, range->end);
    if (first == NONE || end == NONE)
        return false;
    const uint64_t copy = copies->of_function[function_number(code, span->function)].address;
    *range = (struct code_range){copy + copies->offset_of[first], copy + copies->offset_of[end]};
    return true;
}

bool code_next_piece(struct code_map *map, struct code_range *rest, struct code_range *piece)
{
    const struct span *span = rest->start < rest->end ? code_span_at(map, rest->start) : NULL;
    if (!span)
        return false;
    uint64_t stop = MIN(rest->end, span->run_end);
    *piece = (struct code_range){translate(map, span, rest->start), code_end(map, stop)};
    rest->start = stop;
    return true;
}
