/* The walk through archives and compression, with the members that it hands to `verify`. */
#include "harness.h"
#include "postsan/verify.h"

int fuzz_target(const struct trial *trial)
{
    postsan_report *report;
    const char *const paths[] = {trial->input->path, NULL};
    return fuzz_render(trial, postsan_verify(trial->job, paths, NULL, &report), &report);
}
