/* What limits the movement of each global. A pinned one stays in place, and a joined one keeps its
 * distance to the next. */
#ifndef ANALYZE_OWNERS_CONSTRAINTS_H
#define ANALYZE_OWNERS_CONSTRAINTS_H

#include "analyze/input/objects.h"
#include "analyze/reason/reason.h"

struct constraints {
    const struct objects *objects;
    struct doubt *pinned, *joined; /* By object: why. */
};

struct constraints constraints_new(struct context *ctx, const struct objects *objects);

void pin_object(struct constraints *constraints, const struct object *object, enum reason reason,
                uint64_t site);
/* Pins each global that overlaps [start, end). */
void pin_range(struct constraints *constraints, uint64_t start, uint64_t end, enum reason reason,
               uint64_t site);
/* Pins whatever a reference that cannot be patched could mean; see extent_around(). */
void pin_around(struct constraints *constraints, uint64_t target, bool is_offset,
                enum reason reason, uint64_t site);
/* Pins a global whose section is kept. `why` is shown in place of any other reason. */
void pin_in_kept_section(struct constraints *constraints, const struct object *object,
                         const char *why);

/* The globals that must all move by one distance, or else all stay. */
struct constraint_set {
    uint32_t first, last; /* NONE while it has no object. */
    bool has_fixed_member;
};
#define EMPTY_CONSTRAINT_SET ((struct constraint_set){NONE, NONE, false})

/* NONE stands for something that does not move. */
void constraint_set_add(struct constraint_set *set, uint32_t object);
/* Joins the objects for one reason, or pins them for the other. */
void constraint_set_settle(struct constraints *constraints, struct constraint_set set,
                           enum reason joined, enum reason pinned, uint64_t site);

#endif
