/* An rpm's own checksum. Private to src/package. */
#ifndef PACKAGE_RPM_H
#define PACKAGE_RPM_H

#include "package/stream.h"

/* `file` holds all of `source`. An rpm that records no MD5 sum passes. */
int rpm_check_sum(struct stream *source, const struct file *file);

#endif
