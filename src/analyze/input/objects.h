/* The globals of a file, from its symbols. Literals join them once the code is read, and they never
 * change after that. */
#ifndef ANALYZE_INPUT_OBJECTS_H
#define ANALYZE_INPUT_OBJECTS_H

#include "analyze/input/input.h"
#include "support/key_index.h"

/* How far from its object a biased address is looked for. */
#define BIAS_WINDOW 256

#define STRING_LITERAL_NAME "<string literal>"
#define CONSTANT_NAME "<unnamed constant>"

/* A global: one symbol, several that overlap, or a literal, which has none. */
struct object {
    uint64_t start, end;
    const char *name;
    uint32_t symbol, section;
    uint32_t file; /* For a static whose source is known; else 0. */
    bool is_static, is_literal;
    uint32_t align; /* What a literal's section asks for; else 0. */
};

/* A vector, sorted by address, with indexes into it. */
struct objects {
    struct object *at;
    size_t count, capacity;
    struct key_index starts, ends;
};

struct objects find_objects(const struct input *input);

/* Makes the indexes of a sorted vector. */
void objects_index(struct context *ctx, struct objects *objects);

/* NULL when none is there. */
const struct object *object_at(const struct objects *objects, uint64_t address);

/* NONE for NULL. */
static inline uint32_t object_number(const struct objects *objects, const struct object *object)
{
    return object ? (uint32_t)(object - objects->at) : NONE;
}

/* How many globals start, or end, below an address. */
static inline size_t objects_starting_below(const struct objects *objects, uint64_t address)
{
    return key_index_count_below(&objects->starts, address);
}

static inline size_t objects_ending_below(const struct objects *objects, uint64_t address)
{
    return key_index_count_below(&objects->ends, address);
}

/* The addresses at which to look for the global that `target` means. An `is_offset` target may lie
 * a little way from its global. */
static inline struct extent extent_around(uint64_t target, bool is_offset)
{
    return (struct extent){target - MIN(target, is_offset),
                           target + (is_offset ? BIAS_WINDOW : 0) + 1};
}

#endif
