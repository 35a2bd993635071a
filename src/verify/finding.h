/* One violation that verification found in a file. */
#ifndef VERIFY_FINDING_H
#define VERIFY_FINDING_H

#include "support/vec.h"

struct finding {
    const char *code;    /* A stable name for scripts, such as "kept-section-changed". */
    const char *section; /* NULL when it concerns no one section. */
    const char *message; /* What is wrong. */
    const char *cause;   /* The likely cause, or NULL. */
    const char *remedy;  /* What to do about it, or NULL. */
    bool in_record;      /* Whether the next three are set. */
    uint64_t record, expected_offset, actual_offset;
};
typedef VEC(struct finding) finding_vec;

/* For a rewritten file. Keeps the first finding of each code and section, as one fault tends to
 * show many times. */
void finding_add(struct context *ctx, finding_vec *findings, const char *code, const char *section,
                 const char *message);

#endif
