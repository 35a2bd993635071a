/* Listing the GPU images that a file embeds. */
#ifndef POSTSAN_DEVICES_H
#define POSTSAN_DEVICES_H

#include "postsan/job.h"

#ifdef __cplusplus
extern "C" {
#endif

struct postsan_devices_options {
    uint32_t size;
};

/* `path` names an ELF, PE or Mach-O file, a bare container, an AMDGPU code object, or a package of
 * those. An image that its sanitizer would keep from working gives a warning on the job, not a
 * finding. A member of a package that cannot be read counts among the report's failures. */
int postsan_devices(postsan_job *job, const char *path,
                    const struct postsan_devices_options *options, postsan_report **report);

#ifdef __cplusplus
}
#endif

#endif
