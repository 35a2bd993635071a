/* Shards take their buffers from a small ring, so a thread may run only so far ahead of the shard
 * that is next to be collected. */
#include "support/parallel.h"

#include <pthread.h>
#include <sched.h>

enum {
    PARTS_PER_THREAD = 12,    /* One huge function may take as long as many shards. */
    DEFAULT_THREAD_LIMIT = 8, /* The serial stages leave more than this nothing to gain. */
    SHARDS_IN_MEMORY = 128,
    STACK_SIZE = 1 << 20,
};

struct slot {
    const struct parallel_work *work;
    void *argument; /* Of the thread that produces it. */
    size_t shard;
    struct buffer out;
    bool is_done;
};

struct crew {
    const struct parallel_work *work;
    struct slot *slots;
    size_t slot_count;
    pthread_mutex_t lock; /* Guards the rest, and each slot's `is_done`. */
    pthread_cond_t change;
    size_t taken, collected;
    int status; /* Not 0 once memory has run out. */
};

struct member {
    struct crew *crew;
    void *argument;
    pthread_t thread;
};

static int produce(struct context *own, void *argument)
{
    (void)own;
    struct slot *slot = argument;
    slot->out.size = 0;
    slot->work->produce(slot->argument, slot->shard, &slot->out);
    return 0;
}

static int collect(struct context *ctx, void *argument)
{
    const struct slot *slot = argument;
    context_progress(ctx, slot->work->stage, slot->shard, slot->work->shard_count);
    if (slot->work->file && slot->shard % SHARDS_IN_MEMORY == SHARDS_IN_MEMORY - 1)
        file_release(slot->work->file);
    if (slot->work->collect)
        slot->work->collect(slot->work->argument, slot->shard, &slot->out);
    return 0;
}

/* The lock is held around this and the next, but not while they work. */
static void run_step(struct crew *crew, struct context *ctx, task_fn *step, struct slot *slot)
{
    pthread_mutex_unlock(&crew->lock);
    int status = context_run(ctx, step, slot);
    pthread_mutex_lock(&crew->lock);
    crew->status = status ? status : crew->status;
    pthread_cond_broadcast(&crew->change);
}

static void produce_or_wait(const struct member *member)
{
    struct crew *crew = member->crew;
    if (crew->taken == MIN(crew->work->shard_count, crew->collected + crew->slot_count)) {
        pthread_cond_wait(&crew->change, &crew->lock);
        return;
    }
    struct slot *slot = &crew->slots[crew->taken % crew->slot_count];
    slot->argument = member->argument;
    slot->shard = crew->taken++;
    run_step(crew, slot->out.ctx, produce, slot);
    slot->is_done = true;
}

static void *help(void *argument)
{
    const struct member *member = argument;
    struct crew *crew = member->crew;
    pthread_mutex_lock(&crew->lock);
    while (!crew->status && crew->taken < crew->work->shard_count)
        produce_or_wait(member);
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static void lead(struct context *ctx, const struct member *member)
{
    struct crew *crew = member->crew;
    pthread_mutex_lock(&crew->lock);
    while (!crew->status && crew->collected < crew->work->shard_count) {
        struct slot *next = &crew->slots[crew->collected % crew->slot_count];
        if (!next->is_done) {
            produce_or_wait(member);
            continue;
        }
        run_step(crew, ctx, collect, next);
        next->is_done = false;
        crew->collected++;
    }
    pthread_mutex_unlock(&crew->lock);
}

/* A thread that cannot be started leaves its share to the others. */
static bool start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    bool has_started = !pthread_create(thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    return has_started;
}

size_t parallel_threads(struct context *ctx)
{
    cpu_set_t processors;
    if (context_settings(ctx)->threads)
        return context_settings(ctx)->threads;
    if (sched_getaffinity(0, sizeof processors, &processors))
        return DEFAULT_THREAD_LIMIT; /* More processors than a set holds. */
    return (size_t)MIN(CPU_COUNT(&processors), DEFAULT_THREAD_LIMIT);
}

void parallel_run(struct context *ctx, const struct parallel_work *work)
{
    struct context *scratch = context_child(ctx);
    size_t threads = MIN(parallel_threads(ctx), work->shard_count), started = 0;
    struct member *members = NEW(scratch, struct member, threads + 1);
    struct crew crew = {work, .slot_count = threads * PARTS_PER_THREAD,
                        .lock = PTHREAD_MUTEX_INITIALIZER, .change = PTHREAD_COND_INITIALIZER};
    crew.slots = NEW(scratch, struct slot, crew.slot_count);
    for (size_t i = 0; i < crew.slot_count; i++)
        crew.slots[i] = (struct slot){work, .out.ctx = context_for_thread(scratch)};
    for (size_t i = 0; i < MAX(threads, 1); i++)
        members[i] = (struct member){&crew, .argument = work->prepare
                                                            ? work->prepare(work->argument, scratch)
                                                            : work->argument};

    while (started + 1 < threads &&
           start_thread(&members[started + 1].thread, help, &members[started + 1]))
        started++;
    lead(ctx, members);
    for (; started; started--)
        pthread_join(members[started].thread, NULL);
    if (crew.status)
        context_out_of_memory(ctx);
    context_free(scratch);
}

struct errand {
    struct context *ctx;
    struct task task;
    int status;
};

static void *run_errand(void *argument)
{
    struct errand *errand = argument;
    errand->status = context_run(errand->ctx, errand->task.run, errand->task.argument);
    return NULL;
}

int parallel_pair(struct context *ctx, struct task first, struct task second)
{
    struct errand errand = {context_for_thread(ctx), second, 0};
    pthread_t helper;
    bool has_helper = parallel_threads(ctx) > 1 && start_thread(&helper, run_errand, &errand);
    int status = context_run(ctx, first.run, first.argument);
    if (has_helper)
        pthread_join(helper, NULL);
    else if (!status)
        run_errand(&errand);
    if (!status && errand.status)
        status = fail(ctx, errand.status, "%s", context_error(errand.ctx));
    context_adopt(errand.ctx);
    return status;
}
