/* Runs LIEF where it can do no harm: in a child process, with limits, on a copy of the headers. */
#ifndef IMAGE_LIEF_SANDBOX_H
#define IMAGE_LIEF_SANDBOX_H

#include "image/lief/lief.h"
#include "support/file.h"

struct sandbox_input {
    void (*read)(const char *path, struct lief_answer *answer);
    const uint8_t *headers;
    uint64_t headers_size;
    uint64_t size; /* Of the file that LIEF sees, which has zeros after the headers. */
};

/* When LIEF crashed or gave up, this succeeds and the answer is not `complete`. */
int sandbox_run(struct context *ctx, const struct file *file, const struct sandbox_input *input,
                const struct lief_answer **answer);

#endif
