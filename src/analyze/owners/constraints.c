#include "analyze/owners/constraints.h"

struct constraints constraints_new(struct context *ctx, const struct objects *objects)
{
    return (struct constraints){objects, NEW(ctx, struct doubt, objects->count),
                                NEW(ctx, struct doubt, objects->count)};
}

void pin_object(struct constraints *constraints, const struct object *object, enum reason reason,
                uint64_t site)
{
    doubt_raise(&constraints->pinned[object_number(constraints->objects, object)], reason, site);
}

void pin_range(struct constraints *constraints, uint64_t start, uint64_t end, enum reason reason,
               uint64_t site)
{
    const struct objects *objects = constraints->objects;
    for (size_t i = objects_ending_below(objects, start + 1);
         i < objects->count && objects->at[i].start < end; i++)
        doubt_raise(&constraints->pinned[i], reason, site);
}

void pin_around(struct constraints *constraints, uint64_t target, bool is_offset,
                enum reason reason, uint64_t site)
{
    struct extent around = extent_around(target, is_offset);
    pin_range(constraints, around.start, around.end, reason, site);
}

void pin_in_kept_section(struct constraints *constraints, const struct object *object,
                         const char *why)
{
    doubt_raise_first(&constraints->pinned[object_number(constraints->objects, object)],
                      REASON_KEPT_SECTION, why);
}

void constraint_set_add(struct constraint_set *set, uint32_t object)
{
    set->has_fixed_member |= object == NONE;
    if (object == NONE)
        return;
    set->last = set->first == NONE ? object : MAX(set->last, object);
    set->first = MIN(set->first, object);
}

void constraint_set_settle(struct constraints *constraints, struct constraint_set set,
                           enum reason joined, enum reason pinned, uint64_t site)
{
    const struct object *objects = constraints->objects->at;
    if (set.first == NONE)
        return;
    bool stays = set.has_fixed_member || objects[set.first].section != objects[set.last].section;
    for (uint32_t i = set.first; i <= set.last; i++) {
        if (stays)
            doubt_raise(&constraints->pinned[i], pinned, site);
        else if (i < set.last)
            doubt_raise(&constraints->joined[i], joined, site);
    }
}
