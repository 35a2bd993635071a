#include "analyze/users.h"

#include "analyze/passes.h"
#include "records/sections.h"

enum {
    LARGEST_ELEMENT = 64
};

static int by_target(const void *left, const void *right)
{
    const struct unnamed_use *a = left, *b = right;
    int order = ORDER(a->target, b->target);
    return order ? order : ORDER(a->end, b->end);
}

static uint64_t first_pair(const struct program *program, const struct object *object)
{
    return (uint64_t)(object - program->objects.at) << 32;
}

static uint64_t pair_of(const struct program *program, const struct reference *reference,
                        const struct object *object)
{
    uint64_t user =
        reference->insn != NONE
            ? function_of(program, reference->insn)->family
            : program->functions.count + objects_starting_below(program, reference->site + 1);
    return first_pair(program, object) + user;
}

static void drop_repeats(struct users *users)
{
    size_t kept = 0;
    EACH(const struct unnamed_use, use, &users->unnamed)
        if (!kept || by_target(use, &users->unnamed.at[kept - 1]))
            users->unnamed.at[kept++] = *use;
        else
            users->unnamed.at[kept - 1].is_repeated = true;
    users->unnamed.count = kept;
}

/* Data that starts somewhere from `low` to `start` is an orphan unless a use lies there or in its
 * first element. */
static void consider_orphan(struct context *ctx, struct users *users, uint64_t low, uint64_t start)
{
    if (COUNT_BELOW(&users->unnamed, target, low) ==
        COUNT_BELOW(&users->unnamed, target, start + LARGEST_ELEMENT))
        PUSH(ctx, &users->orphans, start);
}

static bool is_ordinary_data(const struct section *section)
{
    return section && section_holds_data(section) && !section_keep_reason(section);
}

/* Hand-written assembly often gives a table no size, or no symbol. */
static void find_orphans(struct context *ctx, struct users *users)
{
    const struct program *program = users->program;
    EACH(const struct object, object, &program->objects) {
        const struct section *section = &program->image->sections.at[object->section];
        uint64_t at = object->end, end = section->address + section->size;
        end = object == LAST(&program->objects) ? end : MIN(end, object[1].start);
        while (section->bytes && at < end && !section->bytes[at - section->address])
            at++;
        if (section->bytes && at < end && is_ordinary_data(section))
            consider_orphan(ctx, users, object->end, at);
    }
    EACH(const struct symbol, symbol, &program->image->symbols)
        if (symbol_in_section(symbol) && !symbol->size && symbol->type <= STT_OBJECT &&
            !strchr("$.", symbol->name[0]) && !is_standard_marker(symbol->name) &&
            !object_at(program, symbol->value) &&
            is_ordinary_data(image_section_at(program->image, symbol->value)))
            consider_orphan(ctx, users, symbol->value, symbol->value);
    addresses_sort(&users->orphans);
}

struct users users_find(struct context *ctx, const struct program *program)
{
    struct users users = {.program = program};
    EACH(const struct reference, reference, &program->references) {
        uint64_t target = reference->target;
        const struct object *object = object_at(program, target);
        bool is_access = reference->kind == REFERENCE_ACCESS;
        uint64_t end = is_access ? target + program->insns.at[reference->insn].size : UINT64_MAX;
        if (object && (is_access || target == object->start))
            PUSH(ctx, &users.pairs, pair_of(program, reference, object));
        else if (!object && !function_at(program, target))
            PUSH(ctx, &users.unnamed, (struct unnamed_use){target, end, false});
    }
    addresses_sort(&users.pairs);
    SORT(&users.unnamed, by_target);
    drop_repeats(&users);
    find_orphans(ctx, &users);
    return users;
}

static size_t pairs_below(const struct users *users, uint64_t pair)
{
    return vec_count_below(users->pairs.at, users->pairs.count, sizeof pair, pair);
}

size_t user_count(const struct users *users, const struct object *object)
{
    return pairs_below(users, first_pair(users->program, object + 1)) -
           pairs_below(users, first_pair(users->program, object));
}

bool is_user(const struct users *users, const struct reference *reference,
             const struct object *object)
{
    uint64_t pair = pair_of(users->program, reference, object);
    return addresses_next(&users->pairs, pair) == pair;
}

bool has_one_use(const struct users *users, uint64_t address)
{
    size_t first = COUNT_BELOW(&users->unnamed, target, address);
    return COUNT_BELOW(&users->unnamed, target, address + 1) == first + 1 &&
           !users->unnamed.at[first].is_repeated;
}

/* Padding is zero, and so is a pointer's slot in the file. */
static bool has_content(const struct program *program, uint64_t start, uint64_t end)
{
    const uint8_t *bytes = image_bytes_at(program->image, start, end - start);
    for (uint64_t i = 0; bytes && i < end - start; i++)
        if (bytes[i])
            return true;
    return COUNT_BELOW(&program->references, site, start) !=
           COUNT_BELOW(&program->references, site, end);
}

bool starts_unnamed_table(const struct users *users, uint64_t address, uint64_t step)
{
    const struct program *program = users->program;
    const struct unnamed_use *uses = users->unnamed.at;
    step = MIN(step, LARGEST_ELEMENT);
    size_t next = objects_ending_below(program, address + 1);
    uint64_t gap_start = next ? program->objects.at[next - 1].end : 0;
    uint64_t end = address + 2 * step;
    if (next < program->objects.count)
        end = MIN(end, program->objects.at[next].start);
    /* Other addresses within one element are of its other fields. */
    size_t earlier = COUNT_BELOW(&users->unnamed, target, address + 1 - MIN(address, step));
    size_t later = COUNT_BELOW(&users->unnamed, target, address + step);
    if (earlier && uses[earlier - 1].target >= gap_start && uses[earlier - 1].end > address)
        return false;
    for (size_t i = earlier; i < later; i++)
        if (uses[i].end != UINT64_MAX)
            return false;
    if (later < users->unnamed.count)
        end = MIN(end, uses[later].target);
    return end > address + step && has_content(program, address, end);
}
