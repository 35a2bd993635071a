/* The thread-local globals of an executable, which lie at fixed distances from the thread pointer.
 */
#ifndef LAYOUT_THREAD_LOCALS_H
#define LAYOUT_THREAD_LOCALS_H

#include "analyze/program.h"

struct thread_local
{
    uint64_t start; /* From the thread pointer, and so below zero. */
    uint64_t size;
    const char *name; /* Its symbol's. */
    bool is_ignored;
};
typedef VEC(struct thread_local) thread_local_vec;

/* By start, and without the ignored ones. Symbols that overlap make one global. */
thread_local_vec find_thread_locals(struct context *ctx, const struct program *program);

#endif
