#include "image/lief/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    BASE_SECONDS = 5,
    BYTES_PER_SECOND = 16 << 20,
    BASE_MEMORY = 256 << 20,
    COPIES_OF_INPUT = 10, /* LIEF's C API copies the content of every segment and section. */
};

/* What the process has mapped so far, which is terabytes under a sanitizer. */
static uint64_t mapped_bytes(void)
{
    char text[32] = "";
    int descriptor = open("/proc/self/statm", O_RDONLY);
    if (descriptor < 0 || read(descriptor, text, sizeof text - 1) < 0)
        return 0;
    return strtoul(text, NULL, 10) * (uint64_t)getpagesize();
}

static void limit(unsigned resource, uint64_t value)
{
    /* This fails only when a lower limit is already in force. */
    setrlimit(resource, &(struct rlimit){value, value});
}

static _Noreturn void run_child(const struct sandbox_input *input, struct lief_answer *answer)
{
    static const int fatal[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        signal(fatal[i], SIG_DFL);
    limit(RLIMIT_CORE, 0);
    limit(RLIMIT_CPU, BASE_SECONDS + input->size / BYTES_PER_SECOND);
    limit(RLIMIT_AS, mapped_bytes() + BASE_MEMORY + COPIES_OF_INPUT * input->size);

    int silence = open("/dev/null", O_WRONLY);
    if (dup2(silence, STDOUT_FILENO) < 0 || dup2(silence, STDERR_FILENO) < 0)
        _exit(1);
    int copy = memfd_create("headers", 0);
    if (write(copy, input->headers, input->headers_size) != (ssize_t)input->headers_size ||
        ftruncate(copy, (off_t)input->size))
        _exit(1);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
    input->read(path, answer);
    _exit(0);
}

static void unmap_answer(void *answer)
{
    munmap(answer, sizeof(struct lief_answer));
}

int sandbox_run(struct context *ctx, const struct file *file, const struct sandbox_input *input,
                const struct lief_answer **result)
{
    struct lief_answer *answer =
        mmap(NULL, sizeof *answer, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (answer == MAP_FAILED)
        context_out_of_memory(ctx);
    context_defer(ctx, unmap_answer, answer);
    pid_t child = fork();
    if (child < 0)
        return fail(ctx, ERR_IO, "%s: cannot start a process to read it: %s", file->path,
                    strerror(errno));
    if (child == 0)
        run_child(input, answer);
    /* The status is not needed, so a host that ignores SIGCHLD does no harm. */
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    *result = answer;
    return 0;
}
