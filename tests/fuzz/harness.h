/* What a fuzz target supplies and may use. tests/fuzz/NAME.c is a target; NAME.sh seeds it. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "postsan/job.h"
#include "support/file.h"

struct trial {
    postsan_job *job;
    struct context *ctx;      /* The job's. */
    const struct file *input; /* Its path can be opened too. */
    const char *output;       /* A path that the target may write. */
};

/* Runs one input. A refusal is no find, unless it has no message or blames postsan. */
int fuzz_target(const struct trial *trial);

/* Passes on a failed `status`, or renders the report in every format. */
int fuzz_render(const struct trial *trial, int status, postsan_report *const *report);

/* The padding of an ELF header, which lets the fuzzer choose options. */
uint8_t fuzz_choice(const struct trial *trial, unsigned index);

#endif
