/* Work that falls into independent shards, done on several threads. The result does not depend on
 * how many there are. */
#ifndef SUPPORT_PARALLEL_H
#define SUPPORT_PARALLEL_H

#include "support/bytes.h"
#include "support/file.h"

struct parallel_work {
    const char *stage; /* For the progress report. */
    size_t shard_count;
    /* Runs on any thread, and may allocate only from out->ctx, which later shards reuse. */
    void (*produce)(void *argument, size_t shard, struct buffer *out);
    /* Takes what each shard wrote, in order, on the calling thread, while later shards are
     * produced. May be NULL. */
    void (*collect)(void *argument, size_t shard, const struct buffer *out);
    void *argument;
    /* If given, it makes what one thread keeps from shard to shard, which `produce` then gets in
     * place of `argument`. It runs before any thread starts. No result may depend on which shards a
     * thread has seen. */
    void *(*prepare)(void *argument, struct context *ctx);
    const struct file *file; /* If given, the pages read of it are released now and then. */
};

/* How many threads the context's settings allow. */
size_t parallel_threads(struct context *ctx);

void parallel_run(struct context *ctx, const struct parallel_work *work);

struct task {
    task_fn *run;
    void *argument;
};

/* Runs two tasks that need nothing of each other, and returns the first failure. The first gets
 * `ctx` and the calling thread. The second may use only the context that it is given, which is a
 * child of `ctx` afterwards; it cannot warn. */
int parallel_pair(struct context *ctx, struct task first, struct task second);

/* Appends the elements that a shard wrote to a vector. */
#define COLLECT(ctx, vec, out)                                                   \
    ((out)->size ? (RESERVE(ctx, vec, (out)->size / sizeof *(vec)->at),          \
                    memcpy((vec)->at + (vec)->count, (out)->bytes, (out)->size), \
                    (void)((vec)->count += (out)->size / sizeof *(vec)->at))     \
                 : (void)0)

#endif
