/* Linkers store equal literals once, and one that ends another as its tail. Those that share bytes
 * become one object, so pointers that were equal stay so, and all of them end at its redzone. */
#include "analyze/refs/literals.h"

#include "records/sections.h"

struct finder {
    const struct code *code;
    const reference_vec *references;
    address_vec addressed; /* Where the scopes of references that may leave them start; sorted. */
    address_vec inner;     /* The same for references of any kind that aim elsewhere; sorted. */
    address_vec in_got;    /* What the GOT of a position-dependent file holds; sorted. */
};

static void survey(struct context *ctx, struct finder *finder)
{
    EACH(const struct reference, reference, finder->references) {
        if (reference->scope.kind != SCOPE_INPUT_SECTION)
            continue;
        if (reference->kind != REFERENCE_ACCESS ||
            !range_fits(reference->target - reference->scope.start,
                        SHAPE(finder->code, reference->insn)->size,
                        reference->scope.end - reference->scope.start))
            PUSH(ctx, &finder->addressed, reference->scope.start);
        if (reference->target != reference->scope.start)
            PUSH(ctx, &finder->inner, reference->scope.start);
    }
    const struct section *got = image_section_named(finder->code->image, ".got");
    for (uint64_t at = 0; got && got->bytes && at + sizeof at <= got->size; at += sizeof at)
        PUSH(ctx, &finder->in_got, load_le(got->bytes + at, sizeof at));
    addresses_sort(&finder->addressed);
    addresses_sort(&finder->inner);
    addresses_sort(&finder->in_got);
}

static bool holds_table(const struct finder *finder, const struct constant *constant)
{
    const struct code *code = finder->code;
    const size_t table = COUNT_BELOW(&code->tables, address, constant->start);
    if (table < code->tables.count && code->tables.at[table].address < constant->end)
        return true;
    for (size_t i = COUNT_BELOW(finder->references, site, constant->start);
         i < finder->references->count && finder->references->at[i].site < constant->end; i++)
        if (label_at(code, finder->references->at[i].target))
            return true;
    return false;
}

/* One that only direct accesses inside it reach needs no redzone. The slots of the GOT that are
 * references were chosen before any literal was known. */
static bool is_wanted(const struct finder *finder, const struct constant *constant)
{
    const struct code *code = finder->code;
    const struct section *section = image_section_at(code->image, constant->start);
    const size_t next = objects_ending_below(code->objects, constant->start + 1);
    return section && section->bytes && section_holds_data(section) &&
           !section_keep_reason(section) && constant->align <= code->arch->page_size &&
           constant->end <= section->address + section->size &&
           (next == code->objects->count || code->objects->at[next].start >= constant->end) &&
           addresses_next(&finder->addressed, constant->start) < constant->end &&
           addresses_next(&finder->in_got, constant->start) >= constant->end &&
           !holds_table(finder, constant);
}

/* Text in units of one, two or four bytes, with a terminator. */
static bool looks_like_string(const uint8_t *bytes, uint64_t size)
{
    bool has_letter = false;
    for (uint64_t i = 0; i < size; i++) {
        if (bytes[i] && bytes[i] < ' ' && !strchr("\t\n\r\033", bytes[i]))
            return false;
        has_letter |= bytes[i] >= ' ' && bytes[i] <= '~';
    }
    return has_letter && !bytes[size - 1];
}

static struct object object_of(const struct image *image, const struct constant *constant)
{
    const uint64_t size = constant->end - constant->start;
    const bool is_string = constant->is_string ||
                           looks_like_string(image_bytes_at(image, constant->start, size), size);
    return (struct object){
        .start = constant->start,
        .end = constant->end,
        .name = is_string ? STRING_LITERAL_NAME : CONSTANT_NAME,
        .section = image_section_index(image, image_section_at(image, constant->start)),
        .is_static = true,
        .is_literal = true,
        .align = (uint32_t)MAX(constant->align, 1),
    };
}

/* A section with no symbols is one constant if every reference to it aims at its start. */
static constant_vec unite(struct context *ctx, const struct finder *finder)
{
    constant_vec united = {0};
    EACH(const struct constant, next, &finder->code->input->link->constants) {
        if (next->may_be_several && addresses_next(&finder->inner, next->start) == next->start)
            continue;
        struct constant *last = united.count ? LAST(&united) : NULL;
        if (!last || next->start >= last->end) {
            PUSH(ctx, &united, *next);
            continue;
        }
        last->end = MAX(last->end, next->end);
        last->align = MAX(last->align, next->align);
        last->is_string |= next->is_string;
    }
    return united;
}

static int by_start(const void *left, const void *right)
{
    return ORDER(((const struct object *)left)->start, ((const struct object *)right)->start);
}

struct objects objects_with_literals(const struct code *code, const reference_vec *references)
{
    const struct input *input = code->input;
    if (!input->wants_literals || !input->link || !input->link->constants.count)
        return *code->objects;
    struct context *scratch = context_child(code->ctx);
    struct finder finder = {code, .references = references};
    survey(scratch, &finder);
    const constant_vec constants = unite(scratch, &finder);
    struct objects all = {0};
    EACH(const struct object, object, code->objects)
        PUSH(code->ctx, &all, *object);
    EACH(const struct constant, constant, &constants)
        if (is_wanted(&finder, constant))
            PUSH(code->ctx, &all, object_of(code->image, constant));
    context_free(scratch);
    if (all.count == code->objects->count)
        return *code->objects;
    SORT(&all, by_start);
    objects_index(code->ctx, &all);
    return all;
}
