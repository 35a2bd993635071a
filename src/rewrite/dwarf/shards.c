/* Dividing the translation of one debug section among threads. */
#include "rewrite/dwarf/dwarf.h"

enum {
    LEAST_SHARE = 128 * 1024,
    MOST_SHARES = 24, /* Each one reads the headers of the units before its own. */
};

struct sharer {
    struct debug_job *job;
    struct debug_job model; /* The job as it was, since merging changes it. */
    const struct debug_sharing *sharing;
    uint64_t share_size;
    struct debug_job *shares;
};

static void translate_part(void *argument, size_t part, struct buffer *out)
{
    const struct sharer *sharer = argument;
    struct debug_job *share = &sharer->shares[part];
    *share = sharer->model;
    share->scratch = context_child(out->ctx);
    sharer->sharing->translate(share, part * sharer->share_size, (part + 1) * sharer->share_size);
}

static void merge_part(void *argument, size_t part, const struct buffer *out)
{
    (void)out;
    const struct sharer *sharer = argument;
    struct debug_job *share = &sharer->shares[part];
    debug_damaged(sharer->job, share->damage);
    debug_spend(sharer->job, sharer->model.budget - share->budget);
    if (!sharer->job->damage)
        sharer->sharing->merge(sharer->job, share);
    context_free(share->scratch);
}

void debug_share_out(struct debug_job *job, const struct debug_sharing *sharing)
{
    uint64_t size = job->in.sections[sharing->section].size;
    struct sharer sharer = {job, *job, sharing, MAX(LEAST_SHARE, size / MOST_SHARES + 1),
                            NEW(job->scratch, struct debug_job, MOST_SHARES)};
    parallel_run(job->scratch,
                 &(struct parallel_work){"translating debug information",
                                         (size + sharer.share_size - 1) / sharer.share_size,
                                         translate_part, merge_part, &sharer});
}
