#include "analyze/input/objects.h"
#include "records/sections.h"
#include "support/text.h"

/* With --emit-relocs, GNU ld keeps clang's private labels, which name literals and have sizes. */
static bool names_object(const struct image *image, const struct symbol *symbol)
{
    if ((symbol->type != STT_OBJECT && symbol->type != STT_COMMON && symbol->type != STT_NOTYPE) ||
        !symbol->size || !symbol_in_section(symbol) || text_starts(symbol->name, ".L"))
        return false;
    const struct section *section = &image->sections.at[symbol->section];
    return image_section_at(image, symbol->value) == section && section_holds_data(section) &&
           range_fits(symbol->value - section->address, symbol->size, section->size);
}

/* Of overlapping symbols, the first after sorting gives the object its name. */
static int by_extent(const void *left, const void *right, void *argument)
{
    const struct object *a = left, *b = right;
    const struct symbol *symbols = argument;
    int order = ORDER(a->start, b->start);
    order = order ? order : ORDER(b->end, a->end);
    order = order ? order : ORDER(strspn(a->name, "_."), strspn(b->name, "_."));
    order =
        order ? order
              : ORDER(symbols[b->symbol].bind == STB_GLOBAL, symbols[a->symbol].bind == STB_GLOBAL);
    return order ? order : ORDER(a->symbol, b->symbol);
}

struct objects find_objects(const struct input *input)
{
    struct objects found = {0};
    const struct image *image = input->image;
    for (uint32_t i = 1; i < image->symbols.count; i++) {
        const struct symbol *symbol = &image->symbols.at[i];
        if (!names_object(image, symbol))
            continue;
        /* gold, lld and mold list a hidden global as a local, with its visibility. */
        bool is_static =
            symbol->bind == STB_LOCAL && GELF_ST_VISIBILITY(symbol->other) == STV_DEFAULT;
        PUSH(input->ctx, &found,
             (struct object){.start = symbol->value,
                             .end = symbol->value + symbol->size,
                             .name = symbol->name,
                             .symbol = i,
                             .section = symbol->section,
                             .file = is_static ? symbol->file : 0,
                             .is_static = is_static});
    }
    if (!found.count)
        return found;
    struct object *objects = found.at, *last = objects;
    qsort_r(objects, found.count, sizeof *objects, by_extent, image->symbols.at);
    for (struct object *next = objects + 1; next < objects + found.count; next++) {
        if (next->start >= last->end) {
            *++last = *next;
            continue;
        }
        last->end = MAX(last->end, next->end);
        last->file = last->file == next->file ? last->file : 0;
        last->is_static |= next->is_static; /* A section symbol may stand for either name. */
    }
    found.count = (size_t)(last + 1 - objects);
    objects_index(input->ctx, &found);
    return found;
}

void objects_index(struct context *ctx, struct objects *objects)
{
    objects->starts = KEY_INDEX(ctx, objects, start);
    objects->ends = KEY_INDEX(ctx, objects, end);
}

const struct object *object_at(const struct objects *objects, uint64_t address)
{
    size_t after = objects_starting_below(objects, address + 1);
    const struct object *object = after ? &objects->at[after - 1] : NULL;
    return object && address < object->end ? object : NULL;
}
