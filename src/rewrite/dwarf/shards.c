/* Dividing the translation of one debug section among threads. */
#include "rewrite/dwarf/job.h"

enum {
    LEAST_SHARD = 128 * 1024,
    MOST_SHARDS = 24, /* Each one reads the headers of the units before its own. */
};

struct sharder {
    struct debug_job *job;
    struct debug_job model; /* The job as it was, since merging changes it. */
    const struct debug_sharding *sharding;
    uint64_t shard_size;
    struct debug_job *shards;
};

static void translate_shard(void *argument, size_t index, struct buffer *out)
{
    const struct sharder *sharder = argument;
    struct debug_job *shard = &sharder->shards[index];
    *shard = sharder->model;
    shard->scratch = context_child(out->ctx);
    sharder->sharding->translate(shard, index * sharder->shard_size,
                                 (index + 1) * sharder->shard_size);
}

static void merge_shard(void *argument, size_t index, const struct buffer *out)
{
    (void)out;
    const struct sharder *sharder = argument;
    struct debug_job *shard = &sharder->shards[index];
    debug_damaged(sharder->job, shard->damage);
    debug_spend(sharder->job, sharder->model.budget - shard->budget);
    if (!sharder->job->damage)
        sharder->sharding->merge(sharder->job, shard);
    context_free(shard->scratch);
}

void debug_translate_shards(struct debug_job *job, const struct debug_sharding *sharding)
{
    uint64_t size = job->in.sections[sharding->section].size;
    struct sharder sharder = {job, *job, sharding, MAX(LEAST_SHARD, size / MOST_SHARDS + 1),
                              NEW(job->scratch, struct debug_job, MOST_SHARDS)};
    parallel_run(job->scratch,
                 &(struct parallel_work){"translating debug information",
                                         (size + sharder.shard_size - 1) / sharder.shard_size,
                                         translate_shard, merge_shard, .argument = &sharder});
}
