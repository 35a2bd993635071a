/* Work that falls into independent parts, done on several threads. The result does not depend on
 * how many there are. */
#ifndef SUPPORT_PARALLEL_H
#define SUPPORT_PARALLEL_H

#include "support/bytes.h"

struct parallel_work {
    const char *stage; /* For the progress report. */
    size_t part_count;
    /* Runs on any thread, and may allocate only from out->ctx, which later parts reuse. */
    void (*produce)(void *argument, size_t part, struct buffer *out);
    /* Takes what each part wrote, in order, on the calling thread, while later parts are produced.
     * May be NULL. */
    void (*collect)(void *argument, size_t part, const struct buffer *out);
    void *argument;
};

void parallel_run(struct context *ctx, const struct parallel_work *work);

struct task {
    task_fn *run;
    void *argument;
};

/* Runs two tasks that need nothing of each other, and returns the first failure. The first gets
 * `ctx` and the calling thread. The second may use only the context that it is given, which is a
 * child of `ctx` afterwards; it cannot warn. */
int parallel_pair(struct context *ctx, struct task first, struct task second);

/* Appends the elements that a part wrote to a vector. */
#define COLLECT(ctx, vec, out)                                                   \
    ((out)->size ? (RESERVE(ctx, vec, (out)->size / sizeof *(vec)->at),          \
                    memcpy((vec)->at + (vec)->count, (out)->bytes, (out)->size), \
                    (void)((vec)->count += (out)->size / sizeof *(vec)->at))     \
                 : (void)0)

#endif
