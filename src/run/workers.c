#include "run/workers.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rewrite/describe.h"
#include "run/cache.h"
#include "support/parallel.h"
#include "support/text.h"

enum {
    PROGRESS_MS = 100,
};

struct work {
    const struct run_file *file;
    struct verdict verdict;
};

struct worker {
    struct run_file *file;
    pid_t process;
};

static void refuse(struct context *ctx, const struct run_file *file, int status,
                   struct verdict *verdict)
{
    struct run_file refused = {.path = file->path};
    leave_unchecked(ctx, &refused, context_error(ctx));
    verdict->status = status;
    snprintf(verdict->why, sizeof verdict->why, "%s", refused.result.why);
}

static int rewrite_file(struct context *ctx, const struct run_file *file, struct verdict *verdict)
{
    struct rewrite *rewrite = NEW(ctx, struct rewrite, 1);
    *rewrite = (struct rewrite){.ctx = ctx, .options = file->options, .input = file->path};
    int status = rewrite_prepare(rewrite);
    if (!rewrite->file.image || !file_is_unchanged(file, &rewrite->file))
        return fail(ctx, ERR_IO, "it changed while it was being read");
    TRY(status);
    TRY(rewrite_emit(rewrite, file->result.copy));
    verdict->totals = rewrite_summarize(rewrite)->totals;
    snprintf(verdict->name, sizeof verdict->name, "%s", basename(file->result.copy));
    return 0;
}

static int fill_entry(struct context *ctx, void *argument)
{
    struct work *work = argument;
    const struct run_file *file = work->file;
    struct verdict *verdict = &work->verdict;
    TRY(cache_lock_entry(ctx, file->entry));
    /* Another run may have done the work meanwhile, or done it for another name. */
    if (cache_read_verdict(ctx, file->entry, verdict)) {
        const char *first = context_format(ctx, "%s/%s", file->entry, verdict->name);
        if (verdict->status || cache_hold_copy(ctx, file->result.copy, verdict))
            return 0;
        if (cache_hold_copy(ctx, first, verdict))
            return cache_duplicate(ctx, first, file->result.copy);
    }
    memset(verdict, 0, sizeof *verdict);
    int status = rewrite_file(ctx, file, verdict);
    if (status == ERR_IO) /* The next run may have more luck. */
        return status;
    if (status)
        refuse(ctx, file, status, verdict);
    return cache_write_verdict(ctx, file->entry, verdict);
}

static _Noreturn void run_worker(struct context *parent, const struct run_file *file, int answer)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGXFSZ, SIG_IGN);
    struct work work = {file, {.status = 0}};
    struct context *ctx = context_new();
    if (!ctx)
        _exit(1);
    context_settings(ctx)->threads = context_settings(parent)->threads;
    int status = context_run(ctx, fill_entry, &work);
    if (status) {
        work.verdict.status = status;
        snprintf(work.verdict.why, sizeof work.verdict.why, "%s", context_error(ctx));
        context_free(ctx); /* That removes a draft. */
    }
    /* The entry stays locked until the parent has taken hold of the copy, and hangs up. */
    char byte;
    _exit(write(answer, &work.verdict, sizeof work.verdict) < 0 ||
          TEMP_FAILURE_RETRY(read(answer, &byte, 1)) < 0);
}

static void apply(struct context *ctx, struct run_file *file, const struct verdict *verdict)
{
    file->is_ready = true;
    file->result.totals = verdict->totals;
    if (verdict->status)
        leave_unchecked(ctx, file, verdict->why);
}

/* Returns the descriptor that the verdict will come from, or -1. */
static int start(struct context *ctx, struct worker *worker)
{
    int ends[2] = {-1, -1};
    worker->process = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) ? -1 : fork();
    if (worker->process == 0)
        run_worker(ctx, worker->file, ends[1]);
    if (worker->process < 0) {
        leave_unchecked(ctx, worker->file,
                        context_format(ctx, "cannot start its rewrite: %s", strerror(errno)));
        close(ends[0]);
    }
    close(ends[1]);
    return worker->process < 0 ? -1 : ends[0];
}

static void finish(struct context *ctx, const struct worker *worker, int answer)
{
    struct verdict verdict;
    bool is_answered = TEMP_FAILURE_RETRY(read(answer, &verdict, sizeof verdict)) == sizeof verdict;
    int status = 0;
    if (is_answered && !verdict.status)
        cache_hold_copy(ctx, worker->file->result.copy, &verdict);
    shutdown(answer, SHUT_RDWR); /* Other workers have inherited it. */
    close(answer);
    (void)TEMP_FAILURE_RETRY(waitpid(worker->process, &status, 0));
    if (!is_answered) {
        const char *cause = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "an error";
        leave_unchecked(ctx, worker->file,
                        context_format(ctx, "its rewrite ended early: %s", cause));
        return;
    }
    apply(ctx, worker->file, &verdict);
    worker->file->result.is_fresh = !verdict.status;
}

static int largest_first(const void *left, const void *right)
{
    return ORDER(((const struct worker *)right)->file->size,
                 ((const struct worker *)left)->file->size);
}

bool make_copies(struct context *ctx, run_file_vec *files)
{
    VEC(struct worker) workers = {0};
    uint64_t done = 0, total = 0;
    EACH(struct run_file, file, files) {
        struct verdict verdict;
        if (!file->is_ready && cache_read_verdict(ctx, file->entry, &verdict) &&
            (verdict.status || cache_hold_copy(ctx, file->result.copy, &verdict)))
            apply(ctx, file, &verdict);
        if (!file->is_ready) {
            PUSH(ctx, &workers, (struct worker){file, 0});
            total += file->size;
        }
    }
    SORT(&workers, largest_first);
    struct pollfd *answers = NEW(ctx, struct pollfd, workers.count);
    const size_t most = parallel_threads(ctx);
    for (size_t started = 0, running = 0; started < workers.count || running;) {
        for (; started < workers.count && running < most; started++) {
            answers[started] = (struct pollfd){start(ctx, &workers.at[started]), POLLIN, 0};
            running += answers[started].fd >= 0;
        }
        char stage[sizeof "rewriting file  of " + 40];
        snprintf(stage, sizeof stage, "rewriting file %zu of %zu", started, workers.count);
        context_progress(ctx, stage, done, workers.count > 1 ? total : 0);
        if (!running || poll(answers, started, PROGRESS_MS) <= 0)
            continue;
        for (size_t i = 0; i < started; i++) {
            if (!answers[i].revents)
                continue;
            finish(ctx, &workers.at[i], answers[i].fd);
            done += workers.at[i].file->size;
            answers[i].fd = -1;
            running--;
        }
    }
    return workers.count;
}
