/* What guards each global once the moves are planned: a redzone, bounds, or neither. */
#ifndef LAYOUT_PROTECTION_H
#define LAYOUT_PROTECTION_H

#include "analyze/bounds/provenance.h"
#include "layout/plan.h"
#include "layout/texts.h"
#include "layout/thread_locals.h"

enum global_state {
    GLOBAL_PROTECTED, /* A linear overflow is caught, however its address is used. */
    GLOBAL_GROUPED,   /* Not so, and it moved with its neighbours. */
    GLOBAL_PINNED,    /* Not so, and it stays in place. */
};

struct defence {
    uint64_t redzone;  /* The poisoned bytes that follow it. */
    bool is_addressed; /* Something other than a direct access may reach it. */
    bool escapes;      /* Its address goes where it cannot be followed. */
    bool has_bounds; /* Checks compare addresses that derive from a reference with its bounds... */
    bool has_pointer_bounds; /* ...and also those that derive from a pointer. */
    bool is_lent;            /* It is poisoned, as part of the redzone of the global before. */
    bool is_inferred;        /* Some of this rests on inference. */
    uint8_t state;           /* enum global_state */
};

struct protection_options {
    bool has_checks; /* The runtime has checks inline, which see no direct access. */
    bool infers;     /* Without --exact. */
    bool has_shadow; /* The runtime can poison single bytes. */
    bool has_strict_loads;
};

struct protection {
    struct defence *of; /* By object. */
    extent_vec vacated; /* What moved globals left, and no redzone takes in; by start. */
    text_vec texts;     /* By start. */
    thread_local_vec thread_locals; /* Those that have bounds. */
    bool has_pointer_bounds;
};

struct protection plan_protection(struct context *ctx, const struct plan *plan,
                                  const struct provenance *provenance,
                                  const struct protection_options *options);

/* Whether a global may have poison after it, and bounds. */
bool may_be_defended(const struct plan *plan, const struct object *object);
/* The one global that the linker's records give a reference, or NONE. */
uint32_t proven_owner(const struct program *program, const struct reference *reference);

#endif
