/* The globals of a file, from its symbols. */
#include "analyze/passes.h"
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

/* Vtables, VTTs, construction vtables, type records and names, and guard variables. Pointers to a
 * vtable aim inside it or at its very end, and programs do not index any of them. */
static bool is_compiler_made(const char *name)
{
    return (text_starts(name, "_ZT") && name[3] && strchr("VTCIS", name[3])) ||
           text_starts(name, "_ZGV");
}

/* clang puts a constant string whose address does not matter among the literals, where the linker
 * may store it as the tail of a longer one. No text has a byte of 0xff, but jump tables end so. */
static bool may_be_tail(const struct program *program, const struct object *object, unsigned width)
{
    const struct section *section = &program->image->sections.at[object->section];
    uint64_t size = object->end - object->start, offset = object->start - section->address;
    if (!section->bytes || section->flags & SHF_WRITE || (size | object->start) % width ||
        offset < width || object_at(program, object->start - 1))
        return false;
    const uint8_t *text = section->bytes + offset - width;
    uint64_t length = 0;
    while (length <= size && load_le(text + length, width))
        length += width;
    return length == size && text[width - 1] != 0xff;
}

static void pin_by_kind(const struct program *program, struct object *object)
{
    const char *kept = section_keep_reason(&program->image->sections.at[object->section]);
    if (kept)
        doubt_raise_first(&object->pinned, REASON_KEPT_SECTION, kept);
    else if (is_compiler_made(object->name))
        doubt_raise(&object->pinned, REASON_COMPILER_MADE, 0);
    for (unsigned width = 1; width <= 4; width *= 2)
        if (may_be_tail(program, object, width))
            doubt_raise(&object->pinned, REASON_STRING_TAIL, 0);
}

void find_objects(struct program *program)
{
    const struct image *image = program->image;
    for (uint32_t i = 1; i < image->symbols.count; i++) {
        const struct symbol *symbol = &image->symbols.at[i];
        if (!names_object(image, symbol))
            continue;
        /* gold, lld and mold list a hidden global as a local, with its visibility. */
        bool is_static =
            symbol->bind == STB_LOCAL && GELF_ST_VISIBILITY(symbol->other) == STV_DEFAULT;
        PUSH(program->ctx, &program->objects,
             (struct object){.start = symbol->value,
                             .end = symbol->value + symbol->size,
                             .name = symbol->name,
                             .symbol = i,
                             .section = symbol->section,
                             .file = is_static ? symbol->file : 0,
                             .is_static = is_static});
    }
    if (!program->objects.count)
        return;
    struct object *objects = program->objects.at, *last = objects;
    qsort_r(objects, program->objects.count, sizeof *objects, by_extent, image->symbols.at);
    for (struct object *next = objects + 1; next < objects + program->objects.count; next++) {
        if (next->start >= last->end) {
            *++last = *next;
            continue;
        }
        last->end = MAX(last->end, next->end);
        last->file = last->file == next->file ? last->file : 0;
        last->is_static |= next->is_static; /* A section symbol may stand for either name. */
    }
    program->objects.count = (size_t)(last + 1 - objects);
    program->object_starts = KEY_INDEX(program->ctx, &program->objects, start);
    program->object_ends = KEY_INDEX(program->ctx, &program->objects, end);
    EACH(struct object, object, &program->objects)
        pin_by_kind(program, object);
}

void pin_range(struct program *program, uint64_t start, uint64_t end, enum reason reason,
               uint64_t site)
{
    for (size_t i = objects_ending_below(program, start + 1);
         i < program->objects.count && program->objects.at[i].start < end; i++)
        doubt_raise(&program->objects.at[i].pinned, reason, site);
}

void pin_around(struct program *program, uint64_t target, bool is_offset, enum reason reason,
                uint64_t site)
{
    uint64_t low = target - MIN(target, is_offset), high = target + (is_offset ? BIAS_WINDOW : 0);
    pin_range(program, low, high + 1, reason, site);
}
