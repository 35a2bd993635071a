/* Which globals move, and where each comes to lie among the redzones. */
#ifndef LAYOUT_PLAN_H
#define LAYOUT_PLAN_H

#include "analyze/program.h"

/* Moved globals keep the permissions that they had while the program ran. */
enum area_kind {
    AREA_RODATA,
    AREA_RELRO, /* Written by the loader, then read-only. */
    AREA_DATA,
    AREA_BSS,
    AREA_COUNT,
};

/* Whether each group lies against an inaccessible page, and on which side of it that is. */
enum guards {
    GUARDS_NONE,
    GUARDS_AFTER,
    GUARDS_BEFORE,
};

struct area {
    uint64_t size, align;
    bool is_executable;
    uint64_t address; /* These two are set by whoever gives the area its place. */
    uint32_t section;
};

/* Neighbours that move as one; most groups have one member. */
struct group {
    uint32_t first, last; /* Objects. */
    enum area_kind area;
    uint64_t offset;  /* Of the first object, in the area. */
    uint64_t front;   /* Poisoned bytes before it that are not the previous group's redzone. */
    uint64_t redzone; /* Poisoned bytes after the last object. */
};

struct plan_options {
    uint64_t redzone;                 /* The least; 0 for ASan's sizes. */
    const char *const *keep_sections; /* Globs; NULL-terminated, or NULL. */
    uint64_t room;                    /* How much memory the areas may take together. */
    enum guards guards;
};

struct plan {
    const struct program *program;
    VEC(struct group) groups; /* By old address. */
    struct doubt *pinned;     /* By object: the analysis's pins, and the planner's own. */
    uint32_t *group_of;       /* By object; NONE for a pinned one. */
    struct area areas[AREA_COUNT];
    enum guards guards;
};

void plan_layout(const struct program *program, const struct plan_options *options,
                 struct plan *plan);

/* Why the options keep a section of ordinary globals, or NULL. */
const char *plan_keep_reason(const struct plan_options *options, const struct section *section);

enum area_kind area_of(const struct image *image, const struct object *object);

/* Whether an object moves, and has redzones of its own. */
bool plan_moves_alone(const struct plan *plan, uint32_t object);
/* Whether it moves in one group with the object after it. */
bool plan_joins_next(const struct plan *plan, uint32_t object);

/* Once the areas have addresses: how far an object moves, which is 0 for a pinned one or NONE. */
uint64_t plan_shift(const struct plan *plan, uint32_t object);
/* The group whose old extent holds an address, or NULL. */
const struct group *plan_group_at(const struct plan *plan, uint64_t address);
/* Where the byte that was at an address now is. */
uint64_t plan_new_address(const struct plan *plan, uint64_t address);

/* Whether an area has bytes in the file. Guarded ones are filled when the file is loaded, but musl
 * runs no code of a library before it copies the library's exported data. */
static inline bool area_is_stored(const struct plan *plan, enum area_kind kind)
{
    const struct input *input = plan->program->input;
    return kind != AREA_BSS && (!plan->guards || (input->libc == LIBC_MUSL && input->is_library));
}

/* Why an object stays in place. The doubt is empty for one that moves. */
static inline const struct doubt *why_pinned(const struct plan *plan, const struct object *object)
{
    return &plan->pinned[object_number(plan->program->objects, object)];
}

static inline void plan_pin(struct plan *plan, const struct object *object, enum reason reason,
                            uint64_t site)
{
    doubt_raise(&plan->pinned[object_number(plan->program->objects, object)], reason, site);
}

static inline uint64_t group_start(const struct plan *plan, const struct group *group)
{
    return plan->program->objects->at[group->first].start;
}

static inline uint64_t group_end(const struct plan *plan, const struct group *group)
{
    return plan->program->objects->at[group->last].end;
}

#endif
