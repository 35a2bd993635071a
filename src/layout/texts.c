/* A literal is taken to run from an address that the program takes to the next such address that
 * follows a terminator, with any zeros and unreferenced text in between. That address could also
 * lie inside a literal with embedded zeros, so runtime/texts.c is sparing with what it reports. */
#include "layout/texts.h"

#include "records/sections.h"

enum {
    SHORTEST_TEXT = 2 /* A wide string looks like a row of shorter ones. */
};

static bool is_text(uint8_t byte)
{
    return (byte >= ' ' && byte <= '~') || byte == '\t' || byte == '\n' || byte == '\r';
}

/* Unnamed bytes that reach from one global, or from the section's start, to the next or its end. */
struct stretch {
    const uint8_t *bytes;
    uint64_t start, end;
};

static uint64_t text_length(const struct stretch *stretch, uint64_t at)
{
    uint64_t end = at;
    while (end < stretch->end && is_text(stretch->bytes[end - stretch->start]))
        end++;
    return end < stretch->end && !stretch->bytes[end - stretch->start] ? end - at : 0;
}

/* Where a literal ends at the latest, or 0 if it runs into what is no text. */
static uint64_t find_end(const struct stretch *stretch, const address_vec *taken, uint64_t at)
{
    for (uint64_t length; (length = text_length(stretch, at)) != 0;) {
        for (at += length; at < stretch->end && !stretch->bytes[at - stretch->start];)
            at++;
        if (at == stretch->end || (addresses_next(taken, at) == at && text_length(stretch, at)))
            return at;
    }
    return 0;
}

static struct stretch stretch_from(const struct program *program, const struct section *section,
                                   uint64_t at)
{
    const size_t next = objects_ending_below(program->objects, at + 1);
    uint64_t end = section->address + section->size;
    if (next < program->objects->count)
        end = MIN(end, MAX(at, program->objects->at[next].start));
    return (struct stretch){section->bytes + (at - section->address), at, end};
}

/* Without the statics' symbols, a table of names would look like a row of literals. */
static bool lists_statics(const struct program *program)
{
    EACH(const struct object, object, program->objects)
        if (object->file)
            return true;
    return false;
}

static bool may_hold_literals(const struct section *section)
{
    return section && section->bytes && !(section->flags & SHF_WRITE) &&
           section->address + section->size <= UINT32_MAX && section_holds_data(section) &&
           !section_keep_reason(section);
}

text_vec find_texts(struct context *ctx, const struct program *program)
{
    text_vec texts = {0};
    if (program->input->guesses_addresses || !lists_statics(program))
        return texts;
    struct context *scratch = context_child(ctx);
    address_vec taken = {0};
    EACH(const struct reference, reference, program->references)
        if (reference->kind != REFERENCE_ACCESS && reference->owner == NONE)
            PUSH(scratch, &taken, reference->target);
    addresses_sort(&taken);
    const struct section *section = NULL;
    bool is_wanted = false;
    uint64_t passed = 0;
    EACH(const uint64_t, start, &taken) {
        if (!section || *start - section->address >= section->size) {
            section = image_section_at(program->image, *start);
            is_wanted = may_hold_literals(section);
        }
        if (!is_wanted || *start < passed)
            continue;
        const struct stretch stretch = stretch_from(program, section, *start);
        const uint64_t length = text_length(&stretch, *start);
        const uint64_t end = length < SHORTEST_TEXT ? 0 : find_end(&stretch, &taken, *start);
        passed = MAX(end, *start + length);
        if (end)
            PUSH(ctx, &texts,
                 (struct runtime_text){(uint32_t)*start, (uint32_t)end, (uint32_t)stretch.end});
    }
    context_free(scratch);
    return texts;
}
